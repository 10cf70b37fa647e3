// Makes fine planes: a polyphase filter down the columns, into shared memory, and then along the rows. Each
// pair of source samples gives `phases` fine ones.
#pragma once

#include "cuda/pixel/alpha.hpp"
#include "cuda/pixel/frame.hpp"
#include "cuda/warp/fourier/fine_plane.hpp"
#include "cuda/warp/lane_access.hpp"

namespace cudafft {

struct OversampleJob {
  // The filter is applied so many taps at a time, all in registers.
  static constexpr int kChunk = 20;
  static constexpr int kMaxChunks = 6;
  static constexpr int kMaxPhases = 4;
  // A block takes so many source rows, and a multiple of so many columns.
  static constexpr int kRows = 32;
  static constexpr int kColumnStep = 16;

  struct Plane {
    Component from;
    FinePlane to;
    int alpha = -1;   // the plane whose source weights this one, or its own index
    int columns = 0;  // of the source and its margins, rounded up to kColumnStep
    int first_block = 0;
  };

  // Phase p of pair n lies at 2 n + centre(p) in the source. Its tap k reads 2 n + lead(p) + k - taps / 2.
  static double centre(int phases, int phase) { return (2.0 * phase + 1) / phases - 0.5; }
  static CUDAFFT_HD constexpr int lead(int phases, int phase) {
    return (4 * phase + 2 + phases) / (2 * phases);
  }

  // An odd number, so that the first pass's threads write to different banks.
  static CUDAFFT_HD constexpr int shared_pitch(int phases) { return kRows / 2 * phases + 1; }

  CUDAFFT_HD int taps() const { return chunks * kChunk; }
  // The source row of each tap comes first in shared memory.
  CUDAFFT_HD int row_table_bytes() const { return (kRows + taps()) * sizeof(int); }
  size_t shared_bytes(int phases) const {
    return row_table_bytes() +
           sizeof(float) * round_up(block_columns + taps(), HostBlock::kLanes) * shared_pitch(phases);
  }

  alignas(16) float weights[kMaxChunks][kChunk][kMaxPhases] = {};
  int chunks = 0;
  Plane planes[kChromaAlpha + 1];
  int plane_count = 0;
  int block_columns = 0;
  int margin = 0;  // source samples before the first
  Edge edge = Edge::mirror;
  FineCode code;
};

template <int Phases, class Sample>
struct OversampleKernel : OversampleJob {
  static constexpr int kMaxThreads = 128;
  static constexpr int kMinBlocks = 5;

  template <class Block>
  CUDAFFT_HD void operator()(Block block) const {
    int index = 0;
    CUDAFFT_UNROLL
    for (int i = 1; i <= kChromaAlpha; ++i) index += i < plane_count && block.index >= planes[i].first_block;
    const Plane& plane = planes[index];
    const int across = divide_up(plane.columns, block_columns);
    const int left = (block.index - plane.first_block) % across * block_columns;
    const int top = (block.index - plane.first_block) / across * kRows;
    const int columns = min(block_columns, plane.columns - left);
    block.each(kRows + taps(), [&](int i) {
      block.template shared<int>()[i] = fold(top + i - margin - taps() / 2, plane.from.height, edge);
    });
    filter_columns(block, index, left - margin - taps() / 2, columns + taps());
    filter_rows(block, plane.to, left, top, columns);
  }

 private:
  static constexpr int kPitch = shared_pitch(Phases);
  // The pairs that one item makes: as many as the registers hold.
  template <class F>
  static constexpr int kPairs = kLanesOf<F> == 1 ? 8 : 4;
  template <class F>
  using Window = F[2 * kPairs<F> + kChunk];

  // `load(first, window)` gives the samples from `first` on.
  template <class F, class Load>
  CUDAFFT_HD void filter(Load load, F (&sums)[kPairs<F> * Phases]) const {
    CUDAFFT_ROLLED
    for (int chunk = 0; chunk < chunks; ++chunk) {
      Window<F> window;
      load(chunk * kChunk, window);
      const auto add_tap = [&](int k) {
        CUDAFFT_UNROLL
        for (int phase = 0; phase < Phases; ++phase) {
          CUDAFFT_UNROLL
          for (int pair = 0; pair < kPairs<F>; ++pair)
            sums[pair * Phases + phase] +=
                weights[chunk][k][phase] * window[2 * pair + lead(Phases, phase) + k];
        }
      };
      if constexpr (kLanesOf<F> == 1) {
        CUDAFFT_UNROLL
        for (int k = 0; k < kChunk; ++k) add_tap(k);
      } else {
        CUDAFFT_ROLLED
        for (int k = 0; k < kChunk; ++k) add_tap(k);
      }
    }
  }

  template <class F, int Rows>
  CUDAFFT_HD void load_weighted(int index, Ints<F> columns, const int* rows, F (&window)[Rows]) const {
    const Plane& plane = planes[index];
    with_row_loader(plane.from, columns, [&](auto load_color) {
      with_row_loader(planes[plane.alpha].from, columns, [&](auto load_alpha) {
        CUDAFFT_UNROLL
        for (int i = 0; i < Rows; ++i) {
          const F color = plane.alpha == index ? F{} + 1 : to_floats<F>(load_color(rows[i]));
          window[i] = weight_of_alpha(to_floats<F>(load_alpha(rows[i]))) * color;
        }
      });
    });
  }

  template <class Block>
  CUDAFFT_HD void filter_columns(Block block, int index, int left, int columns) const {
    using F = typename Block::Floats;
    constexpr int kRuns = kRows / 2 / kPairs<F>;
    const Plane& plane = planes[index];
    const int groups = divide_up(columns, kLanesOf<F>);
    block.each(groups * kRuns, [&](int item) {
      const int run = kRuns == 2 ? item >= groups : item / groups;
      const int column = (item - run * groups) * kLanesOf<F>;
      const auto folded =
          from_lanes<Ints<F>>([&](int lane) { return fold(left + column + lane, plane.from.width, edge); });
      const auto load = [&](int first, Window<F>& window) {
        const int* rows = block.template shared<int>() + run * 2 * kPairs<F> + first;
        if constexpr (std::is_same_v<Sample, float>) {
          if (plane.alpha >= 0) return load_weighted(index, folded, rows, window);
        }
        with_row_loader(plane.from, folded, [&](auto load_row) {
          CUDAFFT_UNROLL
          for (int i = 0; i < 2 * kPairs<F> + kChunk; ++i) window[i] = to_floats<F>(load_row(rows[i]));
        });
      };
      F sums[kPairs<F> * Phases] = {};
      filter<F>(load, sums);
      float* to =
          block.template shared<float>(row_table_bytes()) + column * kPitch + run * kPairs<F> * Phases;
      store_transposed(to, kPitch, sums);
    });
  }

  template <class Block>
  CUDAFFT_HD void filter_rows(Block block, const FinePlane& to, int left, int top, int columns) const {
    using F = typename Block::Floats;
    constexpr unsigned kGroups = kRows / 2 * Phases / kLanesOf<F>;
    block.each_unsynced(columns / (2 * kPairs<F>)*kGroups, [&](unsigned item) {
      const int row = item % kGroups * kLanesOf<F>;
      const int column = item / kGroups * 2 * kPairs<F>;
      const auto load = [&](int first, Window<F>& window) {
        const float* from = block.template shared<float>(row_table_bytes()) + (column + first) * kPitch + row;
        CUDAFFT_UNROLL
        for (int i = 0; i < 2 * kPairs<F> + kChunk; ++i)
          window[i] = load_as<F>(reinterpret_cast<const uint8_t*>(from + i * kPitch));
      };
      F sums[kPairs<F> * Phases] = {};
      filter<F>(load, sums);
      auto* first = reinterpret_cast<uint8_t*>(to.column<Sample>((left + column) / 2 * Phases) +
                                               top / 2 * Phases + row);
      CUDAFFT_UNROLL
      for (int i = 0; i < kPairs<F> * Phases; ++i) {
        uint8_t* place = advanced(first, i, to.pitch);
        if constexpr (std::is_same_v<Sample, float>) {
          store_as(place, sums[i]);
        } else {
          // The code leaves room for any overshoot, so nothing needs saturating.
          const F rounded = sums[i] * code.gain + (code.offset + kRounder);
          store_lanes<Sample>(place, sizeof(Sample), kLanesOf<F>, bits_as<Ints<F>>(rounded));
        }
      }
    });
  }
};

}  // namespace cudafft
