// Moves chroma along its rows by a fraction of a sample, in place. A half turn is a copy followed by this,
// where the chroma is sited at the left of its pixels: several times as fast as a warp.
#pragma once

#include "cuda/pixel/edge.hpp"
#include "cuda/pixel/frame.hpp"
#include "cuda/resample/taper.hpp"
#include "cuda/runtime/device.hpp"
#include "cuda/runtime/host_block.hpp"

namespace cudafft {

struct RowFilter {
  static constexpr int kMostTaps = 192;

  // Sample x becomes the sum of weights[k] times sample x + first + k.
  int first = 0;  // negative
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
    return round_up(chroma[0].width, kSums * HostBlock::kLanes) + filter.taps;
  }

  template <class Block>
  CUDAFFT_HD void operator()(Block block) const {
    using F = typename Block::Floats;
    constexpr int kLanes = kLanesOf<F>;
    const Component& plane = chroma[block.index % 2];
    const int row = block.index / 2;
    const Codec codec = plane.codec();
    stage(block, plane, row);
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

 private:
  // Copies the row to shared memory, from the first tap of its first sample on.
  template <class Block>
  CUDAFFT_HD void stage(Block block, const Component& plane, int row) const {
    float* staged = block.template shared<float>() - filter.first;
    const Codec codec = plane.codec();
    codec.with_integer([&]<class Sample>(Sample) {
      const auto copy = [&, from = plane.address(0, row)](int step) {
        block.each_unsynced(
            plane.width, [&](int x) { staged[x] = static_cast<int>(codec.load<Sample>(from + x * step)); });
      };
      // A constant step lets the host vectorise.
      plane.step == sizeof(Sample) ? copy(sizeof(Sample)) : copy(plane.step);
    });
    block.each(staged_samples() - plane.width, [&](int i) {
      const int x = filter.first + i + (filter.first + i < 0 ? 0 : plane.width);
      staged[x] = plane.load(fold(x, plane.width, filter.edge), row);
    });
  }
};

// Reads a row `shift` samples on, through the taper. Its rolloff is at least kLeastDirectRolloff.
RowFilter shifting_filter(double shift, const Taper& taper, int sample_bytes, Edge edge);

void filter_chroma_rows(Device& device, const Frame& frame, const RowFilter& filter);

}  // namespace cudafft
