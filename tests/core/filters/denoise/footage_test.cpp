// The denoiser's defaults on footage that misleads a noise estimate: changing light, freezes, text,
// texture, wind, fast motion, enlarging, insets, and data of fewer bits than its format.
#include <algorithm>
#include <complex>

#include "tests/core/filters/denoise/scenes.hpp"
#include "tests/support/testing.hpp"

namespace cudafft::test {
namespace {

constexpr int kWidth = 176;
constexpr int kHeight = 144;

// Lines of letters 5 pixels wide, each of three strokes. Smooth ones are the mean of 2x2 finer pixels.
Picture text(int width, int height, double paper, double ink, bool smooth) {
  const int zoom = smooth ? 2 : 1;
  std::mt19937 random(1);
  Picture page(width * zoom, height * zoom);
  const auto point = [&](int left, int top) {
    return Point{left + 4.0 * (random() % 3) / 2, top + 6.0 * (random() % 3) / 2};
  };
  for (int top = 0; top + 8 <= height; top += 8) {
    for (int left = 0; left + 6 <= width; left += 6) {
      for (int stroke = 0; stroke < 3; ++stroke) {
        const Point from = point(left, top);
        const Point to = point(left, top);
        for (int i = 0; i <= 16; ++i) {
          const int x = static_cast<int>(zoom * std::lerp(from.x, to.x, i / 16.0)) + left / 6 % zoom;
          const int y = static_cast<int>(zoom * std::lerp(from.y, to.y, i / 16.0));
          for (int k = 0; k < zoom * zoom; ++k) page(x + k % zoom, y + k / zoom) = 1;
        }
      }
    }
  }
  return {width, height, [&](int x, int y) {
            double covered = 0;
            for (int k = 0; k < zoom * zoom; ++k) covered += page(zoom * x + k % zoom, zoom * y + k / zoom);
            return std::round(std::lerp(paper, ink, covered / (zoom * zoom)));
          }};
}

Picture view(const Picture& whole, int left, int top, int width, int height) {
  return {width, height, [&](int x, int y) { return whole(x + left, y + top); }};
}

// By passes of a 3x3 box, with about the same contrast around 128.
Picture blurred(Picture picture, int passes) {
  for (int pass = 0; pass < passes; ++pass) {
    picture = edited(picture, [&](int x, int y, double) {
      double sum = 0;
      for (int i = 0; i < 9; ++i) sum += picture.mirrored(x + i % 3 - 1, y + i / 3 - 1) / 9;
      return 128 + 1.4 * (sum - 128);
    });
  }
  return picture;
}

// Bilinear.
double between(const Picture& picture, double x, double y) {
  const int left = static_cast<int>(std::floor(x));
  const int top = static_cast<int>(std::floor(y));
  const auto along = [&](int row) {
    return std::lerp(picture.mirrored(left, row), picture.mirrored(left + 1, row), x - left);
  };
  return std::lerp(along(top), along(top + 1), y - top);
}

// Each pixel is the mean of that many sixths of the page's, so hardly any two are equal.
Picture reduced(const Picture& page, int sixths) {
  return {kWidth, kHeight, [&](int x, int y) {
            double sum = 0;
            for (int i = 0; i < sixths * sixths; ++i)
              sum += page((sixths * x + i % sixths) / 6, (sixths * y + i / sixths) / 6);
            return std::round(sum / (sixths * sixths));
          }};
}

// Three times, smoothly, and at half the contrast.
Picture enlarged(const Picture& small) {
  const Picture repeated(kWidth, kHeight, [&](int x, int y) { return small(x / 3, y / 3); });
  return edited(blurred(repeated, 2), [](int, int, double value) { return std::round(64 + value / 2); });
}

// The least that any plane keeps, in dB, when `ink`, from 0 to 1, is printed in colour.
double kept_in_colour(Device& device, const char* format, const Picture& ink) {
  TestFrame in(device, format, ink.width, ink.height);
  const TestFrame out(device, format, ink.width, ink.height);
  constexpr double kPaper[] = {200, 110, 150};
  constexpr double kInk[] = {60, 170, 120};
  for (int i = 0; i < 3; ++i) {
    const Picture plane = in.read(i);
    const int step = ink.width / plane.width;
    in.write(i, edited(plane, [&](int x, int y, double) {
               return std::lerp(kPaper[i], kInk[i],
                                between(ink, step * (x + 0.5) - 0.5, step * (y + 0.5) - 0.5));
             }));
  }
  Wiener(device, in.layout()).run(in.frame, out.frame, {});
  return std::min(
      {psnr(out.read(0), in.read(0)), psnr(out.read(1), in.read(1)), psnr(out.read(2), in.read(2))});
}

// Around 0, with a deviation near 1: fine texture whose contrast varies from place to place by `unevenness`.
Picture lawn(double unevenness) {
  const Picture blades = with_soft_noise(with_noise(Picture(kWidth, kHeight, 128), 6, 1), 8, 2);
  const Picture patches = random_picture(kWidth / 12, kHeight / 12, 255, 3);
  return edited(blades, [&](int x, int y, double value) {
    return (value - 128) / 10 * std::exp(unevenness * (between(patches, x / 12.0, y / 12.0) / 128 - 1));
  });
}

}  // namespace

DEVICE_TEST("the denoiser follows flashes, exposure steps, flicker and local light") {
  using Light = double (*)(int frame, int x, double value);
  const Light lights[] = {
      [](int, int, double value) { return value; },
      [](int frame, int, double value) { return frame == 4 ? 1.3 * value : value; },
      [](int frame, int, double value) { return frame >= 4 ? 0.8 * value : value; },
      [](int frame, int, double value) { return frame % 2 == 0 ? 1.08 * value : 0.92 * value; },
      [](int frame, int, double value) { return frame >= 4 ? value + 20 : value; },
      [](int frame, int x, double value) { return frame >= 4 ? value * (1 + 0.2 * x / kWidth) : value; },
  };
  const Picture unlit = edited(scene(kWidth, kHeight), [](int, int, double value) { return 0.75 * value; });
  for (const Light& light : lights) {
    CAPTURE(&light - lights);
    GreyStream stream(device, kWidth, kHeight);
    for (int frame = 0; frame < 6; ++frame) {
      const Picture clean = edited(unlit, [&](int x, int, double value) { return light(frame, x, value); });
      const Picture noisy = with_noise(clean, 3, frame);
      const double quality = psnr(stream(noisy), clean);
      CHECK(quality > psnr(noisy, clean) + 1);
      // The earlier frames still count.
      if (frame == 4) CHECK(quality > psnr(GreyStream(device, kWidth, kHeight)(noisy), clean) + 2);
    }
  }
}

DEVICE_TEST("a stream that freezes gives a frozen output, and goes on from there") {
  const Picture clean = scene(96, 80);
  for (const auto spoil : {with_noise, with_soft_noise}) {
    GreyStream stream(device, 96, 80);
    GreyStream unfrozen(device, 96, 80);
    Picture noisy;
    Picture last;
    for (unsigned frame = 0; frame < 5; ++frame) {
      noisy = spoil(clean, 8, frame);
      last = stream(noisy);
      unfrozen(noisy);
    }
    Picture frozen;
    for (int repeat = 0; repeat < 40; ++repeat) frozen = stream(noisy);
    CHECK(psnr(frozen, last) > 70);
    noisy = spoil(clean, 8, 5);
    CHECK(psnr(stream(noisy), unfrozen(noisy)) > 55);
  }
}

DEVICE_TEST("one changed sample gets through a frozen stream's denoiser") {
  GreyStream stream(device, 96, 80, {.sigma = 2});
  Picture frame = with_noise(scene(96, 80), 2, 1);
  for (int repeat = 0; repeat < 3; ++repeat) stream(frame);
  frame(40, 50) += 60;  // too little for the motion search to notice
  const double alone = GreyStream(device, 96, 80, {.sigma = 2})(frame)(40, 50);
  CHECK(alone > frame(40, 50) - 20);
  CHECK(stream(frame)(40, 50) > alone - 10);
}

DEVICE_TEST("dense small text is not taken for noise, still or scrolling") {
  for (const Picture& page :
       {text(kWidth, kHeight + 8, 255, 0, false), text(kWidth, kHeight + 8, 230, 30, true),
        text(kWidth, kHeight + 8, 90, 140, true)}) {
    for (const int speed : {0, 1, 8}) {
      CAPTURE(speed);
      GreyStream stream(device, kWidth, kHeight);
      for (int frame = 0; frame < 2; ++frame) {
        const Picture shown = view(page, 0, speed * frame, kWidth, kHeight);
        CHECK(psnr(stream(shown), shown) > 45);
      }
    }
  }
}

DEVICE_TEST("text that has been resized is not taken for noise") {
  const Picture page = text(2 * kWidth, 2 * kHeight, 128, 190, true);
  for (const int sixths : {7, 8, 9, 10}) {
    const Picture shown = reduced(page, sixths);
    CAPTURE(sixths);
    CHECK(psnr(GreyStream(device, kWidth, kHeight)(shown), shown) > 45);
  }
}

DEVICE_TEST("letters 3 pixels wide are not taken for noise, on plain paper or slanting over a shaded one") {
  for (const auto& [paper, ink] : {std::pair{255, 0}, {30, 200}, {128, 170}}) {
    const Picture page = text(2 * kWidth, 2 * kHeight, paper, ink, true);
    for (const int sixths : {10, 11, 12}) {
      CAPTURE(paper);
      CAPTURE(sixths);
      const Picture plain = reduced(page, sixths);
      const Picture lines =
          edited(plain, [&](int, int y, double value) { return y % 6 < 2 ? page(0, 7) : value; });
      const Picture slanting = edited(lines, [&](int x, int y, double) {
        return std::round(0.6 * between(lines, 0.97 * x + 0.24 * y, 0.97 * y - 0.24 * x) + 0.5 * x);
      });
      CHECK(psnr(GreyStream(device, kWidth, kHeight)(plain), plain) > 45);
      CHECK(psnr(GreyStream(device, kWidth, kHeight)(slanting), slanting) > 45);
    }
  }
}

DEVICE_TEST("coloured text keeps its colour") {
  const Picture small = edited(reduced(text(2 * kWidth, 2 * kHeight, 0, 255, true), 9),
                               [](int, int, double value) { return value / 255; });
  for (const Picture& ink : {small, text(kWidth, kHeight, 0, 1, false)}) {
    for (const std::string format : {"RGB", "Y444", "NV12"}) {
      CAPTURE(format);
      CHECK(kept_in_colour(device, format.c_str(), ink) > 45);
    }
  }
}

DEVICE_TEST("a lawn that fills a first frame is not taken for noise") {
  const Picture shown =
      edited(lawn(0.9), [](int, int, double value) { return std::round(120 + 12 * value); });
  CHECK(psnr(GreyStream(device, kWidth, kHeight)(shown), shown) > 42);
}

DEVICE_TEST("fur over a scene is not taken for noise") {
  const Picture hairs = lawn(0);
  const Picture shown = edited(hairs, [&](int x, int y, double) {
    const auto along = std::polar(0.6, 2 * std::sin(x / 23.0) + 2 * std::cos(y / 19.0));
    double sum = 0;
    for (int i = -2; i <= 2; ++i) sum += between(hairs, x + i * along.real(), y + i * along.imag());
    return std::round(60 + 0.7 * x + 2 * sum);
  });
  CHECK(psnr(GreyStream(device, kWidth, kHeight)(shown), shown) > 42);
}

DEVICE_TEST("leaves in the wind are not taken for noise") {
  const Picture leaves = lawn(1.6);
  GreyStream stream(device, kWidth, kHeight);
  for (unsigned frame = 0; frame < 4; ++frame) {
    const Picture gusts = random_picture(kWidth / 2, kHeight / 4, 255, frame + 1);
    const Picture shown = edited(leaves, [&](int x, int y, double) {
      const auto gust = [&](int left) { return (between(gusts, left + x / 4.0, y / 4.0) - 128) / 150; };
      return std::round(70 + 0.6 * x + 12 * between(leaves, x + gust(0), y + gust(kWidth / 4)));
    });
    CAPTURE(frame);
    const double kept = psnr(stream(shown), shown.clipped(0, 255));
    if (frame > 0) CHECK(kept > 42);
  }
}

DEVICE_TEST("noise that was enlarged with the video is removed from the second frame") {
  const Picture small = scene(kWidth / 3 + 1, kHeight / 3);
  const Picture clean = enlarged(small);
  GreyStream stream(device, kWidth, kHeight);
  stream(enlarged(with_noise(small, 10, 0)));
  for (const unsigned frame : {1, 2, 3}) {
    const Picture noisy = enlarged(with_noise(small, 10, frame));
    CHECK(psnr(stream(noisy), clean) > psnr(noisy, clean) + 3);
  }
}

DEVICE_TEST("a cut between enlarged textures is not taken for enlarged noise") {
  GreyStream stream(device, kWidth, kHeight);
  for (const int part : {0, 1, 2, 3}) {
    const Picture small = view(lawn(1.2), part % 2 * 80, part / 2 * 70, kWidth / 3 + 1, kHeight / 3);
    const Picture shown = enlarged(edited(small, [](int, int, double value) { return 128 + 14 * value; }));
    CHECK(psnr(stream(shown), shown) > 45);
  }
}

DEVICE_TEST("strong noise over a dim scene is removed") {
  const Picture dim = edited(scene(kWidth, kHeight), [](int, int, double value) { return 30 + value / 4; });
  GreyStream stream(device, kWidth, kHeight);
  for (const unsigned frame : {0, 1}) {
    const Picture noisy = with_soft_noise(dim, 12, frame);
    CHECK(psnr(stream(noisy), dim) > psnr(noisy, dim) + 4);
  }
}

DEVICE_TEST("texture that turns, as no motion search follows, is not taken for noise") {
  const Picture blotches = blurred(with_noise(Picture(300, 300, 128), 40, 1), 2);
  GreyStream stream(device, kWidth, kHeight);
  for (int frame = 0; frame < 3; ++frame) {
    const auto turn = std::polar(1 - 0.05 * frame, 0.07 * frame);
    const Picture shown(kWidth, kHeight, [&](int x, int y) {
      const auto at = turn * std::complex(x - kWidth / 2.0, y - kHeight / 2.0) + std::complex(150.0, 150.0);
      return std::round(between(blotches, at.real(), at.imag()));
    });
    CHECK(psnr(stream(shown), shown) > 42);
  }
}

DEVICE_TEST("fast texture is not taken for noise, within the motion search's reach or beyond it") {
  const Picture waves = with_noise(texture(460, 100), 0, 0);
  for (const int speed : {50, 100}) {
    GreyStream stream(device, 256, 96);
    for (int frame = 0; frame < 3; ++frame) {
      const Picture shown = view(waves, speed * frame, frame, 256, 96);
      CHECK(psnr(stream(shown), shown) > 45);
    }
  }
  // Only its motion tells this one from noise.
  const Picture grain = with_noise(Picture(460, 100, 128), 25, 1);
  GreyStream stream(device, 256, 96);
  stream(view(grain, 0, 0, 256, 96));
  for (const int frame : {1, 2}) {
    const Picture shown = view(grain, 50 * frame, 0, 256, 96);
    CHECK(psnr(stream(shown), shown) > 45);
  }
}

DEVICE_TEST("a noisy inset is denoised, and the graphics around it are left alone") {
  const Picture letters = text(320, 240, 200, 40, true);
  const Picture photo = scene(80, 56);
  const auto within = [](int margin) {
    return [=](int x, int y) {
      return x >= 203 - margin && x < 283 + margin && y >= 149 - margin && y < 205 + margin;
    };
  };
  using Backdrop = double (*)(int x, int y);
  const Backdrop backdrops[] = {
      [](int x, int) { return 30 + (x - x % 50) / 2.0; },
      [](int x, int) { return 30 + 0.4 * x; },
      [](int x, int y) { return 20 + 0.6 * std::hypot(x - 90, y - 70); },
  };
  for (const Backdrop& backdrop : backdrops) {
    CAPTURE(&backdrop - backdrops);
    const auto composed = [&](const Picture& inset) {
      return Picture(320, 240, [&](int x, int y) -> double {
        if (within(0)(x, y)) return inset(x - 203, y - 149);
        return y < 40 && x < 150 ? letters(x, y) : std::round(backdrop(x, y));
      });
    };
    const Picture clean = composed(photo);
    for (const auto spoil : {with_noise, with_soft_noise}) {
      GreyStream stream(device, 320, 240);
      for (unsigned frame = 0; frame < 2; ++frame) {
        const Picture noisy = composed(spoil(photo, 10, frame));
        const Picture result = stream(noisy);
        CAPTURE(frame);
        // One frame of soft noise over this photo yields under 3 dB even outside an inset.
        const double least = spoil == with_soft_noise && frame == 0 ? 1.5 : 3;
        CHECK(psnr(result, clean, 255, within(0)) > psnr(noisy, clean, 255, within(0)) + least);
        CHECK(psnr(result, clean, 255, [&](int x, int y) { return !within(8)(x, y); }) > 45);
      }
    }
  }
}

DEVICE_TEST("data that uses a part of 16 bits is denoised as well as if it used them all") {
  const auto gains = [&](double scale, double offset, auto spoil) {
    TestFrame in(device, "GRAY16_LE", kWidth, kHeight);
    const TestFrame out(device, "GRAY16_LE", kWidth, kHeight);
    Wiener filter(device, in.layout());
    std::vector<double> result;
    for (unsigned frame = 0; frame < 3; ++frame) {
      const Picture clean =
          view(scene(kWidth + 12, kHeight), static_cast<int>(5 * frame), 0, kWidth, kHeight);
      const Picture noisy = spoil(clean, 8, frame);
      in.write(0, edited(noisy, [&](int, int, double value) { return scale * value + offset; }));
      filter.run(in.frame, out.frame, {});
      const Picture back =
          edited(out.read(0), [&](int, int, double value) { return (value - offset) / scale; });
      result.push_back(psnr(back, clean) - psnr(noisy, clean));
    }
    return result;
  };
  for (const auto spoil : {with_noise, with_soft_noise}) {
    const auto full = gains(257, 0, spoil);
    CHECK(full[2] > 3);
    for (const auto& part : {gains(4, 0, spoil), gains(16, 7000, spoil)}) {
      for (const int frame : {0, 2}) CHECK(std::abs(part[frame] - full[frame]) < 0.2);
    }
  }
}

DEVICE_TEST("noise that is half clipped away is still removed") {
  const Picture noisy = with_noise(Picture(kWidth, kHeight, 0), 20, 1);
  // Clipping a Gaussian at its centre leaves a mean of sigma / sqrt(2 pi).
  const Picture mean(kWidth, kHeight, 7.98);
  CHECK(psnr(GreyStream(device, kWidth, kHeight)(noisy), mean) > psnr(noisy, mean) + 6);
}

DEVICE_TEST("white noise over coarse all-over texture is removed from the first frame") {
  const Picture blotches = blurred(with_noise(Picture(kWidth, kHeight, 128), 40, 1), 4);
  const Picture noisy = with_noise(blotches, 4, 2);
  CHECK(psnr(GreyStream(device, kWidth, kHeight)(noisy), blotches) > psnr(noisy, blotches) + 3);
}

DEVICE_TEST("a cut to a darker, smooth picture is not taken for a change of light") {
  GreyStream stream(device, kWidth, kHeight);
  for (unsigned frame = 0; frame < 5; ++frame) stream(with_noise(texture(kWidth, kHeight), 25, frame));
  const Picture clean(kWidth, kHeight, 92);
  const Picture noisy = with_noise(clean, 25, 5);
  CHECK(psnr(stream(noisy), clean) > psnr(GreyStream(device, kWidth, kHeight)(noisy), clean) - 1);
}

DEVICE_TEST("a moving speck keeps nearly half of its contrast") {
  GreyStream stream(device, 160, 48);
  double kept = 0;
  for (int frame = 0; frame < 20; ++frame) {
    Picture clean(160, 48, 100);
    for (int i = 0; i < 4; ++i) clean(10 + 7 * frame + i % 2, 10 + frame + i / 2) += 30;
    const Picture result = stream(with_noise(clean, 5, frame));
    for (int i = 0; i < 4 && frame >= 4; ++i)
      kept += (result(10 + 7 * frame + i % 2, 10 + frame + i / 2) - 100) / (30 * 4 * 16);
  }
  CHECK(kept > 0.45);
}

DEVICE_TEST("a long still scene comes near the plain mean of its frames") {
  const Picture clean = texture(96, 64);
  GreyStream stream(device, 96, 64);
  Picture mean(96, 64);
  Picture result;
  for (unsigned frame = 0; frame < 40; ++frame) {
    const Picture noisy = with_noise(clean, 10, frame);
    for (size_t i = 0; i < mean.values.size(); ++i) mean.values[i] += noisy.values[i] / 40;
    result = stream(noisy);
  }
  CHECK(psnr(result, clean) > psnr(mean, clean) - 2.5);
}

}  // namespace cudafft::test
