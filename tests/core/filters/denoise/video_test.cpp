// What the denoiser finds out by itself: the noise's level, and the motion.
#include "tests/core/filters/denoise/scenes.hpp"
#include "tests/support/testing.hpp"

namespace cudafft::test {
namespace {

constexpr int kWidth = 176;
constexpr int kHeight = 144;

auto within_a_tenth(double sigma) { return doctest::Approx(sigma).epsilon(0.09).scale(0); }

// How many dB the defaults gain over `temporal=false` on the last of six frames.
template <class Scene>
double temporal_gain(Device& device, Scene scene_at) {
  GreyStream temporal(device, kWidth, kHeight);
  for (unsigned frame = 0; frame < 5; ++frame) temporal(with_noise(scene_at(frame), 10, frame));
  const Picture clean = scene_at(5);
  const Picture noisy = with_noise(clean, 10, 5);
  return psnr(temporal(noisy), clean) -
         psnr(GreyStream(device, kWidth, kHeight, {.temporal = false})(noisy), clean);
}

}  // namespace

DEVICE_TEST("noise is measured from the first frame, steadily, and at once after a cut") {
  GreyStream stream(device, kWidth, kHeight);
  unsigned seed = 0;
  for (const double sigma : {10, 25, 5}) {
    const Picture clean = scene(kWidth, kHeight, seed);
    double previous = 0;
    for (int frame = 0; frame < 3; ++frame) {
      const double measured = stream.sigma_of(with_noise(clean, sigma, ++seed));
      CHECK(measured == within_a_tenth(sigma));
      if (frame > 0) CHECK(std::abs(measured / previous - 1) < 0.03);
      previous = measured;
    }
  }
}

DEVICE_TEST("bars and clipped areas do not hide the noise") {
  GreyStream stream(device, kWidth, kHeight, {.temporal = false});
  const Picture clean = scene(kWidth, kHeight);
  const Picture noisy = with_noise(clean, 10, 1);
  const Picture speckle = random_picture(kWidth, kHeight, 2, 1);
  const auto sigma_of = [&](auto edit) { return stream.sigma_of(edited(noisy, edit)); };
  CHECK(sigma_of([](int, int y, double value) { return y < 37 || y > 106 ? 0 : value; }) ==
        within_a_tenth(10));
  CHECK(sigma_of([](int x, int, double value) { return x < 45 || x > 130 ? 90 : value; }) ==
        within_a_tenth(10));
  CHECK(sigma_of([&](int x, int y, double value) { return y < 51 ? 1 + speckle(x, y) / 2 : value; }) ==
        within_a_tenth(10));
  CHECK(sigma_of([&](int x, int y, double value) { return y < 70 ? value - clean(x, y) + 260 : value; }) ==
        within_a_tenth(10));
}

DEVICE_TEST("chroma's noise is measured apart from luma's") {
  TestFrame in(device, "NV12", kWidth, kHeight);
  const TestFrame measured(device, "NV12", kWidth, kHeight);
  const TestFrame told(device, "NV12", kWidth, kHeight);
  const Picture chroma = scene(kWidth / 2, kHeight / 2);
  in.write(0, with_noise(scene(kWidth, kHeight), 4, 0));
  for (const int i : {1, 2}) in.write(i, with_noise(chroma, 16, i));
  Wiener(device, in.layout()).run(in.frame, measured.frame, {});
  Wiener(device, in.layout()).run(in.frame, told.frame, {.sigma = 4, .chroma_sigma = 16});
  for (const int i : {1, 2}) CHECK(psnr(measured.read(i), chroma) > psnr(told.read(i), chroma) - 0.15);
}

DEVICE_TEST("clean pictures, drawings and moving texture are left alone") {
  const Picture clean = with_noise(scene(kWidth, kHeight), 0, 0);
  CHECK(psnr(GreyStream(device, kWidth, kHeight)(clean), clean) > 45);
  const Picture dots = random_picture(kWidth, kHeight, 9, 1);
  const Picture print = edited(dots, [](int, int, double value) { return value == 0 ? 40 : 220; });
  CHECK(psnr(GreyStream(device, kWidth, kHeight)(print), print) > 45);
  for (const double speed : {0.0, 3.0, 1.45}) {
    GreyStream stream(device, kWidth, kHeight);
    for (const int frame : {0, 1, 2, 3, 4}) {
      const Picture moved = texture(kWidth, kHeight, speed * frame, -speed * frame);
      CHECK(psnr(stream(moved), moved) > 45);
    }
  }
}

DEVICE_TEST("fine patterns are left alone") {
  for (const int side : {1, 2}) {
    const Picture checkers(kWidth, kHeight,
                           [&](int x, int y) { return (x / side + y / side) % 2 == 0 ? 80 : 140; });
    CHECK(psnr(GreyStream(device, kWidth, kHeight)(checkers), checkers) > 45);
  }
  for (const double frequency : {0.7, 1.3, 2.4}) {
    const Picture grating(kWidth, kHeight, [&](int x, int y) {
      return std::round(128 + 40 * std::sin(frequency * (0.8 * x + 0.6 * y)));
    });
    CHECK(psnr(GreyStream(device, kWidth, kHeight)(grating), grating) > 45);
  }
}

DEVICE_TEST("noise on texture is measured from the second frame, and holds through repeated frames") {
  GreyStream stream(device, kWidth, kHeight);
  const Picture clean = texture(kWidth, kHeight);
  stream(with_noise(clean, 3, 0));
  const Picture second = with_noise(clean, 3, 1);
  for (int repeat = 0; repeat < 3; ++repeat) CHECK(stream.sigma_of(second) == within_a_tenth(3));
}

DEVICE_TEST("a cut from noise to a clean, still texture is left alone from its second frame") {
  GreyStream stream(device, kWidth, kHeight);
  for (const unsigned seed : {1, 2}) stream(with_noise(scene(kWidth, kHeight), 5, seed));
  const Picture still = texture(kWidth, kHeight, 0, 0, 2);
  stream(still);
  CHECK(psnr(stream(still), still) > 45);
}

DEVICE_TEST("noise that an encoder has left in patches is measured there") {
  GreyStream stream(device, kWidth, kHeight);
  const Picture clean = scene(kWidth, kHeight);
  double measured = 0;
  for (const unsigned seed : {1, 2, 3}) {
    measured = stream.sigma_of(edited(with_noise(clean, 8, seed), [&](int x, int y, double value) {
      return y < kHeight / 3 ? std::round(0.1 * value + 0.9 * clean(x, y)) : value;
    }));
  }
  CHECK(std::abs(measured - 8) < 1.5);
}

DEVICE_TEST("noise that is not white is measured and removed, and forgotten at a cut to a clean still") {
  GreyStream stream(device, kWidth, kHeight);
  GreyStream as_white(device, kWidth, kHeight, {.sigma = 8});
  const Picture clean = scene(kWidth, kHeight);
  for (unsigned frame = 0; frame < 4; ++frame) {
    const Picture noisy = with_soft_noise(clean, 8, frame);
    const double gain = psnr(stream(noisy), clean) - psnr(as_white(noisy), clean);
    if (frame == 3) CHECK(gain > 1.5);
  }
  const Picture frozen = with_soft_noise(clean, 8, 4);
  for (int repeat = 0; repeat < 3; ++repeat) CHECK(std::abs(stream.sigma_of(frozen) - 8) < 1.2);
  const Picture still = texture(kWidth, kHeight, 0, 0, 2);
  stream(still);
  CHECK(psnr(stream(still), still) > 45);
}

DEVICE_TEST("soft noise is removed from chroma that has no detail of its own") {
  TestFrame in(device, "Y444", kWidth, kHeight);
  const TestFrame out(device, "Y444", kWidth, kHeight);
  Wiener filter(device, in.layout());
  const Picture luma = scene(kWidth, kHeight);
  const Picture chroma(kWidth, kHeight, 128);
  for (unsigned frame = 0; frame < 3; ++frame) {
    in.write(0, with_noise(luma, 3, frame));
    for (const int i : {1, 2}) in.write(i, with_soft_noise(chroma, 8, 10 * i + frame));
    filter.run(in.frame, out.frame, {});
  }
  CHECK(psnr(out.read(2), chroma) > psnr(in.read(2), chroma) + 8);
}

DEVICE_TEST("ripples that no motion explains are not taken for soft noise") {
  // Beside them lies a strip that the search does follow, or none.
  for (const int strip : {0, 24}) {
    GreyStream stream(device, kWidth, kHeight);
    for (unsigned frame = 0; frame < 3; ++frame) {
      const Picture bank = texture(kWidth, strip, 1.4 * frame);
      const Picture water =
          edited(with_soft_noise(Picture(kWidth, kHeight, 128), 12, frame),
                 [&](int x, int y, double value) { return y < strip ? bank(x, y) : value; });
      CHECK(psnr(stream(water), water) > 45);
    }
  }
}

DEVICE_TEST("a frozen noisy picture stays denoised") {
  GreyStream stream(device, kWidth, kHeight);
  const Picture noisy = with_noise(scene(kWidth, kHeight), 10, 1);
  const Picture first = stream(noisy);
  for (int repeat = 0; repeat < 3; ++repeat) CHECK(max_difference(stream(noisy), first) <= 1);
}

DEVICE_TEST("earlier frames help a still scene and a pan, and do not harm a cut") {
  const auto pan = [](double right, double down) {
    return [=](unsigned frame) { return texture(kWidth, kHeight, right * frame, down * frame); };
  };
  CHECK(temporal_gain(device, [](unsigned) { return scene(kWidth, kHeight); }) > 2);
  CHECK(temporal_gain(device, pan(2, -1)) > 2);
  // Half of this picture has come into view during the six frames.
  CHECK(temporal_gain(device, pan(-13, 6)) > 1);
  CHECK(temporal_gain(device, pan(1.4, 0.3)) > 1);
  CHECK(temporal_gain(device, [](unsigned frame) {
          return frame < 5 ? scene(kHeight, kWidth, 2).transposed() : scene(kWidth, kHeight);
        }) > -0.35);
}

DEVICE_TEST("subsampled chroma follows luma's motion") {
  TestFrame in(device, "I420", kWidth, kHeight);
  const TestFrame out(device, "I420", kWidth, kHeight);
  Wiener filter(device, in.layout());
  Picture chroma;
  for (int frame = 0; frame < 4; ++frame) {
    chroma = texture(kWidth / 2, kHeight / 2, 3 * frame, -frame, 2);
    in.write(0, with_noise(texture(kWidth, kHeight, 6 * frame, -2 * frame), 10, frame));
    for (const int i : {1, 2}) in.write(i, with_noise(chroma, 10, 10 * i + frame));
    filter.run(in.frame, out.frame, {.sigma = 10, .chroma_sigma = 10});
  }
  const double with_history = psnr(out.read(2), chroma);
  filter.run(in.frame, out.frame, {.sigma = 10, .chroma_sigma = 10, .temporal = false});
  CHECK(with_history > psnr(out.read(2), chroma) + 2);
}

DEVICE_TEST("a small object leaves no ghost") {
  GreyStream stream(device, 96, 64);
  const auto covers = [](int frame, int x, int y) {
    return std::abs(x - 10 - 14 * frame) < 4 && std::abs(y - 30) < 10;
  };
  Picture result;
  for (int frame = 0; frame < 6; ++frame) {
    result = stream(
        with_noise({96, 64, [&](int x, int y) { return covers(frame, x, y) ? 160 : 100; }}, 10, frame));
  }
  double trail = 0;
  for (int y = 0; y < 64; ++y) {
    for (int x = 0; x < 96; ++x) trail += covers(4, x, y) ? (result(x, y) - 100) / (7 * 19) : 0;
  }
  CHECK(std::abs(trail) < 2);
}

DEVICE_TEST("the denoiser forgets when told to, and when it has missed frames") {
  const Picture clean = scene(64, 48);
  const Picture last = with_noise(clean, 10, 9);
  const Picture fresh = GreyStream(device, 64, 48)(last);
  GreyStream stream(device, 64, 48);
  stream(with_noise(clean, 10, 1));
  CHECK(max_difference(stream(last), fresh) > 1);
  stream.forget();
  CHECK(max_difference(stream(last), fresh) == 0);
  for (const WienerSettings& pause : {WienerSettings{.temporal = false}, WienerSettings{.sigma = 0}}) {
    stream(with_noise(clean, 10, 2));
    stream.settings = pause;
    stream(clean);
    stream.settings = {};
    CHECK(max_difference(stream(last), fresh) == 0);
  }
}

GPU_TEST("the denoiser's back ends agree within a level on a moving scene") {
  const auto gpu = Device::gpu();
  const auto cpu = Device::host();
  GreyStream on_gpu(*gpu, 250, 120);
  GreyStream on_cpu(*cpu, 250, 120);
  for (unsigned frame = 0; frame < 9; ++frame) {
    const Picture noisy = frame < 6
                              ? with_noise(texture(250, 120, 1.3 * frame * frame, -0.6 * frame), 8, frame)
                              : with_soft_noise(scene(250, 120), 8, frame);
    CHECK(max_difference(on_gpu(noisy), on_cpu(noisy)) <= 1);
  }
}

}  // namespace cudafft::test
