// The best positions of a map whose values carry rounding noise.
//
// Values within a tolerance count as equal, and of equals the first by y, then x, is picked: so the choice
// does not depend on the noise. Equals that lose go on the shortlist too, for a caller that can score them
// exactly.
#pragma once

#include <bit>
#include <climits>
#include <cmath>

#include "cuda/runtime/portable.hpp"

namespace cudafft {

// A value's lowest bit says whether its position may be a peak.
CUDAFFT_HD float with_eligibility(float value, bool eligible) {
  return std::bit_cast<float>((std::bit_cast<unsigned>(value) & ~1U) | static_cast<unsigned>(eligible));
}
CUDAFFT_HD bool is_eligible(float value) { return (std::bit_cast<unsigned>(value) & 1) != 0; }

// A value and its index in one integer, ordered by value, then by the lower index. 0 is below them all.
using Key = unsigned long long;

CUDAFFT_HD Key key_of(float value, int index) {
  const int bits = std::bit_cast<int>(value);
  return Key{bits ^ ((bits >> 31) | 0x80000000U)} << 32 | static_cast<unsigned>(~index);
}
CUDAFFT_HD int index_in(Key key) { return ~static_cast<int>(key); }
CUDAFFT_HD float value_in(Key key) {
  const int bits = static_cast<int>(key >> 32);
  return std::bit_cast<float>(bits ^ ((~bits >> 31) | 0x80000000U));
}

struct Greatest {
  template <class T>
  CUDAFFT_HD T operator()(T a, T b) const {
    return greater(a, b);
  }
};

struct PeakMap {
  float* values = nullptr;
  int columns = 0;
  int rows = 0;
  int pitch = 0;
  float tolerance = 0;
  Key* row_best = nullptr;       // of all values in a row
  Key* row_best_peak = nullptr;  // of its peaks
  unsigned* peak_bits = nullptr;

  CUDAFFT_HD float at(int x, int y) const { return values[y * pitch + x]; }
  CUDAFFT_HD int words() const { return divide_up(columns, 32); }
  // The least value that counts as equal to `value`.
  CUDAFFT_HD float least_equal(float value) const { return value - tolerance - 2e-6F * std::fabs(value); }
};

// Positions nearer than this on both axes count once.
struct Spacing {
  int x = 1;
  int y = 1;

  CUDAFFT_HD bool joins(int dx, int dy) const { return dx > -x && dx < x && dy > -y && dy < y; }
};

// A block for each row marks its peaks: eligible values that no neighbour clearly exceeds.
struct MarkPeaksKernel {
  static constexpr int kMaxThreads = 256;
  static constexpr int kMinBlocks = 8;

  PeakMap map;
  float least_eligible;  // rows that stay below it are not read

  CUDAFFT_HD size_t shared_bytes() const { return sizeof(Key) + map.words() * sizeof(unsigned); }

  template <class Block>
  CUDAFFT_HD void operator()(Block block) const {
    const int y = block.index;
    Key* best = block.template shared<Key>();
    unsigned* bits = block.template shared<unsigned>(sizeof(Key));
    block.each(map.words(), [&](int word) {
      bits[word] = 0;
      if (word == 0) *best = 0;
    });
    block.each(value_in(map.row_best[y]) < least_eligible ? 0 : map.columns, [&](int x) {
      const float value = map.at(x, y);
      if (!is_eligible(value) || value < map.least_equal(best_around(x, y))) return;
      block.atomic_add(&bits[x / 32], 1U << x % 32);
      block.atomic_max(best, key_of(value, x));
    });
    block.each_unsynced(map.words(), [&](int word) {
      map.peak_bits[y * map.words() + word] = bits[word];
      if (word == 0) map.row_best_peak[y] = *best;
    });
  }

 private:
  CUDAFFT_HD float best_around(int x, int y) const {
    float best = -INFINITY;
    CUDAFFT_UNROLL
    for (int i = 0; i < 9; ++i) {
      best = greater(
          best, map.at(clamped(x + i % 3 - 1, 0, map.columns - 1), clamped(y + i / 3 - 1, 0, map.rows - 1)));
    }
    return best;
  }
};

struct Candidate {
  int x;
  int y;
  float value;
  bool is_peak;  // else it only contends for the map's best position
};

// One block lists the best position, then up to `wanted` peaks, best first, each suppressing those near it.
struct SelectPeaksKernel {
  static constexpr int kMaxThreads = 512;
  static constexpr int kMinBlocks = 1;
  // How many equals of the picks are listed, for the best position and again for the peaks.
  static constexpr int kMaxEquals = 32;

  // Each pick brings the greatest of its equals with it.
  static constexpr CUDAFFT_HD int capacity(int wanted) { return 2 * (wanted + 1 + kMaxEquals); }

  PeakMap map;
  Spacing spacing;
  int wanted;  // 0: no peaks are marked, and the best position stands for the only peak
  Candidate* shortlist;
  int* count;
  int* stale_rows;  // scratch, an entry a row

  struct Counts {
    int listed;
    int equals[2];
    int stale;
  };

  template <class Block>
  CUDAFFT_HD void operator()(Block block) const {
    Counts* counts = block.template shared<Counts>();
    block.each(1, [&](int) { *counts = {}; });
    for (int round = 0; round <= wanted; ++round) {
      Candidate picked{};
      if (!pick(block, round > 0, round == 0 || round == wanted, picked)) break;
      if (round > 0 && round < wanted) suppress(block, picked);
    }
    block.each_unsynced(1, [&](int) { *count = counts->listed; });
  }

 private:
  template <class Block>
  CUDAFFT_HD bool pick(Block block, bool among_peaks, bool is_last, Candidate& picked) const {
    Counts* counts = block.template shared<Counts>();
    const Key* rows = among_peaks ? map.row_best_peak : map.row_best;
    const Key best = block.reduce(
        map.rows, Key{0}, [&](int y) { return rows[y] == 0 ? 0 : key_of(value_in(rows[y]), y); }, Greatest{});
    if (best == 0) return false;
    const float least = map.least_equal(value_in(best));
    const int best_y = index_in(best);
    const auto row_ties = [&](int y) { return rows[y] != 0 && value_in(rows[y]) >= least; };
    const auto ties = [&](int x, int y) {
      return map.at(x, y) >= least &&
             (!among_peaks || (map.peak_bits[y * map.words() + x / 32] >> x % 32 & 1));
    };
    const int y =
        -block.reduce(best_y, -best_y, [&](int i) { return row_ties(i) ? -i : INT_MIN; }, Greatest{});
    const int last_x = index_in(rows[y]);
    const int x =
        -block.reduce(last_x, -last_x, [&](int i) { return ties(i, y) ? -i : INT_MIN; }, Greatest{});
    picked = {x, y, 0, true};

    const int best_x = index_in(rows[best_y]);
    const auto list = [&](int column, int row) {
      shortlist[block.atomic_add(&counts->listed, 1)] = {column, row, map.at(column, row),
                                                         among_peaks || wanted == 0};
    };
    // Equals that the pick does not suppress have a later round of their own, if there is one.
    const auto list_equal = [&](int column, int row) {
      if (!is_last && !spacing.joins(column - x, row - y)) return;
      const bool is_best = column == best_x && row == best_y;
      if (is_best || block.atomic_add(&counts->equals[among_peaks], 1) < kMaxEquals) list(column, row);
    };
    const int columns_after = (is_last ? map.columns : lesser(x + spacing.x, map.columns)) - x - 1;
    const int rows_after = (is_last ? map.rows : lesser(y + spacing.y, map.rows)) - y - 1;
    block.each(1 + columns_after + rows_after, [&](int i) {
      if (i == 0) return list(x, y);
      if (i <= columns_after) {
        if (ties(x + i, y)) list_equal(x + i, y);
      } else if (const int row = y + i - columns_after; row_ties(row)) {
        list_equal(index_in(rows[row]), row);
      }
    });
    return true;
  }

  template <class Block>
  CUDAFFT_HD void suppress(Block block, const Candidate& picked) const {
    Counts* counts = block.template shared<Counts>();
    const int left = greater(picked.x - spacing.x + 1, 0);
    const int right = lesser(picked.x + spacing.x, map.columns) - 1;
    const int top = greater(picked.y - spacing.y + 1, 0);
    const int rows = lesser(picked.y + spacing.y, map.rows) - top;
    const int words = right / 32 - left / 32 + 1;
    block.each(rows * words, [&](int i) {
      const int y = top + i / words;
      const int first = (left / 32 + i % words) * 32;
      const unsigned covered = ~0U << greater(left - first, 0) & ~0U >> greater(first + 31 - right, 0);
      map.peak_bits[y * map.words() + first / 32] &= ~covered;
      if (first > left) return;
      Key& best = map.row_best_peak[y];
      if (best == 0 || index_in(best) < left || index_in(best) > right) return;
      best = 0;
      stale_rows[block.atomic_add(&counts->stale, 1)] = y;
    });
    block.each(counts->stale * map.words(), [&](int i) {
      const int y = stale_rows[i / map.words()];
      const int word = i % map.words();
      Key best = 0;
      for (unsigned bits = map.peak_bits[y * map.words() + word]; bits != 0; bits &= bits - 1) {
        const int x = word * 32 + lowest_bit(bits);
        best = greater(best, key_of(map.at(x, y), x));
      }
      if (best != 0) block.atomic_max(&map.row_best_peak[y], best);
    });
    block.each_unsynced(1, [&](int) { counts->stale = 0; });
  }

  static CUDAFFT_HD int lowest_bit(unsigned bits) {
#ifdef __CUDA_ARCH__
    return __ffs(bits) - 1;
#else
    return std::countr_zero(bits);
#endif
  }
};

}  // namespace cudafft
