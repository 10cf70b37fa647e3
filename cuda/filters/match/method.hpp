// The measures of likeness. A merit is a method's value, negated where less is better.
#pragma once

#include <cmath>

#include "cuda/filters/match/pattern.hpp"

namespace cudafft {

// The first six are OpenCV's, with its numbers.
enum class MatchMethod { sqdiff, sqdiff_normed, ccorr, ccorr_normed, ccoeff, ccoeff_normed, phase };

// What `templatematch` would post for a merit.
inline double posted_result(MatchMethod method, double merit) {
  return method == MatchMethod::sqdiff ? 0 - merit : method == MatchMethod::sqdiff_normed ? 1 + merit : merit;
}

CUDAFFT_HD bool depends_on_brightness(MatchMethod method) { return method < MatchMethod::ccoeff; }

CUDAFFT_HD double inverse_root(double value) { return 1 / std::sqrt(value); }
CUDAFFT_HD float inverse_root(float value) {
#ifdef __CUDA_ARCH__
  asm("rsqrt.approx.ftz.f32 %0, %0;" : "+f"(value));
  return value;
#else
  return 1 / std::sqrt(value);
#endif
}

// Sums over the samples that count, of a window x and a template t.
template <class Real>
struct Likeness {
  Real difference;  // (x - t)^2
  Real product;     // x t
  Real covariance;  // (x - mean x) (t - mean t)
  Real energies;    // x^2, times the sum of t^2
  Real score;       // the covariance over the root of both spreads; 0 where either is flat

  // As in OpenCV, a black window gets a normed method's worst value, and `sqdiff-normed` stops at 1.
  CUDAFFT_HD Real merit(MatchMethod method) const {
    switch (method) {
      case MatchMethod::sqdiff:
        return -difference;
      case MatchMethod::sqdiff_normed:
        return energies > 0 ? -lesser(difference * inverse_root(energies), Real{1}) : -1;
      case MatchMethod::ccorr:
        return product;
      case MatchMethod::ccorr_normed:
        return energies > 0 ? lesser(product * inverse_root(energies), Real{1}) : 0;
      case MatchMethod::ccoeff:
        return covariance;
      default:
        return score;
    }
  }
};

struct WindowSums {
  Sum sum = 0;
  Sum squares = 0;
  Sum products = 0;  // with the template

  CUDAFFT_HD WindowSums operator+(const WindowSums& other) const {
    return {sum + other.sum, squares + other.squares, products + other.products};
  }
};

CUDAFFT_HD double to_double(Product value) {
  return static_cast<double>(static_cast<long long>(value >> 32)) * 0x1p32 + static_cast<unsigned>(value);
}

// Everything that can cancel does so in integers: equal windows get equal values, and a copy scores 1.
CUDAFFT_HD Likeness<double> exact_likeness(const WindowSums& window, const PatternSums& pattern) {
  const PatternSums own{pattern.count, window.sum, window.squares};
  const double covariance = to_double(comoment(pattern.count, window.sum, pattern.sum, window.products));
  const double spreads = to_double(own.spread_times_count()) * to_double(pattern.spread_times_count());
  return {static_cast<double>(window.squares + pattern.squares - 2 * window.products),
          static_cast<double>(window.products), covariance / static_cast<double>(pattern.count),
          static_cast<double>(window.squares) * static_cast<double>(pattern.squares),
          own.is_flat() || pattern.is_flat() ? 0 : clamped(covariance / std::sqrt(spreads), -1.0, 1.0)};
}

// The same in float32, for every position, in terms that do not cancel where a window is bright and faint.
struct Estimator {
  MatchMethod method;
  float count;
  float mean;  // of the template
  float norm;  // the root of its spread
  float energy;
  float flat_spread;
  float black_energy;  // a window with less counts as black

  // `correlation` is with the template less its mean, divided by `norm`.
  CUDAFFT_HD float score(float correlation, float spread) const {
    return spread < flat_spread ? 0 : correlation * inverse_root(spread);
  }

  CUDAFFT_HD float merit(float correlation, float spread, float window_mean) const {
    const float covariance = correlation * norm;
    const float offset = window_mean - mean;
    const float window_energy = spread + count * window_mean * window_mean;
    return Likeness<float>{spread - 2 * covariance + norm * norm + count * offset * offset,
                           covariance + count * window_mean * mean, covariance,
                           window_energy < black_energy ? 0 : window_energy * energy,
                           score(correlation, spread)}
        .merit(method);
  }
};

}  // namespace cudafft
