#pragma once

#include <cmath>

#include "cuda/runtime/portable.hpp"

namespace cudafft {

// T is float, or a block's `Floats`: several complex numbers side by side.
template <class T>
struct alignas(2 * sizeof(T)) ComplexOf {
  T re;
  T im;
};

using Complex = ComplexOf<float>;

template <class T>
CUDAFFT_HD ComplexOf<T> operator+(const ComplexOf<T>& a, const ComplexOf<T>& b) {
  return {a.re + b.re, a.im + b.im};
}

template <class T>
CUDAFFT_HD ComplexOf<T> operator-(const ComplexOf<T>& a, const ComplexOf<T>& b) {
  return {a.re - b.re, a.im - b.im};
}

template <class T>
CUDAFFT_HD ComplexOf<T> operator*(const ComplexOf<T>& a, float k) {
  return {a.re * k, a.im * k};
}

template <class T, class U>
CUDAFFT_HD ComplexOf<T> operator*(const ComplexOf<T>& a, const ComplexOf<U>& b) {
  return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

template <class T>
CUDAFFT_HD ComplexOf<T> conjugate(const ComplexOf<T>& a) {
  return {a.re, -a.im};
}

template <class T>
CUDAFFT_HD ComplexOf<T> times_i(const ComplexOf<T>& a) {
  return {-a.im, a.re};
}

template <class T>
CUDAFFT_HD T squared_magnitude(const ComplexOf<T>& a) {
  return a.re * a.re + a.im * a.im;
}

// exp(2 pi i turns), to within 1e-6 while |turns| is under a few.
template <class T>
CUDAFFT_HD ComplexOf<T> phasor(const T& turns) {
#ifdef __CUDA_ARCH__
  Complex w;
  __sincosf(6.28318530718F * turns, &w.im, &w.re);
  return w;
#else
  // Branch-free, so that it serves vectors: Taylor series at half the angle, then one squaring.
  constexpr float kRounder = 12582912.F;
  const T x = (turns - ((turns + kRounder) - kRounder)) * 3.14159265359F;
  const T s = x * x;
  const T sine =
      x +
      x * s * (-1 / 6.F + s * (1 / 120.F + s * (-1 / 5040.F + s * (1 / 362880.F - s * (1 / 39916800.F)))));
  const T cosine =
      1 + s * (-.5F + s * (1 / 24.F + s * (-1 / 720.F + s * (1 / 40320.F +
                                                             s * (-1 / 3628800.F + s * (1 / 479001600.F))))));
  return {cosine * cosine - sine * sine, 2 * sine * cosine};
#endif
}

// exp(i radians). On the GPU this spares the multiplication by 2 pi.
template <class T>
CUDAFFT_HD ComplexOf<T> phasor_of_angle(const T& radians) {
#ifdef __CUDA_ARCH__
  Complex w;
  __sincosf(radians, &w.im, &w.re);
  return w;
#else
  return phasor(radians * 0.159154943092F);
#endif
}

}  // namespace cudafft
