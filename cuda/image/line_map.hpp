// Where, and through which filter, a resampling pass reads a line.
#pragma once

#include "cuda/image/component.hpp"

namespace cudafft {

// Positions with 32 fractional bits: a float is too coarse at the far end of a long line.
using Fixed = int64_t;
inline constexpr float kFixedUnit = 1.F / 4294967296.F;

inline Fixed to_fixed(double position) { return std::llround(std::ldexp(position, 32)); }

// Output sample i of line l is the input line at step * i + slope * l + offset.
struct LineMap {
  double step = 1;
  double slope = 0;
  double offset = 0;

  // The share of the input's Nyquist frequency that the output can hold.
  double band() const { return lesser(1.0, 1 / step); }
};

// The frames' outer edges coincide: output x shows input (x + 0.5) * in / out - 0.5.
inline LineMap stretch(int in_size, const Siting& in, int out_size, const Siting& out) {
  const double ratio = static_cast<double>(in_size) / out_size;
  return {ratio, 0, in.from_frame((out.to_frame(0) + 0.5) * ratio - 0.5)};
}

// A raised cosine from 1 - rolloff to 1 + rolloff of `band`, a share of the input's Nyquist frequency.
struct Taper {
  double band = 1;
  double rolloff = 0;
};

}  // namespace cudafft
