// Moves chroma along its rows by a fraction of a sample, in place. A half turn is a copy followed by this,
// where the chroma is sited at the left of its pixels: several times as fast as a warp.
#pragma once

#include "cuda/pixel/frame.hpp"
#include "cuda/resample/taper.hpp"
#include "cuda/runtime/device.hpp"
#include "cuda/warp/lane_access.hpp"

namespace cudafft {

struct RowFilter {
  static constexpr int kMostTaps = 192;

  // Sample x becomes the sum of weights[k] times sample x + first + k.
  int first = 0;
  int taps = 0;
  float weights[kMostTaps] = {};
  Edge edge = Edge::mirror;
};

// A block for each row of each of the two components.
struct ChromaShiftKernel {
  static constexpr int kMaxThreads = 256;
  static constexpr int kMinBlocks = 4;
  // An item keeps so many independent sums going.
  static constexpr int kSums = 4;

  Component chroma[2];
  RowFilter filter;

  CUDAFFT_HD int staged_samples() const {
    return round_up(chroma[0].width, kSums * HostBlock::kLanes) + round_up(filter.taps, HostBlock::kLanes);
  }

  template <class Block>
  CUDAFFT_HD void operator()(Block block) const {
    using F = typename Block::Floats;
    constexpr int kLanes = kLanesOf<F>;
    const Component& plane = chroma[block.index % 2];
    const int row = block.index / 2;
    const Codec codec = plane.codec();
    block.each(staged_samples() / kLanes, [&](int item) {
      const int first = item * kLanes + filter.first;
      const bool is_inside = first >= 0 && first + kLanes <= plane.width;
      const auto columns =
          is_inside
              ? first + from_lanes<Ints<F>>([](int lane) { return lane; })
              : from_lanes<Ints<F>>([&](int lane) { return fold(first + lane, plane.width, filter.edge); });
      with_row_loader(plane, columns,
                      [&](auto load) { block.template shared<F>()[item] = to_floats<F>(load(row)); });
    });
    const int stride = divide_up(plane.width, kSums * kLanes) * kLanes;
    block.each_unsynced(stride / kLanes, [&](int item) {
      const float* staged = block.template shared<float>() + item * kLanes;
      F sums[kSums] = {};
      for (int k = 0; k < filter.taps; ++k) {
        CUDAFFT_UNROLL
        for (int i = 0; i < kSums; ++i)
          sums[i] +=
              filter.weights[k] * load_as<F>(reinterpret_cast<const uint8_t*>(staged + i * stride + k));
      }
      codec.with_integer([&]<class Sample>(Sample) {
        CUDAFFT_UNROLL
        for (int i = 0; i < kSums; ++i) {
          const int column = item * kLanes + i * stride;
          if (column >= plane.width) break;
          store_lanes<Sample>(plane.address(column, row), plane.step, plane.width - column,
                              codec.place<Sample>(quantize(sums[i], codec.max_value)));
        }
      });
    });
  }
};

// Reads a row `shift` samples on, through the taper. Its rolloff is at least kLeastDirectRolloff.
RowFilter shifting_filter(double shift, const Taper& taper, int sample_bytes, Edge edge);

void filter_chroma_rows(Device& device, const Frame& frame, const RowFilter& filter);

}  // namespace cudafft
