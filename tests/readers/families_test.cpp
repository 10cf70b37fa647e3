#include <algorithm>
#include <fstream>
#include <iterator>
#include <sstream>

#include "cuda/geometry/framing.hpp"
#include "tests/readers/conventions.hpp"
#include "tests/readers/refusal.hpp"
#include "tests/support/formats.hpp"

namespace cudafft::test {
namespace {

using doctest::Contains;

// As it is for a video of this size.
Lens lens_at(const Calibration& calibration, int width, int height) {
  const Layout video = format("GRAY8").layout(width, height);
  return Framing(calibration, video, video).view({}).lens;
}

}  // namespace

TEST_CASE("each tool's conventions put a ray where its own formula does") {
  for (const Convention& one : kConventions) {
    CAPTURE(one.name);
    const Point pixel = lens_at(parse_calibration(one.text, one.name, {one.camera}), one.width, one.height)
                            .project(kConventionRay);
    CHECK(std::hypot(pixel.x - one.pixel.x, pixel.y - one.pixel.y) < 1e-4);
  }
}

TEST_CASE("a camera with video modes needs the size of one") {
  const Calibration zed = parse_calibration(kZed, "zed", {"left"});
  CHECK(failure_of([&] { lens_at(zed, 2560, 720); }) ==
        Contains("1920x1080, 1280x720, but the video is 2560x720"));
  CHECK(failure_of([&] { lens_at(zed, 640, 360); }) == Contains("calibration-size"));
  const Calibration filmed =
      parse_calibration(kZed, "zed", {.camera = "left", .picture = Rect{0, 0, 1280, 720}});
  CHECK(lens_at(filmed, 640, 360).camera() == Matrix3::camera(350, 350, 329.75, 184.75));
}

TEST_CASE("DepthAI's cameras answer to its own names") {
  const std::string text = R"({"cameraData": [[0, {"K": [3, 0, 2, 0, 3, 2, 0, 0, 1], "D": [0, 0, 0, 0, 0]}],
                                              [1, {"K": [4, 0, 2, 0, 4, 2, 0, 0, 1], "D": [0, 0, 0, 0, 0]}]]})";
  for (const auto& [name, focal] :
       {std::pair{"CAM_A", 3}, {"color", 3}, {"rgb", 3}, {"CAM_B", 4}, {"left", 4}})
    CHECK(parse_calibration(text, "", {name}).lens.camera().xx() == focal);
}

TEST_CASE("a stretched Gyroflow profile also fits a video of the calibrated size") {
  const Convention& profile = *std::ranges::find(kConventions, "gyroflow_stretched.json", &Convention::name);
  const Point pixel = lens_at(parse_calibration(profile.text, ""), 800, 480).project(kConventionRay);
  CHECK(std::abs(pixel.x - profile.pixel.x * 1.25) < 1e-4);
  CHECK(std::abs(pixel.y - profile.pixel.y) < 1e-4);
}

TEST_CASE("the user's size and model override the file's") {
  const std::string matrix = "K: [500, 0, 322, 0, 510, 238, 0, 0, 1]\n";
  for (const char* size : {"size: [644, 476]\n", "resolution: 720p\n"})
    CHECK(parse_calibration(matrix + "D: [0, 0, 0, 0, 0]\n" + size, "", {.picture = Rect{0, 0, 640, 480}})
              .width == 640);
  CHECK(parse_calibration(matrix, "", {.model = Model::pinhole}).lens.coefficients().empty());
  CHECK(parse_calibration("500 0 322 0\n0 510 238 0\n0 0 1 0\n0 0 0 1\n", "", {.model = Model::pinhole})
            .lens.camera() == Matrix3::camera(500, 510, 322, 238));
  CHECK(refusal(matrix, {.model = Model::brown}) == Contains("no distortion"));
}

TEST_CASE("other makers' real files give their listed values" * needs_outside_data()) {
  std::ifstream index(outside_data("calibrations-2/INDEX.tsv"));
  std::string line;
  std::getline(index, line);
  int compared = 0;
  while (std::getline(index, line)) {
    std::vector<std::string> cells;
    std::istringstream row(line);
    for (std::string cell; std::getline(row, cell, '\t');) cells.push_back(cell);
    cells.resize(13);
    CAPTURE(cells[0]);
    CalibrationChoice choice{.model = cells[5] == "matrix only" ? Model::pinhole : Model::automatic};
    for (const auto& [family, camera] : {std::pair{"anipose", "cam_1"},
                                         {"azure", "color"},
                                         {"depthai", "rgb"},
                                         {"kitti", "02"},
                                         {"stella_euroc", "left"},
                                         {"zed", "left"}})
      if (cells[0].starts_with(family)) choice.camera = camera;
    const Calibration whole = read_calibration(outside_data("calibrations-2/" + cells[0]), choice);
    const Calibration& calibration = mode_for(whole, std::stoi("0" + cells[6]), std::stoi("0" + cells[7]));
    CHECK(calibration.width == std::stoi("0" + cells[6]));
    CHECK(calibration.height == std::stoi("0" + cells[7]));
    if (cells[8].empty()) continue;
    const double origin = cells[0].starts_with("matlab") ? 1 : 0;
    const Matrix3 listed = Matrix3::camera(std::stod(cells[8]), std::stod(cells[9]),
                                           std::stod(cells[10]) - origin, std::stod(cells[11]) - origin);
    for (int i = 0; i < 9; ++i)
      CHECK(calibration.lens.camera().m[i] == doctest::Approx(listed.m[i]).epsilon(1e-12));
    std::istringstream terms(cells[12]);
    CHECK(calibration.lens.coefficients() == std::vector<double>{std::istream_iterator<double>(terms), {}});
    CHECK((calibration.lens.model() == Model::fisheye) == (cells[5] == "fisheye"));
    ++compared;
  }
  CHECK(compared >= 17);
}

}  // namespace cudafft::test
