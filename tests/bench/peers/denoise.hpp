#pragma once

#include "tests/bench/bench.hpp"

namespace cudafft::bench {

// One Wiener stage on a grey frame by batched cuFFT: blocks of 16x16, 8 apart, cut into an array.
double cufft_block_wiener_microseconds(Device& device, Size size);

}  // namespace cudafft::bench
