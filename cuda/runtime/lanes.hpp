// Access to a block's `Floats`: one float on the GPU, a vector on the host.
#pragma once

#include "cuda/runtime/intrinsics.hpp"

namespace cudafft {

// `T` is a block's `Floats`, or as many 32-bit integers.
template <class T>
inline constexpr int kLanesOf = sizeof(T) / sizeof(float);  // NOLINT(bugprone-sizeof-expression)

template <class F, class Integer>
struct IntsFor {
  // NOLINTNEXTLINE(modernize-use-using): GCC drops the attribute from an alias
  typedef Integer Type __attribute__((vector_size(32)));
};

template <class Integer>
struct IntsFor<float, Integer> {
  using Type = Integer;
};

// A 32-bit integer for each float of `F`.
template <class F, class Integer = int32_t>
using Ints = typename IntsFor<F, Integer>::Type;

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

// make(lane) in each lane.
template <class V, class Make>
CUDAFFT_HD V from_lanes(Make make) {
  if constexpr (kLanesOf<V> == 1) {
    return make(0);
  } else {
    return V{make(0), make(1), make(2), make(3), make(4), make(5), make(6), make(7)};
  }
}

// Each lane of a vector between two numbers. NaN gives `low`.
template <class F>
  requires(sizeof(F) > sizeof(double))
CUDAFFT_HD F clamp(F value, float low, float high) {
  return clamp(value, F{} + low, F{} + high);
}

// `first` is aligned for `F`.
template <class F>
CUDAFFT_HD F load_floats(const float* first) {
  return *reinterpret_cast<const F*>(first);
}

// Stores the low bits of the first `count` lanes, at least one, `step` bytes apart.
template <class Sample>
CUDAFFT_HD void store_lanes(uint8_t* first, int /*step*/, int /*count*/, int32_t value) {
  *reinterpret_cast<Sample*>(first) = value;
}

#ifndef __CUDACC__
template <class Sample>
void store_lanes(uint8_t* first, int step, int count, Ints<void> values) {
  constexpr int kLanes = kLanesOf<Ints<void>>;
  const bool is_one_run = count >= kLanes && step == sizeof(Sample);
  if (is_one_run && sizeof(Sample) == 1) {
    // GCC 12 converts to bytes one lane at a time, but shuffles them at once.
    using Bytes = uint8_t __attribute__((vector_size(32)));
    const auto bytes = bits_as<Bytes>(values);
    store_as(first, __builtin_shufflevector(bytes, bytes, 0, 4, 8, 12, 16, 20, 24, 28));
  } else if (is_one_run) {
    // NOLINTNEXTLINE(modernize-use-using): GCC drops the attribute from an alias
    typedef Sample Samples __attribute__((vector_size(kLanes * sizeof(Sample))));
    const Samples narrow = __builtin_convertvector(values, Samples);
    memcpy(first, &narrow, sizeof narrow);
  } else {
    const int lanes = min(count, kLanes);
    CUDAFFT_ROLLED
    for (int lane = 0; lane < lanes; ++lane) *reinterpret_cast<Sample*>(first + lane * step) = values[lane];
  }
}

// Transposes the 4x4 words in each half of four vectors. `to` may be `from`.
template <class V>
void transpose_halves(const V* from, V* to) {
  static_assert(kLanesOf<V> == 8);
  const V a = __builtin_shufflevector(from[0], from[1], 0, 8, 1, 9, 4, 12, 5, 13);
  const V b = __builtin_shufflevector(from[0], from[1], 2, 10, 3, 11, 6, 14, 7, 15);
  const V c = __builtin_shufflevector(from[2], from[3], 0, 8, 1, 9, 4, 12, 5, 13);
  const V d = __builtin_shufflevector(from[2], from[3], 2, 10, 3, 11, 6, 14, 7, 15);
  to[0] = __builtin_shufflevector(a, c, 0, 1, 8, 9, 4, 5, 12, 13);
  to[1] = __builtin_shufflevector(a, c, 2, 3, 10, 11, 6, 7, 14, 15);
  to[2] = __builtin_shufflevector(b, d, 0, 1, 8, 9, 4, 5, 12, 13);
  to[3] = __builtin_shufflevector(b, d, 2, 3, 10, 11, 6, 7, 14, 15);
}
#endif

template <class F>
CUDAFFT_HD F to_floats(Ints<F> values) {
  if constexpr (kLanesOf<F> == 1) {
    return static_cast<float>(values);
  } else {
    return __builtin_convertvector(values, F);
  }
}

// The bits of an integer below 2^23, read as a float, are that integer times 2^-149: a denormal. The GPU
// multiplies denormals at full speed, so this spares it a conversion. The host is slow on them, and converts.
// Flush-to-zero would turn them all into 0; the build refuses it.
inline constexpr double kDenormalUnit = kOnGpu ? 0x1p-149 : 1;

// A small whole number times kDenormalUnit.
template <class F>
CUDAFFT_HD F to_denormals(Ints<F> values) {
  if constexpr (kOnGpu) {
    return bits_as<F>(values);
  } else {
    return to_floats<F>(values);
  }
}

template <class F>
CUDAFFT_HD Ints<F> from_denormals(F values) {
  if constexpr (kOnGpu) {
    return bits_as<Ints<F>>(values);
  } else if constexpr (kLanesOf<F> == 1) {
    return static_cast<int32_t>(values);
  } else {
    return __builtin_convertvector(values, Ints<F>);
  }
}

}  // namespace cudafft
