// How the in-kernel FFT splits a length, and which lengths it is quick at.
#pragma once

#include <cstdint>
#include <vector>

#include "cuda/runtime/portable.hpp"

namespace cudafft {

inline constexpr int kMaxFusedLength = 32768;
inline constexpr int kOuterRadix = 16;

// Division by a constant, for operands up to kMaxFusedLength.
struct Divisor {
  uint32_t magic = 0;

  Divisor() = default;
  explicit Divisor(int divisor) : magic(((1U << 31) + divisor - 1) / divisor) {}

  CUDAFFT_HD int into(int value) const {
    return static_cast<int>(static_cast<uint64_t>(2U * value) * magic >> 32);
  }
};

// A line is held as a matrix of 16 rows, or of one where 16 does not divide its length. The outer stage
// transforms the columns; the inner stages then transform each row. The pitch is odd, so threads that take
// one column of adjacent rows, as all inner stages do, never meet in a bank of shared memory.
struct Factors {
  static constexpr int kMaxStages = 6;

  struct Stage {
    int16_t radix;
    int16_t butterflies;  // in a row
    int span;             // between the points of a butterfly
    Divisor by_span;
    float turn;  // 1 / (radix * span)
  };

  int length = 0;
  int row_bits = 0;  // log2 of the number of rows
  int columns = 0;
  Divisor by_columns;
  int pitch = 0;
  int stage_count = 0;
  Stage stages[kMaxStages] = {};

  CUDAFFT_HD int slots() const { return pitch << row_bits; }

  // Which of its row's bins a column holds once `stages_done` stages have run (the digits, reversed).
  CUDAFFT_HD int bin_in(int column, int stages_done) const {
    int bin = 0;
    int weight = 1;
    for (int i = 0; i < stages_done; ++i) {
      const int digit = stages[i].by_span.into(column);
      column -= digit * stages[i].span;
      bin += digit * weight;
      weight *= stages[i].radix;
    }
    return bin;
  }
};

// Null unless the length is made of 2, 3, 5 and 7, and from 2 to kMaxFusedLength.
const Factors* factors_of(int length);

// Roughly the instructions that one transform takes; meaningful beside other lengths' alone.
double transform_cost(int length);

// The multiples of 16 that are made of 2, 3, 5 and 7, ascending, up to far beyond any frame.
const std::vector<int>& padded_lengths();

// The cheapest of them that is at least `least`. It depends on no back end.
int padded_length(int least);

}  // namespace cudafft
