// Where, and through which filter, a resampling pass reads a line.
#pragma once

#include "cuda/geometry/matrix3.hpp"
#include "cuda/resample/taper.hpp"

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
  double band() const { return min(1.0, 1 / step); }
};

struct Stretch {
  LineMap across;
  LineMap down;
};

// Where a component's samples lie among the input's, when the frames' outer edges coincide.
inline Stretch stretch(const Layout& in, const Layout& out, int component) {
  const Matrix3 source = Matrix3::to_frame(in.component(component)).inverse() *
                         Matrix3::stretch(out.bounds(), in.bounds()) *
                         Matrix3::to_frame(out.component(component));
  return {{source.xx(), 0, source.x0()}, {source.yy(), 0, source.y0()}};
}

}  // namespace cudafft
