// The mean and the spread of every window of a component, from exact integer sums.
#pragma once

#include <type_traits>

#include "cuda/image/component.hpp"
#include "cuda/runtime/device.hpp"

namespace cudafft {

using Sum = unsigned long long;
using Product = __int128;

// count * sum(a b) - sum(a) sum(b): count squared times the covariance of a and b.
CUDAFFT_HD Product comoment(Sum count, Sum of_a, Sum of_b, Sum of_products) {
  return Product{count} * of_products - Product{of_a} * of_b;
}

// One value for each position of a window's top-left sample.
struct WindowMaps {
  float* spread = nullptr;  // the sum of squared distances from the mean
  float* mean = nullptr;    // optional
  int pitch = 0;
};

// A block slides sums down the columns under its tile, then takes differences of their prefix sums. With one
// word, which serves 8 bits and under 2^20 samples, a sum and a sum of squares share it.
template <int Words>
struct WindowSumsKernel {
  static constexpr int kMaxThreads = 1024;
  static constexpr int kMinBlocks = 1;
  static constexpr int kSumBits = 28;
  using ColumnSum = std::conditional_t<Words == 1, unsigned, Sum>;

  Component source;
  WindowMaps maps;
  int width, height;  // of the window
  int tile_columns, tile_rows, tiles_across;
  // The slots that one window covers. Where that is under `width`, the columns that all of the tile's windows
  // cover share the slots from `tile_columns` to `reach`.
  int reach;

  CUDAFFT_HD int span() const { return tile_columns + reach; }

  template <class Block>
  CUDAFFT_HD void operator()(Block block) const {
    const int left = block.index % tiles_across * tile_columns;
    const int top = block.index / tiles_across * tile_rows;
    const int rows = lesser(tile_rows, source.height - height + 1 - top);
    const int plane = rows * span();
    Sum* slots = block.template shared<Sum>();
    block.each(span(), [&](int slot) {
      // Slot 0 is the prefix before the first column; it drops out of every difference.
      const int column = left + greater(slot - 1, 0) + (slot > reach ? width - reach : 0);
      slide<false>(lesser(column, source.width - 1), top, rows, slots + slot, plane);
      if (reach == width || slot <= tile_columns || slot > reach) return;
      const int shared_slots = reach - tile_columns;
      for (int other = column + shared_slots; other < left + width; other += shared_slots) {
        slide<true>(other, top, rows, slots + slot, plane);
      }
    });
    block.scan(slots, Words * plane);
    block.each_unsynced(lesser(tile_columns, source.width - width + 1 - left), [&](int x) {
      const Sum* slot = slots + x;
      int at = top * maps.pitch + left + x;
      for (int row = 0; row < rows; ++row, slot += span(), at += maps.pitch) store(slot, plane, at);
    });
  }

 private:
  CUDAFFT_HD unsigned sample(const uint8_t* at) const {
    if constexpr (Words == 1) return *at;
    return source.is_wide() ? *reinterpret_cast<const uint16_t*>(at) >> source.shift : *at;
  }

  template <bool Adding>
  CUDAFFT_HD void slide(int column, int top, int rows, Sum* slot, int plane) const {
    const uint8_t* leaving = source.address(column, top);
    const uint8_t* entering = leaving;
    unsigned sum = 0;
    ColumnSum squares = 0;
    const auto enter = [&](ColumnSum value) {
      sum += value;
      squares += value * value;
    };
    const auto finish_row = [&](unsigned in, ColumnSum out) {
      enter(in);
      *slot = (Adding ? *slot : 0) + sum + (Words == 1 ? Sum{squares} << kSumBits : 0);
      if constexpr (Words == 2) slot[plane] = (Adding ? slot[plane] : 0) + squares;
      slot += span();
      sum -= out;
      squares -= out * out;
    };
    // Samples are fetched in batches, so that the GPU waits for memory once a batch.
    constexpr int kBatch = Adding ? 1 : 16;
    unsigned batch[2 * kBatch];
    int row = 1;
    for (; row + kBatch <= height; row += kBatch) {
      CUDAFFT_UNROLL
      for (int i = 0; i < kBatch; ++i, entering += source.pitch) batch[i] = sample(entering);
      CUDAFFT_UNROLL
      for (int i = 0; i < kBatch; ++i) enter(batch[i]);
    }
    CUDAFFT_UNROLL
    for (int i = 0; i < kBatch - 1; ++i)
      batch[i] = row + i < height ? sample(entering + i * source.pitch) : 0;
    CUDAFFT_UNROLL
    for (int i = 0; i < kBatch - 1; ++i) enter(batch[i]);
    entering += (height - row) * source.pitch;
    constexpr int kRows = divide_up(kBatch, 2);
    for (row = 0; row < rows; row += kRows) {
      CUDAFFT_UNROLL
      for (int i = 0; i < kRows; ++i, entering += source.pitch, leaving += source.pitch) {
        batch[2 * i] = row + i < rows ? sample(entering) : 0;
        batch[2 * i + 1] = row + i < rows ? sample(leaving) : 0;
      }
      CUDAFFT_UNROLL
      for (int i = 0; i < kRows; ++i) {
        if (row + i < rows) finish_row(batch[2 * i], batch[2 * i + 1]);
      }
    }
  }

  CUDAFFT_HD void store(const Sum* slot, int plane, int at) const {
    const unsigned count = width * height;
    const float per_count = 1.F / count;
    const Sum word = slot[reach] - slot[0];
    if constexpr (Words == 1) {
      const unsigned sum = word & ((1U << kSumBits) - 1);
      maps.spread[at] = static_cast<long long>((word >> kSumBits) * count - Sum{sum} * sum) * per_count;
      if (maps.mean != nullptr) maps.mean[at] = static_cast<int>(sum) * per_count;
    } else {
      const Product spread = comoment(count, word, word, slot[plane + reach] - slot[plane]);
      const auto high = static_cast<long long>(spread >> 32);
      maps.spread[at] = (high * 0x1p32F + static_cast<unsigned>(spread)) * per_count;
      if (maps.mean != nullptr) maps.mean[at] = static_cast<long long>(word) * per_count;
    }
  }
};

// Fills the maps for all windows of `width` by `height` that lie inside `source`.
void sum_windows(Device& device, const Component& source, int width, int height, const WindowMaps& maps);

}  // namespace cudafft
