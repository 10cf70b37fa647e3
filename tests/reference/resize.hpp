// Resizing by its definition: the Fourier series of the extended line, tapered, summed at each position.
#pragma once

#include <algorithm>
#include <cmath>
#include <complex>
#include <numbers>

#include "tests/reference/picture.hpp"

namespace cudafft::test {

struct Resize {
  int outputs;
  double step;    // input samples from one output to the next
  double offset;  // the position of output 0
  double rolloff;
  bool wraps;
};

// At `f` times the smaller picture's Nyquist frequency.
inline double raised_cosine(double f, double rolloff) {
  if (std::abs(f - 1) < 1e-9) return 0.5;
  if (rolloff == 0) return f < 1 ? 1 : 0;
  return 0.5 - 0.5 * std::sin(std::numbers::pi / 2 * std::clamp((f - 1) / rolloff, -1.0, 1.0));
}

inline Picture rows_resized(const Picture& in, const Resize& resize) {
  const int period = resize.wraps ? in.width : 2 * in.width;
  const double nyquist = period / 2.0 / std::max(1.0, resize.step);
  const auto wave = [&](int k, double position) {
    return std::polar(1.0, 2 * std::numbers::pi * k * position / period);
  };
  Picture out(resize.outputs, in.height);
  for (int k = 0; k <= nyquist * (1 + resize.rolloff) + 1e-9; ++k) {
    const double gain = raised_cosine(k / nyquist, resize.rolloff) * (k == 0 ? 1 : 2) / period;
    std::vector<std::complex<double>> bins(in.height);
    for (int x = 0; x < period; ++x) {
      const std::complex<double> w = wave(-k, x);
      for (int y = 0; y < in.height; ++y) bins[y] += in(x < in.width ? x : period - 1 - x, y) * w;
    }
    for (int x = 0; x < out.width; ++x) {
      const std::complex<double> w = gain * wave(k, resize.offset + resize.step * x);
      for (int y = 0; y < in.height; ++y) out(x, y) += bins[y].real() * w.real() - bins[y].imag() * w.imag();
    }
  }
  return out;
}

inline Picture resized(const Picture& in, const Resize& across, const Resize& down) {
  return rows_resized(rows_resized(in, across).transposed(), down).transposed();
}

}  // namespace cudafft::test
