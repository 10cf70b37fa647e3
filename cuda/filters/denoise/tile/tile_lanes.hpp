// Moves samples between a run along a row and the lanes of a block's `Floats`, one tile to a lane.
#pragma once

#include "cuda/pixel/codec.hpp"
#include "cuda/runtime/host_block.hpp"

namespace cudafft {

// One sample in each lane, from any place in a run.
template <class T>
CUDAFFT_HD T lanes_at(const float* first) {
  return load_as<T>(reinterpret_cast<const uint8_t*>(first));
}

// The GPU has one lane. The host's versions, below, state the contract.
#ifdef __CUDACC__

template <int Hop, int N>
CUDAFFT_HD void to_lanes(const float* run, float (&samples)[N]) {
  CUDAFFT_UNROLL
  for (int n = 0; n < N; ++n) samples[n] = run[n];
}

template <int N>
CUDAFFT_HD void to_run(float (&samples)[N], float* run) {
  CUDAFFT_UNROLL
  for (int n = 0; n < N; ++n) run[n] = samples[n];
}

CUDAFFT_HD float next_lanes(float /*own*/, float next) { return next; }

// Named only in the host's branches.
template <int Step>
CUDAFFT_HD void load_vector(const Codec& /*codec*/, const uint8_t* /*from*/, float* /*to*/) {}
CUDAFFT_HD void copy_vector(const float* /*from*/, float* /*to*/) {}
CUDAFFT_HD void prefetch_line(const uint8_t* /*address*/) {}

#else

using FourFloats = float __attribute__((vector_size(16), aligned(4), may_alias));
using EightFloats = float __attribute__((vector_size(32), aligned(4), may_alias));

// Lane i of samples[n] becomes run[i * Hop + n]. N is a multiple of 4.
template <int Hop, class T, int N>
void to_lanes(const float* run, T (&samples)[N]) {
  CUDAFFT_UNROLL
  for (int n = 0; n < N; ++n) {
    const float* from = run + n % 4 * Hop + n / 4 * 4;
    samples[n] =
        __builtin_shufflevector(*reinterpret_cast<const FourFloats*>(from),
                                *reinterpret_cast<const FourFloats*>(from + 4 * Hop), 0, 1, 2, 3, 4, 5, 6, 7);
    if (n % 4 == 3) transpose_halves(&samples[n - 3], &samples[n - 3]);
  }
}

// The reverse of `to_lanes` with a hop of N. It overwrites `samples`.
template <class T, int N>
void to_run(T (&samples)[N], float* run) {
  CUDAFFT_UNROLL
  for (int n = 0; n < N; ++n) {
    if (n % 4 == 0) transpose_halves(&samples[n], &samples[n]);
    float* to = run + n % 4 * N + n / 4 * 4;
    *reinterpret_cast<FourFloats*>(to) = __builtin_shufflevector(samples[n], samples[n], 0, 1, 2, 3);
    *reinterpret_cast<FourFloats*>(to + 4 * N) = __builtin_shufflevector(samples[n], samples[n], 4, 5, 6, 7);
  }
}

inline void prefetch_line(const uint8_t* address) { __builtin_prefetch(address); }

inline void copy_vector(const float* from, float* to) {
  *reinterpret_cast<EightFloats*>(to) = *reinterpret_cast<const EightFloats*>(from);
}

// Eight samples that lie `Step` bytes apart: integers at a step of 1 or 2, or floats.
template <int Step>
void load_vector(const Codec& codec, const uint8_t* from, float* to) {
  using Floats = HostBlock::Floats;
  if constexpr (Step == sizeof(float)) {
    copy_vector(reinterpret_cast<const float*>(from), to);
  } else {
    const auto codes =
        from_lanes<Ints<Floats>>([&](int lane) { return load_as<int32_t>(from + lane * Step / 4 * 4); }) >>
        from_lanes<Ints<Floats>>([](int lane) { return lane * Step % 4 * 8; });
    *reinterpret_cast<EightFloats*>(to) =
        to_floats<Floats>(codes >> codec.shift & static_cast<int32_t>(codec.mask()));
  }
}

// Each lane's right-hand neighbour; the last one's is in `next`.
template <class T>
T next_lanes(const T& own, const T& next) {
  return __builtin_shufflevector(own, next, 1, 2, 3, 4, 5, 6, 7, 8);
}

#endif

}  // namespace cudafft
