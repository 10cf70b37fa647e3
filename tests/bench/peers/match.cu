#include <cub/device/device_reduce.cuh>

#include "tests/bench/peers/match.hpp"
#include "tests/bench/peers/plain_cuda.cuh"

namespace cudafft::bench {

double cufft_correlation(Device& device, const std::vector<test::TestFrame>& frames) {
  const int width = frames[0].layout().width;
  const int height = frames[0].layout().height;
  const int bins = width / 2 + 1;
  const RealFft fft(device, {height, width});
  const Buffer<float> samples(device, width * height);
  const Buffer<float> peak(device, 1);
  const Buffer<float2> spectra(device, 2 * bins * height);
  float2* of_frame = spectra.data();
  float2* of_template = of_frame + bins * height;
  widen(device, frames.back().frame.component(0), samples.data());
  fft.forward(samples.data(), of_template);

  size_t bytes = 0;
  const auto find_peak = [&](void* scratch) {
    require(cub::DeviceReduce::Max(scratch, bytes, samples.data(), peak.data(), width * height,
                                   stream_of(device)));
  };
  find_peak(nullptr);
  const Buffer<char> scratch(device, bytes);
  const auto multiply = [=] __device__(int x, int y) {
    const int i = y * bins + x;
    of_frame[i] = cuCmulf(of_frame[i], cuConjf(of_template[i]));
  };
  return microseconds(device, [&](int input) {
    widen(device, frames[input].frame.component(0), samples.data());
    fft.forward(samples.data(), of_frame);
    for_grid(device, bins, height, multiply);
    fft.inverse(of_frame, samples.data());
    find_peak(scratch.data());
  });
}

}  // namespace cudafft::bench
