#include "cuda/filters/rotate/rotate.hpp"

#include <array>
#include <cmath>
#include <numbers>
#include <random>

#include "cuda/filters/rotate/geometry.hpp"
#include "cuda/runtime/error.hpp"
#include "tests/core/filters/checks.hpp"
#include "tests/reference/warp.hpp"

namespace cudafft::test {
namespace {

using std::numbers::pi;
using Scene = std::function<double(double x, double y)>;

// The default way to rotate, and the shears.
constexpr double kRolloffs[] = {0.25, 0};

double radians(double degrees) { return degrees * pi / 180; }

void rotate(Device& device, const TestFrame& in, const TestFrame& out, const RotateSettings& settings) {
  Rotate(device, in.layout(), out.layout(), settings).run(in.frame, out.frame, settings);
}

// The input position that an output position shows. Counter-clockwise on a screen, whose y runs down.
Point source(const Layout& in, const Layout& out, const RotateSettings& settings, double x, double y) {
  const double right = (x - (out.width - 1) / 2.0 - settings.shift_x) * in.pixel_aspect;
  const double up = (out.height - 1) / 2.0 + settings.shift_y - y;
  const double direction = std::atan2(up, right) - settings.angle;
  const double radius = std::hypot(right, up);
  return {(in.width - 1) / 2.0 + radius * std::cos(direction) / in.pixel_aspect,
          (in.height - 1) / 2.0 - radius * std::sin(direction)};
}

Picture sampled(const ComponentLayout& c, const Scene& scene) {
  return {c.width, c.height,
          [&](int x, int y) { return scene(c.x.to_frame(x), c.y.to_frame(y)) * c.max_value() / 255; }};
}

Scene rotated(const Scene& scene, const Layout& in, const Layout& out, const RotateSettings& settings) {
  return [=](double x, double y) {
    const Point from = source(in, out, settings, x, y);
    return scene(from.x, from.y);
  };
}

// How far inside the input's edge a position lies.
Scene depth_in(const Layout& in) {
  return [=](double x, double y) { return std::min({x, in.width - 1 - x, y, in.height - 1 - y}) + 0.5; };
}

// Cosines that the mirror continues: a band-limited scene that is known everywhere, borders included.
Scene mirrored_waves(const ComponentLayout& c, double share_of_nyquist) {
  const auto wave = [](double sample, int samples, double share) {
    return std::cos(pi * std::floor(share * samples) * (sample + 0.5) / samples);
  };
  return [=](double x, double y) {
    const double u = c.x.from_frame(x);
    const double v = c.y.from_frame(y);
    return 128 + 60 * wave(u, c.width, share_of_nyquist) * wave(v, c.height, 0.1) +
           50 * wave(u, c.width, 0.07) * wave(v, c.height, share_of_nyquist);
  };
}

// Up to the output's very corners. The input's own rounding is kept out by drawing it at 16 bits.
void check_waves(Device& device, TestFrame& in, const TestFrame& out, const RotateSettings& settings,
                 double share_of_nyquist) {
  const Layout& layout = in.layout();
  const Scene depth = rotated(depth_in(layout), layout, out.layout(), settings);
  INFO(layout.width, "x", layout.height, " by ", settings.angle / pi * 180, " degrees, oversample ",
       settings.oversample);
  for (int i = 0; i < layout.count; ++i)
    in.write(i, sampled(layout.components[i], mirrored_waves(layout.components[i], share_of_nyquist)));
  rotate(device, in, out, settings);
  for (int i = 0; i < layout.count; ++i) {
    const Scene scene = mirrored_waves(layout.components[i], share_of_nyquist);
    const ComponentLayout& c = out.layout().components[i];
    check_component(out, i, sampled(c, rotated(scene, layout, out.layout(), settings)), [&](int x, int y) {
      return settings.edge != Edge::color || depth(c.x.to_frame(x), c.y.to_frame(y)) > 2 * c.x.spacing;
    });
  }
}

Picture dot(int side, const Point& at) {
  return {side, side,
          [&](int x, int y) { return 60000 * std::exp(-std::pow(std::hypot(x - at.x, y - at.y) / 4, 2)); }};
}

Mask central_disc(int side, double share) {
  return [=](int x, int y) { return std::hypot(x - (side - 1) / 2.0, y - (side - 1) / 2.0) < share * side; };
}

}  // namespace

DEVICE_TEST("rotation matches an analytic scene at any angle, shift and size") {
  std::mt19937 random(4);
  std::uniform_real_distribution<double> unit;
  on_every_engine(device, [&] {
    for (int i = 0; i < 12; ++i) {
      const int width = 1 + random() % 150;
      const int height = 1 + random() % 90;
      TestFrame in(device, "GRAY16_LE", width, height);
      const TestFrame out(device, "GRAY16_LE", width + i % 3, height + i % 2 * 9);
      const RotateSettings settings{.angle = 14 * unit(random) - 7,
                                    .shift_x = 20 * unit(random) - 10,
                                    .shift_y = 20 * unit(random) - 10,
                                    .edge = Edge::mirror,
                                    .oversample = i % 4 == 0   ? 1.0
                                                  : i % 4 == 1 ? 1 + unit(random)
                                                               : 0,
                                    .rolloff = i % 4 == 2 ? 0 : 0.25};
      check_waves(device, in, out, settings, 0.5);
    }
  });
}

DEVICE_TEST("a picture on a background matches the scene up to its edge, at any angle and size") {
  std::mt19937 random(5);
  std::uniform_real_distribution<double> unit;
  on_every_engine(device, [&] {
    for (int i = 0; i < 6; ++i) {
      // The output's columns reach far beyond the source's.
      TestFrame in(device, i % 2 == 0 ? "GRAY16_LE" : "Y444_16LE", 40 + random() % 300, 40 + random() % 200);
      const TestFrame out(device, i % 2 == 0 ? "GRAY16_LE" : "Y444_16LE", 100 + random() % 99,
                          250 + random() % 200);
      RotateSettings settings{.angle = 7 * unit(random), .shift_y = 60 * unit(random) - 30};
      check_waves(device, in, out, settings, 0.5);
      settings.rolloff = 0;
      check_waves(device, in, out, settings, 0.5);
    }
  });
}

DEVICE_TEST("the shears keep circles round with 4:2:2, sited chroma and non-square pixels") {
  for (const double degrees : {0.0, 7.0, 30.0, 60.0, 90.0, 95.0, 180.0, -130.0}) {
    for (const double aspect : {1.0, 16.0 / 15, 0.5}) {
      TestFrame in(device, "Y444_16LE", 70, 45);
      TestFrame out(device, "Y444_16LE", 70, 45);
      for (Layout* layout : {&in.frame.layout, &out.frame.layout}) {
        layout->pixel_aspect = aspect;
        layout->components[1].x = layout->components[2].x = {2, 0};
        layout->components[1].width = layout->components[2].width = 35;
        layout->components[2].y = {2, 0.5};
        layout->components[2].height = 23;
      }
      CAPTURE(aspect);
      check_waves(device, in, out, {.angle = radians(degrees), .edge = Edge::mirror, .rolloff = 0}, 0.15);
    }
  }
}

DEVICE_TEST("every format rotates to within its rounding of the scene, on the background") {
  for (const Format& kind : formats()) {
    for (const auto& way : {Point{10, 0.25}, {-55, 0.25}, {10, 0}, {-55, 0}}) {
      const double degrees = way.x;
      INFO(kind.name, " by ", degrees, ", rolloff ", way.y);
      TestFrame in(device, kind.name, 75, 61);
      const TestFrame out(device, kind.name, 75, 61, 64);
      const Layout& layout = in.layout();
      const RotateSettings settings{.angle = radians(degrees), .background = 0xff2080e0, .rolloff = way.y};
      const Scene scene = [](double x, double y) {
        return 128 + 60 * std::sin(.21 * x + .1 * y) + 50 * std::cos(.03 * x - .17 * y);
      };
      in.randomize(1);
      for (int i = 0; i < layout.colors(); ++i) in.write(i, sampled(layout.components[i], scene));
      rotate(device, in, out, settings);
      const Scene depth = rotated(depth_in(layout), layout, layout, settings);
      for (int i = 0; i < layout.count; ++i) {
        const ComponentLayout& c = layout.components[i];
        const auto depth_at = [&](int x, int y) { return depth(c.x.to_frame(x), c.y.to_frame(y)); };
        const Picture background(c.width, c.height, layout.code_value(i, settings.background));
        check_component(out, i, background,
                        [&](int x, int y) { return i == 3 || depth_at(x, y) < -std::max(2, c.x.spacing); });
        if (i == 3) continue;
        CHECK(psnr(out.read(i), sampled(c, rotated(scene, layout, layout, settings)), c.max_value(),
                   [&](int x, int y) { return depth_at(x, y) > 3 * std::max(2, c.x.spacing); }) >= 53);
      }
    }
  }
}

DEVICE_TEST("fine detail rotates to 53 dB in 8 bits") {
  const Scene scene = [](double x, double y) {
    return 128 + 55 * std::sin(1.1 * x + .5 * y) + 55 * std::cos(.2 * x - 1.9 * y);
  };
  TestFrame in(device, "GRAY8", 200, 200);
  const TestFrame out(device, "GRAY8", 200, 200);
  const Layout& layout = in.layout();
  in.write(0, sampled(layout.components[0], scene));
  for (const double degrees : {0.1, 10.0, 30.0, 44.0, 45.0, 135.0, -100.0}) {
    for (const double rolloff : kRolloffs) {
      const RotateSettings settings{.angle = radians(degrees), .rolloff = rolloff};
      rotate(device, in, out, settings);
      CHECK(psnr(out.read(0), sampled(layout.components[0], rotated(scene, layout, layout, settings)), 255,
                 central_disc(200, 0.45)) >= 53);
    }
  }
}

DEVICE_TEST("a flat picture does not ring at its border, and its edge is antialiased") {
  TestFrame in(device, "GRAY16_LE", 120, 80);
  const TestFrame out(device, "GRAY16_LE", 150, 150);
  in.write(0, Picture(120, 80, 50000));
  for (const double degrees : {3.0, 40.0, 117.0}) {
    for (const double rolloff : kRolloffs) {
      const RotateSettings settings{.angle = radians(degrees), .rolloff = rolloff};
      rotate(device, in, out, settings);
      // Away from the corners, a pixel's share of the picture rises over one pixel across the edge.
      const Scene depth = rotated(depth_in(in.layout()), in.layout(), out.layout(), settings);
      check_component(
          out, 0,
          Picture(150, 150, [&](int x, int y) { return 50000 * std::clamp(depth(x, y) + 0.5, 0.0, 1.0); }),
          [&](int x, int y) { return std::abs(std::hypot(x - 74.5, y - 74.5) - std::hypot(60, 40)) > 2; });
    }
  }
}

DEVICE_TEST("a quarter turn of sited chroma shows no background") {
  for (const char* name : {"NV12", "YUY2"}) {
    for (const int odd : {0, 1}) {
      TestFrame in(device, name, 40 + odd, 30 + odd);
      const TestFrame out(device, name, 30 + odd, 40 + odd);
      for (int i = 0; i < 3; ++i) in.write(i, Picture(41, 31, 200));
      for (const double rolloff : kRolloffs) {
        rotate(device, in, out, {.angle = pi / 2, .rolloff = rolloff});
        for (int i = 0; i < 3; ++i)
          check_component(out, i,
                          Picture(out.layout().components[i].width, out.layout().components[i].height, 200));
      }
    }
  }
}

DEVICE_TEST("a half turn copies luma, and reads chroma at its sites") {
  std::mt19937 random(6);
  for (const Format& kind : formats()) {
    const int width = 1 + random() % 90;
    const RotateSettings settings{.angle = pi,
                                  .edge = static_cast<Edge>(random() % 4),
                                  .rolloff = std::array{0.1, 0.25, 1.0}[random() % 3]};
    INFO(kind.name, " ", width, " wide, rolloff ", settings.rolloff);
    TestFrame in(device, kind.name, width, 4);
    const TestFrame out(device, kind.name, width, 4, 64);
    in.randomize(random(), true);
    rotate(device, in, out, settings);
    const Layout& layout = in.layout();
    for (int i = 0; i < layout.colors(); ++i) {
      const ComponentLayout& c = layout.components[i];
      const Picture original = in.read(i);
      const Picture expected(c.width, c.height, [&](int x, int y) {
        const Point at = source(layout, layout, settings, c.x.to_frame(x), c.y.to_frame(y));
        return interpolate_spectrum(original, {c.x.from_frame(at.x), c.y.from_frame(at.y)}, settings.rolloff,
                                    settings.edge);
      });
      const double allowed = c.x.spacing == 1 ? 0.01 : c.is_wide() ? tolerance(c) : 0.5 + 1;
      CHECK(max_difference(out.read(i), expected.clipped(0, c.max_value())) <= allowed);
    }
  }
}

DEVICE_TEST("quarter turns and whole shifts are exact, and each edge rule fills the rest") {
  for (const char* name : {"GRAY16_LE", "RGBA"}) {
    for (int quarters = -1; quarters <= 4; ++quarters) {
      TestFrame in(device, name, 37, 20);
      const Rect bounds = rotated_bounds(in.layout(), {.angle = quarters * pi / 2, .fit = Fit::expand});
      const TestFrame out(device, name, bounds.width, bounds.height);
      in.randomize(2, true);
      const RotateSettings settings{.angle = quarters * pi / 2};
      rotate(device, in, out, settings);
      for (int i = 0; i < in.layout().count; ++i) {
        const Picture original = in.read(i);
        const Scene nearest = [&](double x, double y) { return original(std::lround(x), std::lround(y)); };
        CHECK(max_difference(out.read(i), Picture(bounds.width, bounds.height,
                                                  rotated(nearest, in.layout(), out.layout(), settings))) ==
              0);
      }
    }
  }
  TestFrame in(device, "GRAY8", 30, 20);
  const TestFrame out(device, "GRAY8", 30, 20);
  in.randomize(3);
  const Picture p = in.read(0);
  const auto check_edge = [&](Edge edge, const std::function<double(int, int)>& at) {
    rotate(device, in, out, {.shift_x = 7, .shift_y = -4, .edge = edge, .background = 0xffffffff});
    CHECK(max_difference(out.read(0), Picture(30, 20, [&](int x, int y) { return at(x - 7, y + 4); })) == 0);
  };
  check_edge(Edge::color, [&](int x, int y) { return x < 0 || y > 19 ? 255 : p(x, y); });
  check_edge(Edge::clamp, [&](int x, int y) { return p(std::max(x, 0), std::min(y, 19)); });
  check_edge(Edge::mirror, [&](int x, int y) { return p.mirrored(x, y); });
  check_edge(Edge::wrap, [&](int x, int y) { return p((x + 30) % 30, y % 20); });
}

DEVICE_TEST("a transparent background leaves no fringe") {
  TestFrame in(device, "RGBA", 50, 40);
  const TestFrame out(device, "RGBA", 50, 40);
  for (int i = 0; i < 4; ++i) in.write(i, Picture(50, 40, i == 3 ? 255 : 60 * i));
  for (const double rolloff : kRolloffs) {
    rotate(device, in, out, {.angle = 0.5, .background = 0x00ffffff, .rolloff = rolloff});
    const Picture alpha = out.read(3);
    CHECK(alpha(0, 0) == 0);
    for (int i = 0; i < 3; ++i)
      check_component(out, i, Picture(50, 40, 60 * i), [&](int x, int y) { return alpha(x, y) >= 4; });
  }
}

DEVICE_TEST("a dot moves by the right amount, with no jump where the method switches") {
  constexpr int kSide = 451;
  TestFrame in(device, "GRAY16_LE", kSide, kSide);
  const TestFrame out(device, "GRAY16_LE", kSide, kSide);
  in.write(0, dot(kSide, {425, 225}));
  for (const double degrees : {0.001, 12.0, 12.01, 14.03, 14.04, 44.99, 45.01, 89.999}) {
    CAPTURE(degrees);
    for (const double rolloff : kRolloffs) {
      rotate(device, in, out, {.angle = radians(degrees), .rolloff = rolloff});
      const Point found = centroid(out.read(0));
      CHECK(std::hypot(found.x - 225 - 200 * std::cos(radians(degrees)),
                       found.y - 225 + 200 * std::sin(radians(degrees))) < 1e-4);
    }
  }
}

DEVICE_TEST("even noise shows no jump in the shears across 45 degrees") {
  TestFrame in(device, "GRAY16_LE", 128, 128);
  const TestFrame before(device, "GRAY16_LE", 128, 128);
  const TestFrame after(device, "GRAY16_LE", 128, 128);
  in.write(0, random_picture(128, 128, 20000, 1).clipped(2000, 20000));
  rotate(device, in, before, {.angle = pi / 4 - 1e-6, .rolloff = 0});
  rotate(device, in, after, {.angle = pi / 4 + 1e-6, .rolloff = 0});
  CHECK(psnr(before.read(0), after.read(0), 65535, central_disc(128, 0.45)) >= 45);
}

DEVICE_TEST("plain shears are undone by the opposite angle") {
  TestFrame there(device, "GRAY16_LE", 128, 128);
  const TestFrame back(device, "GRAY16_LE", 128, 128);
  Picture noise = random_picture(128, 128, 8000, 1);
  for (double& value : noise.values) value += 28000;
  there.write(0, noise);
  rotate(device, there, back, {.angle = radians(30), .oversample = 1});
  rotate(device, back, there, {.angle = radians(-30), .oversample = 1});
  CHECK(psnr(there.read(0), noise, 65535, central_disc(128, 0.35)) >= 45);
}

DEVICE_TEST("a turning angle allocates and plans nothing, within 16 float copies of the frame") {
  for (const Edge edge : {Edge::color, Edge::mirror}) {
    for (const double rolloff : kRolloffs) {
      TestFrame in(device, "NV12", 160, 90);
      const TestFrame out(device, "NV12", 160, 90);
      in.randomize(1);
      const size_t frames = device.usage.live_bytes;
      Rotate filter(device, in.layout(), out.layout(), {.edge = edge, .rolloff = rolloff});
      CHECK(device.usage.live_bytes - frames <= 16 * sizeof(float) * 160 * 90 * 3 / 2);
      check_steady(device, [&] {
        for (int step = 0; step < 50; ++step)
          filter.run(
              in.frame, out.frame,
              {.angle = radians(step * 7.49), .shift_x = step * 0.3, .edge = edge, .rolloff = rolloff});
      });
    }
  }
}

DEVICE_TEST("rotation takes extreme shapes and shifts, and refuses the impossible") {
  for (const Rect& size : {Rect{0, 0, 1, 1}, Rect{0, 0, 2, 4099}, Rect{0, 0, 16384, 2}}) {
    TestFrame in(device, "GRAY16_LE", size.width, size.height);
    const TestFrame out(device, "GRAY16_LE", size.width, size.height);
    for (const double rolloff : kRolloffs) {
      check_waves(device, in, out, {.angle = 0.001, .edge = Edge::mirror, .rolloff = rolloff}, 0.3);
      rotate(device, in, out, {.angle = 0.01, .shift_x = 1e6, .shift_y = -1e6, .rolloff = rolloff});
      check_component(out, 0, Picture(size.width, size.height, 0.0));
    }
    CHECK_THROWS_AS(rotate(device, in, out, {.angle = NAN}), Error);
  }
}

DEVICE_TEST("a long, thin frame costs by its pixels at any angle") {
  for (const double oversample : {0, 1}) {
    TestFrame in(device, "GRAY16_LE", 2, 16384);
    const TestFrame out(device, "GRAY16_LE", 2, 16384);
    const RotateSettings settings{.angle = pi / 4, .edge = Edge::mirror, .oversample = oversample};
    const size_t frames = device.usage.live_bytes;
    const Rotate filter(device, in.layout(), out.layout(), settings);
    CHECK(device.usage.live_bytes - frames < size_t{64} << 20);
    check_waves(device, in, out, settings, 0.3);
  }
}

DEVICE_TEST("every interpolation follows the scene with 4:2:2, fields and non-square pixels") {
  const Scene scene = [](double x, double y) {
    return 128 + 60 * std::sin(.11 * x + .05 * y) + 50 * std::cos(.03 * x - .09 * y);
  };
  for (const Interpolation interpolation :
       {Interpolation::fourier, Interpolation::lanczos, Interpolation::cubic}) {
    for (const double degrees : {7, 60, 90, 180}) {
      for (const char* name : {"YUY2", "NV12"}) {
        INFO(name, " by ", degrees, " with ", static_cast<int>(interpolation), " taps");
        TestFrame in(device, name, 80, 80);
        TestFrame out(device, name, 80, 80);
        in.frame.layout.pixel_aspect = out.frame.layout.pixel_aspect = 16.0 / 15;
        const Layout layout = in.layout();
        const RotateSettings settings{.angle = radians(degrees), .interpolation = interpolation};
        // Each field's rows are drawn, and checked, where that field has them.
        const auto interlaced = [&](int i, const Scene& shown) {
          return Picture(layout.components[i].width, layout.components[i].height, [&](int x, int y) {
            const ComponentLayout c = layout.field(y % 2).components[i];
            const int row = y / 2;
            return shown(c.x.to_frame(x), c.y.to_frame(row)) + y % 2 * 10;
          });
        };
        for (int i = 0; i < 3; ++i) in.write(i, interlaced(i, scene));
        for (const int parity : {0, 1}) {
          Rotate(device, layout.field(parity), layout.field(parity), settings)
              .run(in.frame.field(parity), out.frame.field(parity), settings);
        }
        for (int i = 0; i < 3; ++i) {
          const ComponentLayout& c = layout.components[i];
          CHECK(psnr(out.read(i), interlaced(i, rotated(scene, layout, layout, settings)), 255,
                     [&](int x, int y) { return central_disc(80, 0.3)(x * c.x.spacing, y * c.y.spacing); }) >=
                50);
        }
      }
    }
  }
}

DEVICE_TEST("the picture turns and zooms about the pivot, by every method") {
  TestFrame in(device, "GRAY16_LE", 200, 100);
  const TestFrame out(device, "GRAY16_LE", 200, 100);
  in.write(0, Picture(200, 100, [](int x, int y) {
             return 60000 * std::exp(-std::pow(std::hypot(x - 69.5, y - 59.5) / 4, 2));
           }));
  for (const double zoom : {0.5, 1.0, 1.5}) {
    for (const double oversample : {0, 1}) {
      // The pivot is at (49.5, 59.5), 20 pixels left of the dot.
      rotate(device, in, out,
             {.angle = radians(30),
              .shift_x = 3,
              .oversample = oversample,
              .zoom = zoom,
              .pivot_x = 0.25,
              .pivot_y = 0.6});
      const Point found = centroid(out.read(0));
      CHECK(std::hypot(found.x - 52.5 - 10 * std::sqrt(3) * zoom, found.y - 59.5 + 10 * zoom) < 0.01);
    }
  }
}

DEVICE_TEST("fit=fill shows no background, and zooms no more than it must") {
  for (const char* name : {"NV12", "GRAY8"}) {
    TestFrame in(device, name, 161, 91);
    const TestFrame out(device, name, 161, 91);
    for (int i = 0; i < in.layout().count; ++i) in.write(i, Picture(161, 91, 200));
    for (RotateSettings settings :
         {RotateSettings{.angle = 0.05}, {.angle = -2}, {.angle = 0.3, .shift_x = 11, .pivot_y = 0.8}}) {
      CAPTURE(settings.angle);
      settings.fit = Fit::fill;
      rotate(device, in, out, settings);
      for (int i = 0; i < in.layout().count; ++i)
        check_component(out, i, Picture(out.read(i).width, out.read(i).height, 200));
      settings.zoom = 0.98;
      rotate(device, in, out, settings);
      CHECK(max_difference(out.read(0), Picture(161, 91, 200)) > 1);
    }
  }
}

DEVICE_TEST("a direction comes before the turn, by every method") {
  TestFrame in(device, "GRAY16_LE", 101, 101);
  const TestFrame out(device, "GRAY16_LE", 101, 101);
  in.write(0, dot(101, {80, 40}));
  // Where each leaves the dot, from the centre.
  const Point places[] = {{30, -10},  {10, 30}, {-30, 10}, {-10, -30},
                          {-30, -10}, {30, 10}, {-10, 30}, {10, -30}};
  for (int i = 0; i < 16; ++i) {
    CAPTURE(i);
    rotate(device, in, out,
           {.angle = 0.3, .rolloff = kRolloffs[i % 2], .direction = static_cast<Orientation>(i / 2)});
    const Point found = centroid(out.read(0));
    const Point at = places[i / 2];
    CHECK(std::hypot(found.x - 50 - at.x * std::cos(0.3) - at.y * std::sin(0.3),
                     found.y - 50 + at.x * std::sin(0.3) - at.y * std::cos(0.3)) < 0.01);
  }
}

}  // namespace cudafft::test
