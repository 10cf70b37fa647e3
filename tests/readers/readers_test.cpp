#include <zip.h>

#include <algorithm>
#include <fstream>
#include <iterator>
#include <sstream>

#include "gst/readers/calibration/tree.hpp"
#include "gst/readers/map_file.hpp"
#include "tests/readers/refusal.hpp"
#include "tests/readers/samples.hpp"

namespace cudafft::test {
namespace {

using namespace std::string_literals;

std::string replaced(std::string text, const std::string& from, const std::string& to) {
  for (size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size())
    text.replace(at, from.size(), to);
  return text;
}

std::string repeated(const std::string& text, int times) {
  std::string result;
  for (int i = 0; i < times; ++i) result += text;
  return result;
}

const std::string& sample(const std::string& name) {
  return std::find_if(kSamples.begin(), kSamples.end(), [&](const Sample& one) { return one.name == name; })
      ->text;
}

MapFile map_from(const std::string& bytes) {
  std::istringstream stream(bytes);
  return parse_map(stream, bytes.size());
}

template <class Number>
std::string bytes_of(const std::vector<Number>& values) {
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(Number)};
}

std::string npy(const std::string& type, const std::string& order, const std::string& shape,
                const std::string& data) {
  const std::string header =
      "{'descr': '" + type + "', 'fortran_order': " + order + ", 'shape': " + shape + ", }\n";
  return "\x93NUMPY\1\0"s + static_cast<char>(header.size()) + '\0' + header + data;
}

std::string zipped(const std::vector<std::string>& members, const std::vector<std::string>& names = {}) {
  zip_source_t* buffer = zip_source_buffer_create(nullptr, 0, 0, nullptr);
  zip_source_keep(buffer);
  zip_t* archive = zip_open_from_source(buffer, ZIP_TRUNCATE, nullptr);
  for (size_t i = 0; i < members.size(); ++i) {
    zip_file_add(archive, ((i < names.size() ? names[i] : "arr_" + std::to_string(i)) + ".npy").c_str(),
                 zip_source_buffer(archive, members[i].data(), members[i].size(), 0), 0);
  }
  REQUIRE(zip_close(archive) == 0);
  std::string bytes(100'000, '\0');
  zip_source_open(buffer);
  bytes.resize(zip_source_read(buffer, bytes.data(), bytes.size()));
  zip_source_free(buffer);
  return bytes;
}

}  // namespace

TEST_CASE("every family of calibration file is read, however it was saved") {
  for (const Sample& one : kSamples) {
    for (const std::string& text :
         {one.text, "\xef\xbb\xbf" + replaced(one.text, "\n", "\r\n"), replaced(one.text, "\n", "\r"),
          replaced(one.text, "ä", "\xe4"), "\n\n" + replaced(one.text, "\n", "  \n")}) {
      if (one.name.ends_with(".npz") && text != one.text) continue;
      INFO(one.name, ": ", text.substr(0, 40));
      const Calibration calibration = parse_calibration(text, one.name, {one.camera});
      CHECK(calibration.lens.model() == one.model);
      CHECK(calibration.lens.camera() == Matrix3::camera(500, 510, 322, 238));
      CHECK(calibration.lens.coefficients() == one.coefficients);
      CHECK(calibration.width == one.width);
      CHECK(calibration.height == one.width * 3 / 4);
      CHECK(calibration.rectification ==
            (one.is_rectified ? Matrix3{{0, -1, 0, 1, 0, 0, 0, 0, 1}} : Matrix3{}));
      CHECK(calibration.projection ==
            (one.is_rectified ? std::optional(Matrix3::camera(400, 400, 320, 240)) : std::nullopt));
      CHECK(!calibration.region);
    }
  }
}

TEST_CASE("decimal commas are read where they cannot be separators") {
  CHECK(parse_calibration(replaced(sample("ost.txt"), ".", ","), "ost", {"right"}).lens.coefficients() ==
        kFive);
  CHECK(parse_calibration(replaced(sample("orbslam3.yaml"), "0.", "0,"), "orb").lens.coefficients() == kFour);
}

TEST_CASE("a ROS message's region of interest is the part shown") {
  const std::string text = replaced(sample("ros_topic.yaml"), "0, y_offset: 0, height: 0, width: 0",
                                    "8, y_offset: 4, height: 100, width: 200");
  CHECK(parse_calibration(text, "ros").region == Rect{8, 4, 200, 100});
}

TEST_CASE("real calibration files give their listed values" * needs_outside_data()) {
  std::ifstream index(outside_data("calibrations/INDEX.tsv"));
  std::string line;
  std::getline(index, line);
  int cameras = 0;
  for (; std::getline(index, line); ++cameras) {
    std::vector<std::string> cells;
    std::istringstream row(line);
    for (std::string cell; std::getline(row, cell, '\t');) cells.push_back(cell);
    INFO(cells[0], " ", cells[5]);
    const auto says = [&](const char* word) { return cells[6].find(word) != std::string::npos; };
    const Model model = says("fisheye") || says("equi") || says("kb4") || says("Kannala") ? Model::fisheye
                        : says("omni") || says("MEI")                                     ? Model::unified
                        : says("ds")   ? Model::double_sphere
                        : says("eucm") ? Model::eucm
                                       : Model::brown;
    const std::string path = outside_data("calibrations/" + cells[0]);
    const bool is_unlabelled = cells[0].find("noflag") != std::string::npos;
    if (is_unlabelled) CHECK_THROWS_WITH(read_calibration(path), doctest::Contains("model=fisheye"));
    const Calibration calibration =
        read_calibration(path, {cells[5], is_unlabelled ? model : Model::automatic});
    CHECK(calibration.lens.model() == model);
    CHECK(calibration.width == std::stoi("0" + cells[7]));
    CHECK(calibration.height == std::stoi("0" + cells[8]));
    const Point centre = cells[0].starts_with("gyroflow")
                             ? Point{calibration.width / 2.0, calibration.height / 2.0}
                             : Point{std::stod(cells[11]), std::stod(cells[12])};
    CHECK(calibration.lens.camera() ==
          Matrix3::camera(std::stod(cells[9]), std::stod(cells[10]), centre.x, centre.y));
    std::istringstream listed(cells[13]);
    std::vector<double> coefficients{std::istream_iterator<double>(listed), {}};
    if (model == Model::fisheye) coefficients.resize(4);
    CHECK(calibration.lens.coefficients() == coefficients);
  }
  CHECK(cameras >= 35);
}

TEST_CASE("an ambiguous or malformed calibration is refused with its cause") {
  const std::string k = "K: [500, 0, 322, 0, 510, 238, 0, 0, 1]\n";
  const std::string d = "D: [0.1, 0, 0, 0, 0]\n";
  const std::pair<std::string, const char*> cases[] = {
      {k + "D: [0.1, 0, 0, 0]", "model=brown or model=fisheye"},
      {"{fx: 5, fy: 5, cx: 2, cy: 2, k1: 0.1, k2: 0, k3: 0, k4: 0.1}", "model=fisheye"},
      {sample("camchain.yaml"), "set camera to one of 'cam0', 'cam1'"},
      {replaced(sample("transforms_frames.json"), R"("b.png")", R"("b.png","k1":0.5)"), "one of '0', '1'"},
      {"", "cam.yml: it is empty"},
      {"a: 1\nb: 2",
       "no camera: there is no camera_matrix, K, intrinsics, fx or the like with numbers in it, only 'a', "
       "'b'"},
      {"0.1 0 0 0 0", "coefficients-file"},
      {"{Size: [640, 480], K_LEFT: [500, 0, 322, 0, 510, 238, 0, 0, 1], D_LEFT_X: [0.1, 0, 0, 0]}",
       "'D_LEFT_X' (line 1) may be"},
      {"{" + k + ", width: 640, height: 480, lens: {k1: 0.1}}", "'lens' (line 2) may be"},
      {"metadata: {model: fisheye}\n" + k + d, "set model=fisheye"},
      {"{width: 640, height: 480, f: 500, cx: 2.5, cy: -1.5, k1: 0.1}", "model=agisoft"},
      {"cam_model: Ocam\ncam_calib_file: calib_results.txt\n", "OCamCalib"},
      {k + d + "model: OpenCV (fisheye)\n", "'model' (line 3)"},
      {"cam_640x480: {" + k + ", " + d + "}\ncam_320x240: {" + k + ", " + d + "}", "no width and height"},
      {"rect_turn: [0, -1, 0, 1, 0, 0, 0, 0, 1]\ncamera:\n " + k + " " + d, "'rect_turn' (line 1) may be"},
      {"<c><projection>frame</projection><width>9</width><height>9</height><f>9</f><corrections "
       "type=\"fourier\"/></c>",
       "'corrections' (line 1)"},
      {k + "coeffs: [0.1, 0, 0, 0, 0]\ndistortion: Division 2", "'distortion' (line 3) is 'Division 2'"},
      {"# k1 k2 k3 p1 p2\n0.1 0 0.2 0 0\n", "k3 before p1"},
      {"mapx: [1, 2]", "map-x"},
      {"P0: 700 0 600 0 0 700 180 0 0 0 1 0", "corrected already"},
      {"Camera: {model: equirectangular, cols: 1920}", "'model' (line 1) is 'equirectangular'"},
      {k + "distortion: {type: fisheye, parameters: [0.9]}", "model=fov"},
      {"% Calib_Results.m\nfc = [ 500 ; 510 ];\nkc = [ 0.1 ; 0 ];\n", "Bouguet"},
      {"]q\0(cnumpy.core.multiarray\n_reconstruct\n"s, "pickle"},
      {k, "no distortion"},
      {k + "D: [0.1, x, 0, 0, 0]", "'D' (line 2) holds 'x'"},
      {k + "D: [0.1, .nan, 0, 0, 0]", "not a finite number"},
      {k + "D: [0.1, null, 0, 0, 0]", "gap"},
      {k + "D: [1, 2, 3, 4, 5, 6]", "6 coefficients"},
      {k + "D: {rows: 1, cols: 5, data: [1, 2]}", "is 1x5 but holds 2"},
      {k + d + "K: [1, 0, 2, 0, 1, 2, 0, 0, 1]", "differ"},
      {"K: [500, 0, 0, 0, 510, 0, 322, 238, 1]\n" + d, "'K' (line 1) is transposed"},
      {"K: [500, 0, 322, 1, 510, 238, 0, 0, 1]\n" + d, "'K' (line 1) must have the rows"},
      {"K: [500, 0, 322, 0, 510, 238, 0, 0]\n" + d, "holds 8 numbers"},
      {k + d + "width: 640.5\nheight: 480", "'width' (line 3)"},
      {k + d + "rectification_matrix: [2, 0, 0, 0, 2, 0, 0, 0, 2]", "not a rotation"},
      {k + d + "distortion_model: division", "'division'"},
      {k + d + "camera_model: omni\ndistortion_model: equidistant", "both"},
      {k + "D: [0.1, 0", "line "},
      {"<a>\n<b>\n</a>", "line 3"},
      {"1 OPENCV 640 480 500 510", "line 1: OPENCV takes"},
      {"1 THIN_PRISM_FISHEYE 640 480 1 1 2 2 0 0 0 0 0 0 0 0", "THIN_PRISM_FISHEYE"},
      {"PK\3\4\0\0"s, "damaged or cut short"},
      {k + "D: []\n", "'D' (line 2) is empty"},
      {k + "distortion_model: plumb_bob\nD:\n", "'D' (line 3) is empty"},
      {k + "distortion_model: plumb_bob\nD:\n- 0.1\n- 0\n- 0\n- 0\n", "after 4 of 5"},
      {k + d + "camera_model: Webcam 9000\n", "'camera_model' (line 3)"},
      {k + d + "cameraType: 3\n", "'cameraType' (line 3)"},
      {k + d + "calibration_method: fisheye\n", "'calibration_method' (line 3)"},
      {k + d + "fisheye: maybe\n", "'fisheye' (line 3)"},
      {k + d + "resolution: 720p\n", "'resolution' (line 3) may state"},
      {k + d + "image_width: 640\n", "'image_width' (line 3) may state"},
      {k + d + "capture_size: [1920, 1080]\n", "'capture_size' (line 3) may state"},
      {k + d + "rectifying_turn: [0, -1, 0, 1, 0, 0, 0, 0, 1]\n", "'rectifying_turn' (line 3)"},
      {k + d + "rectification_matrix:", "'rectification_matrix' (line 3) is empty"},
      {"{" + k + ", width: 640, height: 480, kc: [0.1, 0, 0, 0, 0]}",
       "'kc' (line 2) may be the lens's distortion"},
      {"{fx: 500, fy: 500, cx: 320, cy: 240, k1: 0.1, k7: 0.1}", "'k7' (line 1) is not zero"},
      {"{fx: 0.8, fy: 1, cx: 0.5, cy: 0.5, k1: 0.1, w: 640, h: 480}", "must be in pixels"},
      {"type: PinHole\nfx: 500\nfy: 500\ncx: 320\ncy: 240\n", "model=pinhole"},
      {"500 0 322\n0 510 238\n0 0 1\n", "coefficients-file"},
      {"500,0,322\n0,510,238\n0,0,1\n(0.25),0,0,0,0\n", "line 4 has"},
      {"500,,322\n0,510,238\n0,0,1\n", "line 1 has an empty cell"},
      {"500,n/a,322\n0,510,238\n0,0,1\n", "(line 1) holds 'n/a'"},
      {"\x80\x04\x95\0"s, "pickle"},
      {npy("|O", "False", "()", "\x80\x04"), "pickled"},
      {"MATLAB 5.0 MAT-file, Platform: PCWIN64\0"s, "jsonencode"},
      {"<lensdatabase version=\"2\"><lens/></lensdatabase>", "Lensfun"},
      {R"({"intrinsics": [{"intrinsicId": "1", "focalLength": "24", "principalPoint": ["1", "2"]}]})",
       "Meshroom"},
      {R"({"v2 cam": {"projection_type": "perspective", "focal": 0.85, "k1": 0.1}})", "export_colmap"},
      {"[property]\noutput-width=960\n[surface0]\nprojection-type=1\n", "nvdewarper"},
      {"\xff\xfeK\0:\0"s, "save UTF-16 as UTF-8"},
      {"K: !!python/object/apply:numpy.core.multiarray._reconstruct {args: [1], state: [1]}\n" + d, "tolist"},
      // Found by fuzzing: bytes that are not base64.
      {"K: {args: [], state: [1, [3, 3], {args: [f8], state: [3, <]}, false, \xff\xff\xff\xff]}\n" + d,
       "holds 0 numbers"},
      {",", "cam.yml"},
  };
  for (const auto& [text, cause] : cases) CHECK(refusal(text) == doctest::Contains(cause));
  CHECK(refusal(sample("camchain.yaml"), {"cam2"}) ==
        doctest::Contains("none of its cameras: 'cam0', 'cam1'"));
  CHECK_THROWS_WITH(read_calibration("/no/such.yml"), doctest::Contains("/no/such.yml: No such file"));
  CHECK_THROWS_WITH(read_calibration("/"), doctest::Contains("not a regular file"));
}

TEST_CASE("a calibration past a limit is refused") {
  CHECK(refusal(std::string(Tree::kMaxBytes + 1, ' ')) == doctest::Contains("16 MB"));
  for (const char* level : {"[", "{a: ", "<a>", "- "}) {
    const std::string closing = level[0] == '<' ? repeated("</a>", 9000) : "";
    CHECK(refusal(repeated(level, 9000) + closing) == doctest::Contains("64 deep"));
  }
  std::string wide = "a0: &a0 [1, 1]\n";
  std::string deep = wide;
  for (int i = 1; i < 70; ++i) {
    const std::string head = "a" + std::to_string(i) + ": &a" + std::to_string(i) + " [";
    const std::string alias = "*a" + std::to_string(i - 1);
    wide.append(head).append(repeated(alias + ", ", 9)).append("]\n");
    deep.append(head).append(alias).append("]\n");
  }
  CHECK(refusal(wide) == doctest::Contains("aliases"));
  CHECK(refusal(deep) == doctest::Contains("64 deep"));
  CHECK(refusal("a: &a [*a]") == doctest::Contains("alias"));
}

TEST_CASE("an archive's arrays may have a script's own names") {
  const std::string matrix =
      npy("<i2", "False", "(3, 3)", bytes_of<int16_t>({500, 0, 322, 0, 510, 238, 0, 0, 1}));
  const std::string list = npy("<f8", "False", "(1, 5)", bytes_of(kFive));
  const Lens lens = parse_calibration(zipped({matrix, list}, {"my_mat", "dis"}), "").lens;
  CHECK(lens.camera() == Matrix3::camera(500, 510, 322, 238));
  CHECK(lens.coefficients() == kFive);
  CHECK(refusal(zipped({matrix, list}, {"my_mat", "errors"})) == doctest::Contains("'errors' may be"));

  const std::string other =
      npy("<i2", "False", "(3, 3)", bytes_of<int16_t>({400, 0, 320, 0, 400, 240, 0, 0, 1}));
  const std::string errors = npy("<f8", "False", "(5,)", bytes_of(std::vector(5, 0.3)));
  const std::string roi = npy("<i2", "False", "(4,)", bytes_of<int16_t>({1, 2, 600, 400}));
  const std::string rvecs = npy("<f8", "False", "(4, 3, 1)", bytes_of(std::vector(12, 0.1)));
  for (const std::string& file :
       {matrix + list, zipped({other, matrix, list}), zipped({matrix, list, other, roi, rvecs}),
        zipped({other, matrix, list}, {"new_mtx", "intrinsic_mtx", "distortion_vec"}),
        zipped({matrix, errors, list}, {"K", "distances", "D"})}) {
    CHECK(parse_calibration(file, "").lens.camera() == lens.camera());
    CHECK(parse_calibration(file, "").lens.coefficients() == kFive);
  }
  CHECK(parse_calibration(zipped({matrix, list, npy("<i2", "False", "(2,)", bytes_of<int16_t>({640, 480}))}),
                          "")
            .width == 640);
  CHECK(parse_calibration(zipped({other, errors, matrix, list}, {"c0_mtx", "c0_dst", "c1_mtx", "c1_dst"}), "",
                          {"1"})
            .lens.coefficients() == kFive);
  for (const std::string& file : {zipped({matrix, errors, list}), zipped({matrix, list, other, list})})
    CHECK(refusal(file) == doctest::Contains("have no names"));
}

TEST_CASE("an archive is held to the limits at its unpacked size") {
  const auto zeros = [](size_t count) {
    return npy("<f8", "False", "(" + std::to_string(count) + ",)", std::string(8 * count, '\0'));
  };
  CHECK(refusal(zipped({zeros(1'100'000), std::string(9'000'000, '\0')})) == doctest::Contains("16 MB"));
  CHECK(refusal(zipped({npy("|u1", "False", "(2000001,)", std::string(2'000'001, '\0'))})) ==
        doctest::Contains("2000000 values"));
  CHECK(refusal(zipped({npy("<f8", "False", "(" + repeated("1,", 65) + ")", "12345678")})) ==
        doctest::Contains("64 deep"));
  CHECK(refusal(zipped({zipped({zeros(9)})})) == doctest::Contains("damaged"));
  // A member that is larger than the archive says.
  std::string lying = zipped({zeros(100'000)});
  lying[lying.rfind("PK\1\2") + 26] = 0;
  CHECK(refusal(lying) == doctest::Contains("damaged"));
  std::string flipped = kStoredNpz;
  flipped[flipped.find("arr_2") - 40] ^= 1;
  CHECK(refusal(flipped) == doctest::Contains("'arr_1.npy': it is damaged"));
}

TEST_CASE("every form of map file is read") {
  const std::vector<float> values = {0.5F, 1.25F, -2, 3, 4.75F, 500};
  std::string big_endian = bytes_of(std::vector<float>(values.rbegin(), values.rend()));
  std::reverse(big_endian.begin(), big_endian.end());
  for (const std::string& bytes : {
           npy("<f4", "False", "(2, 3)", bytes_of(values)),
           npy(">f4", "False", "(2L, 3L, 1L)", big_endian),
           npy("<f8", "True", "(2, 3)", bytes_of<double>({0.5, 3, 1.25, 4.75, -2, 500})),
           "0.5 1.25 -2\n3 4.75 500"s,
           "# x\n   5.0e-01   1.25e+00  -2.0e+00\n\n\t3\t4.75\t+5e+002\n"s,
           "\xef\xbb\xbf\"0.5\", 1.25, -2,\r\n3, 4.75, 500,\r\n,,,\r\n"s,
           "sep=;\nMap of x;;\n0,5;1,25;-2\n3;4,75;500\n"s,
           "0,5\t1,25\t-2\r3\t4,75\t500\r"s,
           ",0,1,2\n0,0.5,1.25,-2\n1,3,4.75,500\n"s,
           "a,b,c\n0.5,1.25,-2\n3,4.75,500\n"s,
       }) {
    CAPTURE(bytes);
    const MapFile map = map_from(bytes);
    CHECK(map.width == 3);
    CHECK(map.height == 2);
    CHECK(map.values == values);
  }
  CHECK(map_from(bytes_of(values)).values == values);
  CHECK(map_from(bytes_of(values)).width == 0);
  const MapFile gaps = map_from("1,NaN,\n,-Inf,6\n");
  REQUIRE(gaps.values.size() == 6);
  for (const int i : {1, 2, 3, 4}) CHECK(std::isnan(gaps.values[i]));
  // Longer than one piece of the reader's.
  const MapFile large = map_from(repeated(repeated("0.250000000000000000,", 100) + "7\r\n", 600));
  CHECK(large.height == 600);
  CHECK(std::count(large.values.begin(), large.values.end(), 0.25F) == 100 * 600);
}

TEST_CASE("a malformed or oversized map is refused with its cause") {
  const std::pair<std::string, const char*> cases[] = {
      {"", "no numbers"},
      {"1 2 3\n4 5\n", "line 2 has 2 values"},
      {"1 2 3\n4 five 6\n", "line 2 holds 'five'"},
      {"1 2.x 3\n4 5 6\n", "line 1 holds '2.x'"},
      {"1,2,3\n#REF!,5,6\n", "line 2 holds '#REF!'"},
      {"#N/A,2,3\n4,5,6\n", "line 1 holds '#N/A'"},
      {repeated("1 ", 16385), "16384x16384"},
      {repeated("1\n", 16385), "16384x16384"},
      {npy("<f4", "False", "(16385, 2)", ""), "16384x16384"},
      {npy("<f4", "False", "(16384, 16384)", "abcd"), "cut short"},
      {npy("<i2", "False", "(1, 1)", "ab"), "'<i2'"},
      {npy("<f4", "False", "(1, 1, 2)", "abcdefgh"), "shape"},
      {"\0\0\0\0\0"s, "float32"},
  };
  for (const auto& one : cases)
    CHECK(failure_of([&] { map_from(one.first); }) == doctest::Contains(one.second));
}

}  // namespace cudafft::test
