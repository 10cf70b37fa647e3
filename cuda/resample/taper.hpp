// The low-pass filter of every resampling pass.
#pragma once

#include <algorithm>
#include <cmath>

#include "cuda/runtime/portable.hpp"

namespace cudafft {

// A narrower taper has too long a response to be applied directly.
inline constexpr double kLeastDirectRolloff = 0.1;

// A raised cosine from 1 - rolloff to 1 + rolloff of `band`, a share of the input's Nyquist frequency.
struct Taper {
  double band = 1;
  double rolloff = 0;

  // The impulse response at a distance in input samples, up to a constant factor.
  CUDAFFT_HD float response(double distance) const {
    const double t = distance * band;
    return sinc(t) * (sinc(rolloff * t - 0.5) + sinc(rolloff * t + 0.5));
  }

  // Where the response may be cut, in input samples. Its envelope is near a zero at each of these lengths. In
  // the worst full-scale sine, what lies beyond is worth 0.7 of a level for bytes, and 0.09 for deeper
  // samples. It is worth twice as much where the input's sampling folds one end of the taper onto the other,
  // which a reduction avoids.
  double reach(int sample_bytes) const {
    const double deep = band < 0.74 ? 7.375 : 9.5;
    return (sample_bytes == 1 ? 3.375 : deep) / std::min(rolloff, 0.25) / band;
  }

 private:
  static CUDAFFT_HD float sinc(double t) {
    constexpr float kPi = 3.14159265359F;
    if (t == 0) return 1;
    return std::sin(kPi * static_cast<float>(t - 2 * std::rint(t / 2))) / (kPi * static_cast<float>(t));
  }
};

}  // namespace cudafft
