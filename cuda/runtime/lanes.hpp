// Access to a block's `Floats`: one float on the GPU, a vector on the host.
#pragma once

#include "cuda/runtime/portable.hpp"

namespace cudafft {

// `T` is a block's `Floats`, or as many 32-bit integers.
template <class T>
inline constexpr int kLanesOf = sizeof(T) / sizeof(float);  // NOLINT(bugprone-sizeof-expression)

template <class T>
CUDAFFT_HD auto lane_of(const T& values, [[maybe_unused]] int lane) {
  if constexpr (kLanesOf<T> == 1) {
    return values;
  } else {
    return values[lane];
  }
}

template <class Floats>
CUDAFFT_HD void set_lane(Floats& values, [[maybe_unused]] int lane, float value) {
  if constexpr (kLanesOf<Floats> == 1) {
    values = value;
  } else {
    values[lane] = value;
  }
}

// To within 2 ulp; 0 for infinity.
template <class T>
CUDAFFT_HD T reciprocal(const T& value) {
#ifdef __CUDA_ARCH__
  float result;
  asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(result) : "f"(value));
  return result;
#else
  return 1 / value;
#endif
}

}  // namespace cudafft
