#pragma once

#include "tests/bench/bench.hpp"

namespace cudafft::bench {

// Microseconds for plain cuFFT correlation and its maximum: no normalisation, and any template costs the
// same.
double cufft_correlation(Device& device, const std::vector<test::TestFrame>& frames);

}  // namespace cudafft::bench
