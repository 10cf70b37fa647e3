// Small operations for which the GPU has an instruction of its own. Those below are the contract, and the
// host's versions; intrinsics_gpu.cuh keeps it on the GPU.
#pragma once

#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "cuda/runtime/portable.hpp"

namespace cudafft {

template <class To, class From>
CUDAFFT_HD To bits_as(const From& value) {
  To result;
  memcpy(&result, &value, sizeof result);
  return result;
}

// Adding this to a float below 2^22 rounds it, and leaves the whole number in the low bits.
inline constexpr float kRounder = 0x1.8p23F;
inline constexpr int32_t kRounderBits = 0x4b400000;

}  // namespace cudafft

#ifdef __CUDA_ARCH__
#include "cuda/runtime/intrinsics_gpu.cuh"
#else
namespace cudafft {

// Whether this code is being compiled for the GPU.
inline constexpr bool kOnGpu = false;

// NaN gives `low`.
CUDAFFT_HD float clamp(float value, float low, float high) { return clamp<float>(value, low, high); }
CUDAFFT_HD float saturated(float value) { return clamp(value, 0.F, 1.F); }

// To within 2 ulp; 0 for infinity. `T` is a float or a vector of them.
template <class T>
CUDAFFT_HD T reciprocal(const T& value) {
  return 1 / value;
}

CUDAFFT_HD float inverse_root(float value) { return 1 / std::sqrt(value); }

// To within 1e-6 while |turns| is under a few.
template <class T>
CUDAFFT_HD void sine_and_cosine_of_turns(const T& turns, T& sine, T& cosine) {
  // Branch-free, so that it serves vectors: Taylor series at half the angle, then the angle is doubled.
  const T x = (turns - ((turns + kRounder) - kRounder)) * 3.14159265359F;
  const T s = x * x;
  const T y =
      x +
      x * s * (-1 / 6.F + s * (1 / 120.F + s * (-1 / 5040.F + s * (1 / 362880.F - s * (1 / 39916800.F)))));
  const T z =
      1 + s * (-.5F + s * (1 / 24.F + s * (-1 / 720.F + s * (1 / 40320.F +
                                                             s * (-1 / 3628800.F + s * (1 / 479001600.F))))));
  cosine = z * z - y * y;
  sine = 2 * y * z;
}

template <class T>
CUDAFFT_HD void sine_and_cosine(const T& radians, T& sine, T& cosine) {
  sine_and_cosine_of_turns(radians * 0.159154943092F, sine, cosine);
}

// To the nearest whole number in [0, most], ties to even. NaN gives 0.
CUDAFFT_HD unsigned round_saturated(float value, int most) {
  return bits_as<int32_t>(clamp(value, 0.F, static_cast<float>(most)) + kRounder) - kRounderBits;
}

CUDAFFT_HD unsigned round_to_byte(float value) { return round_saturated(value, UINT8_MAX); }

// The first goes in the low byte.
CUDAFFT_HD int32_t round_to_bytes(float first, float second, float third, float fourth) {
  return round_to_byte(first) | round_to_byte(second) << 8 | round_to_byte(third) << 16 |
         round_to_byte(fourth) << 24;
}

// In these two, `V` is a 32-bit integer or a vector of them.
template <class V>
CUDAFFT_HD V byte_of(V word, int index) {
  return word >> 8 * index & UINT8_MAX;
}

template <class V>
CUDAFFT_HD V rotate_left(V word, int bits) {
  bits &= 31;
  return word << bits | (word >> (-bits & 31) & static_cast<int32_t>((1U << bits) - 1));
}

// Adds byte `index` of four words to `sum`, and their squares to `squares`.
CUDAFFT_HD void add_byte_column(unsigned a, unsigned b, unsigned c, unsigned d, int index, unsigned& sum,
                                unsigned& squares) {
  const unsigned bytes[] = {byte_of(a, index), byte_of(b, index), byte_of(c, index), byte_of(d, index)};
  for (const unsigned byte : bytes) {
    sum += byte;
    squares += byte * byte;
  }
}

// An atomic maximum in device memory that only this block changes. Of a warp's threads with one target, only
// those with the greatest high word need write. Returns a value that the target has reached.
CUDAFFT_HD unsigned long long raise_by_high_word(unsigned long long* target, unsigned long long value) {
  return *target = max(*target, value);
}

// `bits` is not 0.
CUDAFFT_HD int lowest_set_bit(unsigned bits) { return std::countr_zero(bits); }

// `count` steps on from a place in device memory.
CUDAFFT_HD uint8_t* advanced(uint8_t* start, int count, int step) {
  return start + static_cast<ptrdiff_t>(count) * step;
}

// The address is aligned for `T`, but may hold objects of another type.
template <class T>
CUDAFFT_HD T load_as(const uint8_t* address) {
  T value;
  std::memcpy(&value, address, sizeof value);
  return value;
}

template <class T>
CUDAFFT_HD void store_as(uint8_t* address, const T& value) {
  std::memcpy(address, &value, sizeof value);
}

// Loads eight bytes that this frame does not need again: the GPU's cache evicts them first.
template <class T>
CUDAFFT_HD T last_use(const T& value) {
  return value;
}

// Programmatic dependent launch, from compute capability 9.0; elsewhere launches run one after another.
//
// Once every block of a launch has called this, the next launch may start in whatever room is free.
CUDAFFT_HD void trigger_dependent_launch() {}
// Until it has called this, that launch must not touch what the earlier one writes, nor write what it reads.
// Every kernel starts with it, unless it declares kWaitsForPrimaryLaunch and calls it itself: in one block at
// least, for the sake of the launches after it.
CUDAFFT_HD void wait_for_primary_launch() {}

}  // namespace cudafft
#endif
