// Loads and stores for each of a block's lanes. The host moves neighbouring samples together and shuffles
// them.
#pragma once

#include <array>

#include "cuda/pixel/texel_plane.hpp"
#include "cuda/runtime/host_block.hpp"
#include "cuda/warp/lane_math.hpp"
#include "cuda/warp/warp_intrinsics.hpp"

namespace cudafft {

// Places in a staged box, one for each lane. An address in shared memory is a small whole number, so it is
// worked out as a denormal float, whose bits need no conversion.
template <class F>
class SharedAddresses {
 public:
  // The steps are in bytes.
  CUDAFFT_HD SharedAddresses(const uint8_t* box, int per_x, int per_y)
      : box_(box), per_x_(per_x), per_y_(per_y) {}

  // Of whole numbers, not negative.
  CUDAFFT_HD Ints<F> operator()(F x, F y) const {
    return from_denormals(y * to_denormals<float>(per_y_) +
                          (x * to_denormals<float>(per_x_) + to_denormals<float>(shared_address(box_))));
  }

  CUDAFFT_HD const uint8_t* pointer(Ints<F> addresses, int lane) const {
    return shared_pointer(box_, lane_of(addresses, lane));
  }

 private:
  const uint8_t* box_;
  int per_x_;
  int per_y_;
};

// Calls f(load), where load(row) gives the code values in the `columns` of that row.
template <class V, class F>
CUDAFFT_HD void with_row_loader(const Component& from, V columns, F f) {
  const Codec codec = from.codec();
  const V offsets = columns * from.step;
  if constexpr (kLanesOf<V> > 1) {
    const V apart = offsets - V{0, 1, 2, 3, 4, 5, 6, 7} - offsets[0];
    using Bits = std::array<uint64_t, sizeof(V) / sizeof(uint64_t)>;
    if (codec.bytes == 1 && bits_as<Bits>(apart) == Bits{}) {
      return f([&, first = from.data + offsets[0]](int row) {
        const uint8_t* bytes = advanced(first, row, from.pitch);
        return from_lanes<V>([&](int lane) { return static_cast<int32_t>(bytes[lane]); });
      });
    }
  }
  codec.with_integer([&]<class Sample>(Sample) {
    f([&](int row) {
      return from_lanes<V>([&](int lane) {
        return static_cast<int32_t>(
            codec.load<Sample>(advanced(from.data + lane_of(offsets, lane), row, from.pitch)));
      });
    });
  });
}

// Lane l of values[i] goes to to[l * pitch + i].
template <int Count>
CUDAFFT_HD void store_transposed(float* to, int /*pitch*/, const float (&values)[Count]) {
  CUDAFFT_UNROLL
  for (int i = 0; i < Count; ++i) to[i] = values[i];
}

// The four words from `offset` bytes beyond `first`, which is aligned for so many of them.
template <int Alignment>
CUDAFFT_HD void load_quads(const SharedAddresses<float>& box, int32_t first, int offset,
                           int32_t (&words)[4]) {
  CUDAFFT_UNROLL
  for (int i = 0; i < 4; i += Alignment) {
    const auto together = load_as<Words<Alignment>>(box.pointer(first, 0) + offset + 4 * i);
    CUDAFFT_UNROLL
    for (int j = 0; j < Alignment; ++j) words[i + j] = static_cast<int32_t>(together.word[j]);
  }
}

// The host may read so many bytes beyond a run.
inline constexpr int kRunOverread = 16;

// The same for the bits of any 16-bit or 32-bit samples.
template <class Sample, int Count>
CUDAFFT_HD void load_runs(const SharedAddresses<float>& box, int32_t first, int offset,
                          int32_t (&samples)[Count]) {
  using Bits = std::conditional_t<sizeof(Sample) == 2, uint16_t, int32_t>;
  CUDAFFT_UNROLL
  for (int j = 0; j < Count; ++j)
    samples[j] = load_as<Bits>(box.pointer(first, 0) + offset + j * sizeof(Bits));
}

// The first `count` lanes, `step` bytes apart.
CUDAFFT_HD void store_rounded_bytes(uint8_t* first, int /*step*/, int /*count*/, float value) {
  *first = static_cast<uint8_t>(round_to_byte(value));
}

#ifndef __CUDACC__
inline void store_rounded_bytes(uint8_t* first, int step, int count, HostBlock::Floats values) {
  store_lanes<uint8_t>(first, step, count, quantize(values, UINT8_MAX));
}

using HostAddresses = SharedAddresses<HostBlock::Floats>;

template <class F, int Count>
  requires(kLanesOf<F> == 8 && Count % 4 == 0)
void store_transposed(float* to, int pitch, const F (&values)[Count]) {
  CUDAFFT_UNROLL
  for (int i = 0; i < Count; i += 4) {
    F lanes[4];
    transpose_halves(values + i, lanes);
    CUDAFFT_UNROLL
    for (int lane = 0; lane < 8; ++lane)
      memcpy(to + lane * pitch + i, reinterpret_cast<const float*>(lanes + lane % 4) + lane / 4 * 4,
             4 * sizeof(float));
  }
}

template <int Alignment>
void load_quads(const HostAddresses& box, Ints<void> first, int offset, Ints<void>* words) {
  using Quad = int32_t __attribute__((vector_size(16)));
  const auto quad = [&](int lane) { return load_as<Quad>(box.pointer(first, lane) + offset); };
  Ints<void> quads[4];
  CUDAFFT_UNROLL
  for (int i = 0; i < 4; ++i)
    quads[i] = __builtin_shufflevector(quad(i), quad(i + 4), 0, 1, 2, 3, 4, 5, 6, 7);
  transpose_halves(quads, words);
}

template <class Sample, int Count>
void load_runs(const HostAddresses& box, Ints<void> first, int offset, Ints<void> (&samples)[Count]) {
  if constexpr (sizeof(Sample) == 2) {
    Ints<void> pairs[4];
    load_quads<1>(box, first, offset, pairs);
    CUDAFFT_UNROLL
    for (int j = 0; j < Count; ++j) samples[j] = pairs[j / 2] >> j % 2 * 16 & UINT16_MAX;
  } else {
    // More than four are the first four and the last four.
    load_quads<1>(box, first, offset, samples);
    if constexpr (Count > 4) load_quads<1>(box, first, offset + 4 * (Count - 4), samples + Count - 4);
  }
}
#endif

}  // namespace cudafft
