// The in-kernel FFT, on the complex lines that one block holds in shared memory.
//
// Decimation in frequency going out and in time coming back: every butterfly writes the slots that it read,
// so nothing is reordered and no second buffer is needed. Both directions are unnormalised.
#pragma once

#include "cuda/fft/factors.hpp"
#include "cuda/fft/line_lanes.hpp"
#include "cuda/fft/radix.hpp"

namespace cudafft {

// The block's lines come in groups, interleaved slot by slot; a group is one line for each lane of T.
template <class T>
struct SharedLines {
  using Value = ComplexOf<T>;
  using Floats = T;
  static constexpr int kLanes = sizeof(T) / sizeof(float);

  const Factors& factors;
  Value* data;
  uint16_t* column_of_bin;  // filled by `index_bins`
  int group_bits;
  int first_line;
  int end_line;  // of the whole pass: the last block may hold lanes beyond it
  int workers;

  // For the functors of a line pass.

  CUDAFFT_HD int length() const { return factors.length; }
  CUDAFFT_HD int groups() const { return 1 << group_bits; }
  CUDAFFT_HD int line(int group) const { return first_line + group * kLanes; }

  // One phase: f(group, first, step), which should take that group's items first, first + step, ...
  template <class Block, class F>
  CUDAFFT_HD void each(Block block, F f) const {
    block.each(workers, [&](int i) { f(i & (groups() - 1), i >> group_bits, workers >> group_bits); });
  }

  // Between the transforms.
  CUDAFFT_HD Value& bin(int group, int k) const {
    return *at(group, k & ((1 << factors.row_bits) - 1), column_of_bin[k >> factors.row_bits]);
  }

  // After the inverse transform.
  CUDAFFT_HD Value& sample(int group, int i) const {
    const int row = factors.by_columns.into(i);
    return *at(group, row, i - row * factors.columns);
  }

  // Samples first, first + 1, ..., round the line's end if need be. The line has at least 16 R samples.
  template <int R>
  CUDAFFT_HD void read_samples(int group, int first, Value (&v)[R]) const {
    const int row = factors.by_columns.into(first);
    const int column = first - row * factors.columns;
    const Value* here = at(group, row, column);
    const Value* next = at(group, (row + 1) & ((1 << factors.row_bits) - 1), column - factors.columns);
    CUDAFFT_UNROLL
    for (int r = 0; r < R; ++r) v[r] = (column + r < factors.columns ? here : next)[r << group_bits];
  }

  // For the line pass.

  template <class Block>
  CUDAFFT_HD void index_bins(Block block) const {
    block.each_unsynced(factors.columns, [&](int column) {
      column_of_bin[factors.bin_in(column, factors.stage_count)] = column;
    });
  }

  // The forward transform's outer stage, on what load(line, first, stride, v) gives.
  template <class Block, class Load>
  CUDAFFT_HD void load_columns(Block block, Load load) const {
    each_column(block, [&](auto radix, int group, int column) {
      Value v[radix] = {};
      each_lane<Access::write>(*this, group, v,
                               [&](int line, auto& points) { load(line, column, factors.columns, points); });
      butterfly<Direction::forward>(v, column * factors.stages[0].turn / radix, radix > 1);
      write(at(group, 0, column), factors.pitch, v);
    });
  }

  // The inverse transform's outer stage. It hands its samples to store(line, first, stride, v), or keeps
  // them.
  template <class Block, class Store>
  CUDAFFT_HD void store_columns(Block block, bool keep, Store store) const {
    each_column(block, [&](auto radix, int group, int column) {
      Value v[radix];
      read(at(group, 0, column), factors.pitch, v);
      butterfly<Direction::inverse>(v, column * factors.stages[0].turn / radix, radix > 1);
      if (keep) return write(at(group, 0, column), factors.pitch, v);
      each_lane<Access::read>(*this, group, v,
                              [&](int line, auto& points) { store(line, column, factors.columns, points); });
    });
  }

  // The first `count` inner stages, or their inverses in the opposite order.
  template <Direction D, class Block>
  CUDAFFT_HD void transform_rows(Block block, int count) const {
    for (int i = 0; i < count; ++i) {
      const Factors::Stage& stage = factors.stages[D == Direction::forward ? i : count - 1 - i];
      each_butterfly(block, stage, [&](auto radix, int group, int row, int index) {
        const int run = stage.by_span.into(index);
        const int offset = index - run * stage.span;
        Value* first = at(group, row, run * stage.span * radix + offset);
        Value v[radix];
        read(first, stage.span, v);
        butterfly<D>(v, offset * stage.turn, stage.span > 1);
        write(first, stage.span, v);
      });
    }
  }

  // The last forward stage, visit(line, first, stride, v) on its bins, and the first inverse stage, all in
  // registers. Either transform may be left out.
  template <bool Forward, bool Inverse, class Block, class Visit>
  CUDAFFT_HD void turn_around(Block block, Visit visit) const {
    const Factors::Stage& stage = factors.stages[factors.stage_count - 1];
    each_butterfly(block, stage, [&](auto radix, int group, int row, int index) {
      Value* first = at(group, row, index * radix);
      Value v[radix] = {};
      if constexpr (Forward) {
        read(first, 1, v);
        dft<Direction::forward>(v);
      }
      const int first_bin =
          row + (factors.bin_in(index * radix, factors.stage_count - 1) << factors.row_bits);
      each_lane<!Inverse  ? Access::read
                : Forward ? Access::change
                          : Access::write>(*this, group, v, [&](int line, auto& bins) {
        visit(line, first_bin, stage.butterflies << factors.row_bits, bins);
      });
      if constexpr (Inverse) {
        dft<Direction::inverse>(v);
        write(first, 1, v);
      }
    });
  }

 private:
  CUDAFFT_HD Value* at(int group, int row, int column) const {
    return data + ((row * factors.pitch + column) * groups() + group);
  }

  template <int R>
  CUDAFFT_HD void read(const Value* first, int stride, Value (&v)[R]) const {
    CUDAFFT_UNROLL
    for (int r = 0; r < R; ++r) v[r] = first[r * (stride << group_bits)];
  }

  template <int R>
  CUDAFFT_HD void write(Value* first, int stride, const Value (&v)[R]) const {
    CUDAFFT_UNROLL
    for (int r = 0; r < R; ++r) first[r * (stride << group_bits)] = v[r];
  }

  template <Direction D, int R>
  static CUDAFFT_HD void butterfly(Value (&v)[R], float turns, bool twiddled) {
    if (D == Direction::inverse && twiddled) twiddle(v, turns);
    dft<D>(v);
    if (D == Direction::forward && twiddled) twiddle(v, -turns);
  }

  template <class Block, class F>
  CUDAFFT_HD void each_column(Block block, F f) const {
    const auto run = [&](auto radix) {
      block.each(factors.columns << group_bits,
                 [&](int i) { f(radix, i & (groups() - 1), i >> group_bits); });
    };
    factors.row_bits > 0 ? run(Radix<kOuterRadix>{}) : run(Radix<1>{});
  }

  template <class Block, class F>
  CUDAFFT_HD void each_butterfly(Block block, const Factors::Stage& stage, F f) const {
    const int bits = group_bits + factors.row_bits;
    with_radix(stage.radix, [&](auto radix) {
      block.each(stage.butterflies << bits, [&](int i) {
        f(radix, i & (groups() - 1), (i & ((1 << bits) - 1)) >> group_bits, i >> bits);
      });
    });
  }
};

}  // namespace cudafft
