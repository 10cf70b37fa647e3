// What the 8x8 samples around each block's centre show, before any transform.
#pragma once

#include "cuda/filters/denoise/block_map.hpp"
#include "cuda/filters/denoise/data_range.hpp"
#include "cuda/filters/denoise/ramp.hpp"
#include "cuda/filters/denoise/tile/tile_lanes.hpp"

namespace cudafft {

// From 0 to 1. Text and graphics have runs of equal samples. So has noise of a level or two, but not together
// with a large `span` between the least and the greatest sample, which is in levels.
CUDAFFT_HD float drawn(float equal_neighbours, float span) {
  return span == 0 ? 1 : ramp(equal_neighbours, 0.35F, 0.5F) * ramp(span, 8, 16);
}

struct alignas(8) Cell {
  uint32_t checksum;
  uint8_t brightness;  // in levels; for luma alone
  uint8_t drawn;       // in 255ths
  bool repeated;       // every sample is as in the previous frame
};

struct CellKernel {
  static constexpr int kMaxThreads = 256;
  static constexpr int kMinBlocks = 2;  // more would spill the patch from registers

  Plane picture;
  const DataRange* range;
  bool follows;  // `cells` are the previous frame's
  BlockMap<Cell> cells;
  Plane means;  // one sample for each cell

  int blocks() const { return divide_up(padded_columns() * cells.rows, kMaxThreads); }

  template <class Block>
  CUDAFFT_HD void operator()(Block block) const {
    block.each_unsynced(kMaxThreads / Block::kLanes, [&](int item) {
      const int index = block.index * kMaxThreads + item * Block::kLanes;
      const int column = index % padded_columns();
      const int row = index / padded_columns();
      if (column < cells.columns && row < cells.rows) describe<typename Block::Floats>(column, row);
    });
  }

 private:
  static constexpr int kSide = kBlockHop;

  CUDAFFT_HD int padded_columns() const { return round_up(cells.columns, HostBlock::kLanes); }

  // One cell in each lane.
  template <class T>
  CUDAFFT_HD void describe(int column, int row) const {
    using Words = Ints<T, uint32_t>;
    float patch[kSide][kSide * kLanesOf<T>];
    picture.load(column * kSide - kSide / 2, row * kSide - kSide / 2, patch);
    T sum{};
    T least = T{} + 1e9F;
    T most = T{} - 1e9F;
    T equal{};
    Words checksum{};
    T above[kSide] = {};
    CUDAFFT_UNROLL
    for (int y = 0; y < kSide; ++y) {
      T samples[kSide];
      to_lanes<kSide>(patch[y], samples);
      CUDAFFT_UNROLL
      for (int x = 0; x < kSide; ++x) {
        const T value = samples[x];
        sum += value;
        least = min(least, value);
        most = max(most, value);
        equal += value == samples[(x + 1) % kSide] ? 1.F : 0.F;
        if (y > 0) equal += value == above[x] ? 1.F : 0.F;
        above[x] = value;
        checksum = mix(checksum, bits_as<Words>(value));
      }
    }
    const DataRange levels = *range;
    const T span = (most - least) * reciprocal(levels.level);
    for (int lane = 0; lane < min(kLanesOf<T>, cells.columns - column); ++lane) {
      const float mean = lane_of(sum, lane) * (1.F / (kSide * kSide));
      const float share =
          drawn(lane_of(equal, lane) * (1.F / (kSide * (2 * kSide - 1))), lane_of(span, lane));
      Cell& cell = cells.at(column + lane, row);
      cell = {lane_of(checksum, lane), static_cast<uint8_t>(round_to_byte(levels.to_levels(mean))),
              static_cast<uint8_t>(round_to_byte(255 * share)),
              follows && cell.checksum == lane_of(checksum, lane)};
      means.floats(row)[column + lane] = mean;
    }
  }

  // A multiplicative hash. Whole numbers as floats have no low bits, so high ones are folded down.
  template <class Words>
  static CUDAFFT_HD Words mix(Words hash, Words word) {
    const Words joined = hash ^ word;
    return (joined ^ joined >> 15) * 0x9e3779b1U;
  }
};

}  // namespace cudafft
