#include <algorithm>
#include <numbers>
#include <random>

#include "cuda/geometry/stereo.hpp"
#include "cuda/runtime/error.hpp"
#include "tests/reference/virtual_camera.hpp"
#include "tests/support/formats.hpp"
#include "tests/support/testing.hpp"

namespace cudafft::test {
namespace {

using doctest::Approx;
using doctest::Contains;

Layout grey(int width, int height) { return format("GRAY8").layout(width, height); }

double distance(Point a, Point b) { return std::hypot(a.x - b.x, a.y - b.y); }

Calibration radial(double k1, double focal, double cx, double cy) {
  return {{Model::brown, Matrix3::camera(focal, focal, cx, cy), {k1}}, 320, 240};
}

LensView view_of(const Calibration& calibration, const ViewSettings& settings, int width = 320,
                 int height = 240) {
  return Framing(calibration, grey(320, 240), grey(width, height)).view(settings);
}

}  // namespace

TEST_CASE("random virtual cameras agree with their definition, both ways") {
  std::mt19937 random(5);
  const auto within = [&](double most) { return std::uniform_real_distribution(-most, most)(random); };
  for (int round = 0; round < 900; ++round) {
    CAPTURE(round);
    ViewSettings settings{.yaw = within(180), .pitch = within(75), .roll = within(180)};
    settings.projection = static_cast<Projection>(round % 3);
    settings.mount = static_cast<Mount>(round / 3 % 3);
    settings.fov = (1.1 + within(1)) * (round % 3 == 0 ? 80 : 170);
    const LensView view = view_of(ideal_fisheye(200, grey(320, 240)), settings, 400, 100);
    const Point pixel{200 + within(199), 50 + within(49)};
    const Point expected = fisheye_source(settings, 200, {0, 0, 320, 240}, {0, 0, 400, 100}, pixel);
    REQUIRE(std::isnan(view.to_input(pixel).x) == std::isnan(expected.x));
    if (std::isnan(expected.x)) continue;
    CHECK(distance(view.to_input(pixel), expected) < 1e-6);
    CHECK(distance(view.to_output(expected), pixel) < 1e-6);
  }
}

TEST_CASE("yaw looks to the right, pitch up, and roll lowers the right side") {
  const Calibration lens = ideal_fisheye(240, grey(320, 240));  // a degree a pixel
  const Point centre{159.5, 119.5};
  CHECK(distance(view_of(lens, {.yaw = 30}).to_input(centre), {189.5, 119.5}) < 1e-9);
  CHECK(distance(view_of(lens, {.pitch = 30}).to_input(centre), {159.5, 89.5}) < 1e-9);
  CHECK(distance(view_of(lens, {.roll = 90, .fov = 90}).to_input({319.5, 119.5}), {159.5, 164.5}) < 1e-9);
  CHECK(distance(view_of(lens, {.yaw = 90, .pitch = -30, .mount = Mount::ceiling}).to_input(centre),
                 {219.5, 119.5}) < 1e-9);
  CHECK_THROWS_WITH_AS(view_of(lens, {.fov = 180}), Contains("cylindrical"), Error);
}

TEST_CASE("a homography takes corrected pixels to output pixels, and shows nothing past its horizon") {
  const Calibration lens = radial(-0.1, 250, 160, 120);
  // Its horizon is the corrected picture's row 100.
  const Matrix3 ground{{1, 0.5, -200, 0, 1.5, -180, 0, 0.01, -1}};
  for (const double sign : {1, -1}) {
    const Matrix3 homography = Matrix3{{sign, 0, 0, 0, sign, 0, 0, 0, sign}} * ground;
    const LensView view = view_of(lens, {.homography = homography}, 200, 300);
    for (const Point corrected : {Point{200, 200}, {160, 130}, {250, 239}}) {
      const Point source = view_of(lens, {}).to_input(corrected);
      CHECK(distance(view.to_input(ground(corrected)), source) < 1e-9);
      CHECK(distance(view.to_output(source), ground(corrected)) < 1e-6);
    }
    CHECK(std::isnan(view.to_input(ground({160, 10})).x));
    CHECK(std::isnan(view.to_output({160, 10}).x));
  }
  CHECK(distance(view_of({}, {.homography = ground}, 200, 300).to_input(ground({200, 200})), {200, 200}) <
        1e-9);
  CHECK_THROWS_WITH_AS(view_of(lens, {.homography = Matrix3{{0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9}}}),
                       Contains("no inverse"), Error);
}

TEST_CASE("alpha fits an ideal fisheye by its sides, or by its corners") {
  const Calibration lens = ideal_fisheye(60, grey(320, 240));
  const auto tangent = [](double pixels) { return std::tan(pixels / 4 * std::numbers::pi / 180); };
  for (const double alpha : {0, 1}) {
    const double radius = alpha == 0 ? 119.5 : std::hypot(159.5, 119.5);
    const Matrix3 camera = view_of(lens, {alpha}).camera;
    CHECK(camera.xx() == Approx(radius / tangent(radius)).epsilon(1e-9));
    CHECK(distance(camera({0, 0}), {159.5, 119.5}) < 1e-9);
  }
}

TEST_CASE("borders keep the picture's shape") {
  const LensView view = view_of(radial(-0.1, 250, 159.5, 119.5), {.add_borders = true}, 160, 160);
  CHECK(view.camera == Matrix3::camera(125, 125, 79.5, 79.5));
  for (const double row : {19, 20, 139, 140})
    CHECK(std::isnan(view.to_input({80, row}).x) == (row < 20 || row > 139));
  const LensView inner =
      view_of(radial(-0.1, 250, 159.5, 119.5), {.alpha = 0, .add_borders = true}, 160, 160);
  CHECK(inner.camera.xx() == Approx(inner.camera.yy()));
  CHECK(inner.to_input({79.5, 20}).y < 1.5);
}

TEST_CASE("a panorama shows each direction once, however wide the output") {
  const LensView view =
      view_of(ideal_fisheye(200, grey(320, 240)), {.alpha = 1, .projection = Projection::cylindrical});
  const double turn = 2 * std::numbers::pi * view.camera.xx();
  REQUIRE(turn < 159);
  CHECK(distance(view.to_input({159.5, 119.5}), {159.5, 119.5}) < 0.01);
  for (const double column : {159.5 - turn, 159.5 + turn})
    CHECK(std::isnan(view.to_input({column, 119.5}).x));
}

TEST_CASE("a pair is rectified as by OpenCV's stereoRectify, and its rows agree under any alpha") {
  struct Rig {
    Ray translation;
    Matrix3 turns[2];
  };
  const Rig rigs[] = {{{-0.1, 0.004, 0.01},
                       {{{0.987601449, -0.052157245, -0.148064171, 0.050633326, 0.998618540, -0.014045567,
                          0.148592205, 0.006374441, 0.988878012}},
                        {{0.994249977, -0.039769999, -0.099424998, 0.040787665, 0.999133999, 0.008223051,
                          0.099011865, -0.012231082, 0.995011081}}}},
                      {{0.003, 0.1, -0.008},
                       {{{0.999015413, -0.037848406, -0.023145255, 0.035321448, 0.994233657, -0.101251324,
                          0.026843992, 0.100334109, 0.994591608}},
                        {{0.999268602, -0.027884711, 0.026166843, 0.029891096, 0.996369863, -0.079709589,
                          -0.023849175, 0.080433445, 0.996474625}}}}};
  for (const Rig& rig : rigs) {
    const Pose pose{rotation_by({0.02, -0.05, 0.01}), rig.translation};
    Calibration eyes[] = {radial(-0.2, 300, 150, 110), radial(-0.1, 280, 165, 130)};
    rectify(eyes[0], eyes[1], pose);
    for (int i = 0; i < 18; ++i)
      CHECK(std::abs(eyes[i / 9].rectification.m[i % 9] - rig.turns[i / 9].m[i % 9]) < 1e-8);
    for (const double alpha : {-1.0, 0.0, 0.4, 1.0}) {
      const auto seen_by = [&](int eye, const Ray& point) {
        Calibration own = eyes[eye];
        own.partners = {eyes[1 - eye]};
        const LensView view = view_of(own, {alpha});
        if (alpha == 0) {
          for (const Point corner : {Point{0, 0}, {319, 0}, {0, 239}, {319, 239}}) {
            const Point at = view.to_input(corner);
            CHECK(std::min({at.x, at.y, 319 - at.x, 239 - at.y}) > -1e-3);
          }
        }
        return view.to_output(own.lens.project(point));
      };
      const Ray point{0.3, -0.2, 1.1};
      const Point first = seen_by(0, point);
      const Point second = seen_by(1, (pose * Pose{{}, point}).translation);
      CHECK(std::abs(&rig == rigs ? first.y - second.y : first.x - second.x) < 1e-6);
    }
  }
}

}  // namespace cudafft::test
