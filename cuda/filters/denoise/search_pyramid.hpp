// The copies of a frame that the motion search compares.
#pragma once

#include "cuda/filters/denoise/data_range.hpp"

namespace cudafft {

// Eight-bit luma with a mirrored margin, so that the search needs no bounds. Rows start on 16 bytes.
struct SearchImage {
  uint8_t* origin = nullptr;
  int pitch = 0;

  CUDAFFT_HD uint8_t* at(int x, int y) const { return origin + static_cast<ptrdiff_t>(y) * pitch + x; }
  CUDAFFT_HD SearchImage from(int x, int y) const { return {at(x, y), pitch}; }
};

struct SearchPyramid {
  static constexpr int kMargin = 96;
  static constexpr int kReduction = 4;

  SearchImage full;
  SearchImage reduced;
};

// Fills a pyramid, margins included.
struct PyramidKernel {
  static constexpr int kMaxThreads = 256;
  static constexpr int kMinBlocks = 4;
  static constexpr int kRun = 8;

  Plane luma;
  const DataRange* range;
  SearchPyramid pyramid;
  int runs_across;
  int runs;  // each is kRun x kReduction pixels

  template <class Block>
  CUDAFFT_HD void operator()(Block block) const {
    using T = typename Block::Floats;
    constexpr int kSide = SearchPyramid::kReduction;
    constexpr int kLanes = Block::kLanes;
    block.each_unsynced(min(kMaxThreads, runs - block.index * kMaxThreads), [&](int item) {
      const int run = block.index * kMaxThreads + item;
      const int x = run % runs_across * kRun - SearchPyramid::kMargin;
      const int y = run / runs_across * kSide - SearchPyramid::kMargin;
      float samples[kSide][kRun];
      luma.load(x, y, samples);
      const DataRange levels = *range;
      Ints<T> sums[kRun / kLanes] = {};
      CUDAFFT_UNROLL
      for (int row = 0; row < kSide; ++row) {
        Bytes bytes;
        CUDAFFT_UNROLL
        for (int i = 0; i < kRun; i += kLanes) {
          const Ints<T> codes = quantize(levels.to_levels(lanes_at<T>(&samples[row][i])), UINT8_MAX);
          store_lanes<uint8_t>(&bytes.values[i], 1, kLanes, codes);
          sums[i / kLanes] += codes;
        }
        *reinterpret_cast<Bytes*>(pyramid.full.at(x, y + row)) = bytes;
      }
      const auto sum = [&](int i) { return lane_of(sums[i / kLanes], i % kLanes); };
      CUDAFFT_UNROLL
      for (int i = 0; i < kRun; i += kSide)
        *pyramid.reduced.at((x + i) / kSide, y / kSide) =
            (sum(i) + sum(i + 1) + sum(i + 2) + sum(i + 3) + 8) / 16;
    });
  }

 private:
  struct alignas(kRun) Bytes {
    uint8_t values[kRun];
  };
};

}  // namespace cudafft
