// Discrete Fourier transforms of a few values held in registers.
#pragma once

#include <numbers>

#include "cuda/fft/complex.hpp"

namespace cudafft {

enum class Direction { forward, inverse };

// exp(-2 pi i k / N) for the forward direction, as compile-time constants.
template <int N, Direction D>
struct RootsOfUnity {
  float re[N]{};
  float im[N]{};

  constexpr RootsOfUnity() {
    for (int k = 0; k < N; ++k) {
      const double angle = (D == Direction::forward ? -2 : 2) * std::numbers::pi * k / N;
      double cosine = 0;
      double sine = 0;
      double term = 1;
      for (int power = 0; power < 50; power += 2) {
        cosine += term;
        sine += term * angle / (power + 1);
        term *= -angle * angle / ((power + 1) * (power + 2));
      }
      re[k] = static_cast<float>(cosine);
      im[k] = static_cast<float>(sine);
    }
  }
};

template <Direction D, int R, class T>
CUDAFFT_HD void dft(ComplexOf<T> (&v)[R]);

// An odd prime: bins k and R - k share the sums and differences of samples j and R - j.
template <Direction D, int R, class T>
CUDAFFT_HD void prime_dft(ComplexOf<T> (&v)[R]) {
  constexpr RootsOfUnity<R, D> roots;
  constexpr int kHalf = R / 2;
  const ComplexOf<T> first = v[0];
  ComplexOf<T> sums[kHalf];
  ComplexOf<T> differences[kHalf];
  CUDAFFT_UNROLL
  for (int j = 0; j < kHalf; ++j) {
    sums[j] = v[j + 1] + v[R - 1 - j];
    differences[j] = v[j + 1] - v[R - 1 - j];
    v[0] = v[0] + sums[j];
  }
  CUDAFFT_UNROLL
  for (int k = 1; k <= kHalf; ++k) {
    ComplexOf<T> even = first + sums[0] * roots.re[k];
    ComplexOf<T> odd = differences[0] * roots.im[k];
    CUDAFFT_UNROLL
    for (int j = 1; j < kHalf; ++j) {
      even = even + sums[j] * roots.re[(j + 1) * k % R];
      odd = odd + differences[j] * roots.im[(j + 1) * k % R];
    }
    v[k] = even + times_i(odd);
    v[R - k] = even - times_i(odd);
  }
}

// A transforms of length B after B of length A. Coprime factors need no twiddles (Good and Thomas).
template <Direction D, int A, int B, class T>
CUDAFFT_HD void composite_dft(ComplexOf<T> (&v)[A * B]) {
  constexpr int R = A * B;
  constexpr RootsOfUnity<R, D> roots;
  constexpr bool kCoprime = A % B != 0 && B % A != 0;
  ComplexOf<T> grid[A][B];
  CUDAFFT_UNROLL
  for (int b = 0; b < B; ++b) {
    ComplexOf<T> column[A];
    CUDAFFT_UNROLL
    for (int a = 0; a < A; ++a) column[a] = v[kCoprime ? (a * B + b * A) % R : a * B + b];
    dft<D>(column);
    CUDAFFT_UNROLL
    for (int a = 0; a < A; ++a) {
      if (kCoprime || a * b == 0) {
        grid[a][b] = column[a];
      } else if (4 * a * b == R) {
        grid[a][b] = D == Direction::inverse ? times_i(column[a]) : ComplexOf<T>{column[a].im, -column[a].re};
      } else {
        grid[a][b] = column[a] * Complex{roots.re[a * b], roots.im[a * b]};
      }
    }
  }
  CUDAFFT_UNROLL
  for (int a = 0; a < A; ++a) dft<D>(grid[a]);
  CUDAFFT_UNROLL
  for (int k = 0; k < R; ++k) v[k] = grid[k % A][kCoprime ? k % B : k / A];
}

// In place, in natural order, unnormalised. R is made of 2, 3, 5 and 7.
template <Direction D, int R, class T>
CUDAFFT_HD void dft(ComplexOf<T> (&v)[R]) {
  if constexpr (R == 2) {
    const ComplexOf<T> first = v[0];
    v[0] = first + v[1];
    v[1] = first - v[1];
  } else if constexpr (R == 3 || R == 5 || R == 7) {
    prime_dft<D>(v);
  } else if constexpr (R > 1) {
    constexpr int A = R % 4 == 0 && R > 4 ? 4 : R % 2 == 0 ? 2 : R % 3 == 0 ? 3 : R % 5 == 0 ? 5 : 7;
    composite_dft<D, A, R / A>(v);
  }
}

}  // namespace cudafft
