// The peers of scaling, rotation and the Gaussian, in microseconds for one 8-bit plane on the GPU. The cuFFT
// pipelines treat the frame as periodic, so they skip the edge handling that ours pay for.
#pragma once

#include "tests/bench/bench.hpp"

namespace cudafft::bench {

double cufft_scale(Device& device, Size from, Size to);
double cufft_gaussian(Device& device, Size size, double radius);
double cufft_rotate(Device& device, Size size, double angle);
double npp_lanczos_scale(Device& device, Size from, Size to);
double npp_cubic_rotate(Device& device, Size size, double angle);

}  // namespace cudafft::bench
