// Finds the motion field. It works in whole numbers, on the frames as they came, so that both back ends
// choose the same.
#pragma once

#include "cuda/filters/denoise/absolute_differences.hpp"
#include "cuda/filters/denoise/lighting.hpp"
#include "cuda/filters/denoise/search_pyramid.hpp"

namespace cudafft {

// A kernel block takes a tile of cells. It finds the tile's motion to the nearest 4 pixels in the reduced
// images, then each cell's around that, or none at all. A cell's cost includes its neighbours'.
struct MotionKernel {
  static constexpr int kMaxThreads = 640;
  static constexpr int kMinBlocks = 2;
  static constexpr int kTile = 6;  // cells

  SearchPyramid current;
  SearchPyramid previous;
  const DataRange* range;
  MotionField field;

 private:
  static constexpr int kReach = 4;
  static constexpr int kSpan = 2 * kReach + 1;
  static constexpr int kCoarseSpan = 4 * kReach + 1;
  static constexpr int kCells = kTile + 2;
  static constexpr int kStagedSide = kCells * kMotionCell + 2 * kReach;
  static constexpr int kStagedWords = kStagedSide / 4 | 1;  // odd, against shared-memory bank conflicts
  // Candidate `row * kSpan + column`. The extra row is centred on no motion, whatever the tile's is.
  static constexpr int kStill = kSpan * kSpan + kReach;

  static constexpr int kLightRows = 4;  // of each cell, for its lighting
  static constexpr int kUnitGain = 256;

  static constexpr int kCoarseRows = 4;  // for each item
  static constexpr int kCoarseParts = 2 * 2 * kMotionCell / kCoarseRows;

  template <int Alignment>
  struct alignas(Alignment) CellRow {
    uint32_t words[kMotionCell / 4];
  };

  struct Shift {
    int x;
    int y;
  };

 public:
  struct Shared {
    uint32_t staged[kStagedSide][kStagedWords];
    uint16_t costs[(kSpan + 1) * kSpan][kCells * kCells + 2];
    uint16_t coarse_costs[kCoarseSpan][2][kCoarseParts][kSpan];
    unsigned best_in_row[kSpan][kTile * kTile];
    int gains[kCells * kCells];  // of each cell's mean, in kUnitGain
    int quartiles[3];            // of those
    Motion chosen[kTile * kTile];
    LightMoments moments[kTile * kTile];
  };

  template <class Block>
  CUDAFFT_HD void operator()(Block block) const {
    Shared& shared = *block.template shared<Shared>();
    const int tiles_across = divide_up(field.columns, kTile);
    const int first_column = block.index % tiles_across * kTile;
    const int first_row = block.index / tiles_across * kTile;
    const int left = (first_column - 1) * kMotionCell;
    const int top = (first_row - 1) * kMotionCell;
    const Shift centre = coarse_search(block, shared, left, top);
    stage(block, shared, left + centre.x - kReach, top + centre.y - kReach, tile_gain(shared));
    block.each((kSpan + 1) * kCells * kCells, [&](int i) {
      // Neighbouring items share the current cell's rows, and differ in their banks.
      const bool still = i >= kSpan * kCells * kCells;
      const int column = i % kCells;
      const int row = still ? i / kCells % kCells : i / (kCells * kSpan);
      const int shift = still ? kSpan : i / kCells % kSpan;
      const int x = left + column * kMotionCell;
      const int y = top + row * kMotionCell;
      unsigned costs[kSpan] = {};
      const bool inside = x >= 0 && y >= 0 && x < field.columns * kMotionCell && y < field.rows * kMotionCell;
      if (inside && !still) {
        const SearchImage staged{reinterpret_cast<uint8_t*>(shared.staged), sizeof shared.staged[0]};
        find_costs<kMotionCell, 16>(current.full.from(x, y), staged.from(x - left, y - top + shift), costs);
      } else if (inside && (centre.x != 0 || centre.y != 0)) {
        find_costs<kMotionCell, 16>(current.full.from(x, y), previous.full.from(x - kReach, y), costs);
      }
      CUDAFFT_UNROLL
      for (int k = 0; k < kSpan; ++k) shared.costs[shift * kSpan + k][row * kCells + column] = costs[k];
    });
    block.each(kSpan * kTile * kTile, [&](int i) {
      const int cell = i % (kTile * kTile);
      const int row = i / (kTile * kTile);
      unsigned best = ~0U;
      for (int k = row * kSpan; k < (row + 1) * kSpan; ++k) best = min(best, ranked(shared, cell, k));
      shared.best_in_row[row][cell] = best;
    });
    block.each(kTile * kTile, [&](int cell) {
      shared.chosen[cell] = choose(shared, cell, centre);
      shared.moments[cell] = {};
    });
    const auto is_in_field = [&](int cell) {
      return first_column + cell % kTile < field.columns && first_row + cell / kTile < field.rows;
    };
    block.each(kTile * kTile * kLightRows, [&](int i) {
      const int cell = i % (kTile * kTile);
      if (!is_in_field(cell)) return;
      const int x = (first_column + cell % kTile) * kMotionCell;
      const int y =
          (first_row + cell / kTile) * kMotionCell + i / (kTile * kTile) * (kMotionCell / kLightRows);
      const Motion& motion = shared.chosen[cell];
      shared.moments[cell].add_row(
          block, current.full.at(x, y),
          previous.full.at(x + static_cast<int>(rintf(motion.x)), y + static_cast<int>(rintf(motion.y))));
    });
    block.each_unsynced(kTile * kTile, [&](int cell) {
      if (!is_in_field(cell)) return;
      field.cells[(first_row + cell / kTile) * field.columns + first_column + cell % kTile] =
          relit(shared, cell);
    });
  }

 private:
  // Copies the searched part of the previous frame to shared memory, times `gain`. A thread issues all its
  // loads before its first store, to hide their latency.
  template <class Block>
  CUDAFFT_HD void stage(Block block, Shared& shared, int left, int top, int gain) const {
    constexpr int kRows = 8;
    constexpr int kWords = kStagedSide / 4;
    block.each(kStagedSide / kRows * kWords, [&](int i) {
      const int first = i / kWords * kRows;
      uint32_t words[kRows];
      CUDAFFT_UNROLL
      for (int row = 0; row < kRows; ++row) {
        words[row] =
            *reinterpret_cast<const uint32_t*>(previous.full.at(left + i % kWords * 4, top + first + row));
      }
      if (gain != kUnitGain) {
        CUDAFFT_UNROLL
        for (uint32_t& word : words) {
          const auto scaled = [&](int byte) { return byte_of(word, byte) * gain * (1.F / kUnitGain); };
          word = round_to_bytes(scaled(0), scaled(1), scaled(2), scaled(3));
        }
      }
      CUDAFFT_UNROLL
      for (int row = 0; row < kRows; ++row) shared.staged[first + row][i % kWords] = words[row];
    });
  }

  // Sums of absolute differences between the rows of a cell at `own`, which are aligned to `Alignment`, and
  // those at `candidates` + 0 to 8.
  template <int Rows, int Alignment>
  static CUDAFFT_HD void find_costs(const SearchImage& own, const SearchImage& candidates,
                                    unsigned (&costs)[kSpan]) {
    constexpr int kUnrolled = 4;
    AbsoluteDifferences sums[kSpan];
    CUDAFFT_ROLLED
    for (int first = 0; first < Rows; first += kUnrolled) {
      CUDAFFT_UNROLL
      for (int i = 0; i < kUnrolled; ++i) {
        const int row = first + i;
        const auto samples = *reinterpret_cast<const CellRow<Alignment>*>(own.at(0, row));
        CUDAFFT_UNROLL
        for (int k = 0; k < kSpan; ++k) sums[k].add(samples.words, candidates.at(0, row), k);
      }
    }
    CUDAFFT_UNROLL
    for (int k = 0; k < kSpan; ++k) costs[k] = sums[k].total();
  }

  // The best shift in a square of the reduced images, as its cost and then its index in one number.
  struct CoarseMatch {
    unsigned best;
    unsigned total;  // of all the costs

    CUDAFFT_HD unsigned cost() const { return best >> 9; }
    CUDAFFT_HD Shift shift() const {
      const int index = static_cast<int>(best & 511);
      return {index % kCoarseSpan - 2 * kReach, index / kCoarseSpan - 2 * kReach};
    }
  };

  // Looks up to 32 pixels away, and only where that fails, up to 64.
  template <class Block>
  CUDAFFT_HD Shift coarse_search(Block block, Shared& shared, int left, int top) const {
    constexpr int kScale = SearchPyramid::kReduction;
    constexpr unsigned kSamples = kCells * kMotionCell / kScale * (kCells * kMotionCell / kScale);
    block.each_unsynced(kCells * kCells, [&](int cell) {
      shared.gains[cell] = gain_of_cell((left + cell % kCells * kMotionCell) / kScale,
                                        (top + cell / kCells * kMotionCell) / kScale);
    });
    const CoarseMatch nearby = match_square(block, shared, left / kScale, top / kScale, {});
    Shift best = nearby.shift();
    const bool stands_out = 2 * nearby.cost() < nearby.total / (kCoarseSpan * kCoarseSpan) &&
                            max(std::abs(best.x), std::abs(best.y)) < 2 * kReach;
    if (!stands_out && nearby.cost() >= 4 * kSamples) {
      unsigned to_beat = nearby.cost() - nearby.cost() / 32;
      CUDAFFT_ROLLED
      for (int square = 0; square < 4; ++square) {
        const Shift middle{(square % 2 * 4 - 2) * kReach, (square / 2 * 4 - 2) * kReach};
        const CoarseMatch match = match_square(block, shared, left / kScale, top / kScale, middle);
        if (match.cost() >= to_beat) continue;
        best = {middle.x + match.shift().x, middle.y + match.shift().y};
        to_beat = match.cost();
      }
    }
    block.each(kCells * kCells, [&](int cell) {
      int rank = 0;
      for (int other = 0; other < kCells * kCells; ++other) {
        rank += shared.gains[other] * 64 + other < shared.gains[cell] * 64 + cell;
      }
      if (rank % 16 == 0 && rank > 0) shared.quartiles[rank / 16 - 1] = shared.gains[cell];
    });
    return {best.x * kScale, best.y * kScale};
  }

  template <class Block>
  CUDAFFT_HD CoarseMatch match_square(Block block, Shared& shared, int left, int top,
                                      const Shift& middle) const {
    block.each(kCoarseSpan * 2 * kCoarseParts, [&](int i) {
      // Neighbouring items read neighbouring bytes.
      const int side = i / 2 % 2;
      const int row = i / 4 % kCoarseSpan;
      const int part = i / (4 * kCoarseSpan) * 2 + i % 2;
      const int x = left + part % 2 * kMotionCell;
      const int y = top + part / 2 * kCoarseRows;
      unsigned costs[kSpan] = {};
      find_costs<kCoarseRows, 4>(
          current.reduced.from(x, y),
          previous.reduced.from(x + middle.x + (side - 1) * 2 * kReach, y + middle.y + row - 2 * kReach),
          costs);
      CUDAFFT_UNROLL
      for (int k = 0; k < kSpan; ++k) shared.coarse_costs[row][side][part][k] = costs[k];
    });
    const auto match_of = [&](int i) {
      const int column = i % kCoarseSpan;
      const int side = column / kSpan;
      unsigned cost = 0;
      for (const auto& part : shared.coarse_costs[i / kCoarseSpan][side]) {
        cost += part[column - side * 2 * kReach];
      }
      // Flat areas match anywhere, so a shift must be clearly better than none.
      if (i != kCoarseSpan * kCoarseSpan / 2 || middle.x != 0) cost += cost / 8 + 1;
      return CoarseMatch{cost << 9 | i, cost};
    };
    return block.reduce(
        kCoarseSpan * kCoarseSpan, CoarseMatch{~0U, 0}, match_of,
        [](CoarseMatch a, CoarseMatch b) { return CoarseMatch{min(a.best, b.best), a.total + b.total}; });
  }

  // At a place in the reduced images.
  CUDAFFT_HD int gain_of_cell(int x, int y) const {
    int now = 16;
    int before = 16;
    CUDAFFT_UNROLL
    for (int row = 0; row < 4; ++row) {
      const auto own = load_as<uint32_t>(current.reduced.at(x, y + row));
      const auto other = load_as<uint32_t>(previous.reduced.at(x, y + row));
      CUDAFFT_UNROLL
      for (int byte = 0; byte < 4; ++byte) {
        now += static_cast<int>(byte_of(own, byte));
        before += static_cast<int>(byte_of(other, byte));
      }
    }
    return (now * kUnitGain + before / 2) / before;
  }

  // A change of light would outweigh the detail in every cost. It shows alike in most cells; motion does not.
  static CUDAFFT_HD int tile_gain(const Shared& shared) {
    const int median = shared.quartiles[1];
    return std::abs(median - kUnitGain) > 2 + shared.quartiles[2] - shared.quartiles[0] ? median : kUnitGain;
  }

  // The cell's motion, with the lighting that is fitted to it and its neighbours.
  CUDAFFT_HD Motion relit(const Shared& shared, int cell) const {
    Motion motion = shared.chosen[cell];
    const LightMoments& own = shared.moments[cell];
    // A dimmed copy is no repeat.
    motion.repeated &= tile_gain(shared) == kUnitGain;
    if (motion.repeated) return motion;
    LightMoments around{};
    for (int row = max(cell / kTile - 1, 0); row <= min(cell / kTile + 1, kTile - 1); ++row) {
      for (int column = max(cell % kTile - 1, 0); column <= min(cell % kTile + 1, kTile - 1); ++column) {
        around += shared.moments[row * kTile + column];
      }
    }
    // After a cut the cells' gains are large too, but they disagree.
    const bool is_widespread =
        std::abs(shared.quartiles[1] - kUnitGain) > 2 + 6 * (shared.quartiles[2] - shared.quartiles[0]);
    fit_lighting(own, around, is_widespread, *range, motion);
    return motion;
  }

  static CUDAFFT_HD const uint16_t* own_cost(const Shared& shared, int cell, int candidate) {
    return &shared.costs[candidate][(cell / kTile + 1) * kCells + cell % kTile + 1];
  }

  static CUDAFFT_HD unsigned cost(const Shared& shared, int cell, int candidate) {
    const uint16_t* own = own_cost(shared, cell, candidate);
    const auto across = [](const uint16_t* middle) { return middle[-1] + 2U * middle[0] + middle[1]; };
    return across(own - kCells) + 2 * across(own) + across(own + kCells);
  }

  // The cost, then the candidate, in one number.
  static CUDAFFT_HD unsigned ranked(const Shared& shared, int cell, int candidate) {
    return cost(shared, cell, candidate) << 7 | candidate;
  }

  static CUDAFFT_HD Motion choose(const Shared& shared, int cell, const Shift& centre) {
    unsigned best = ~0U;
    for (const auto& row : shared.best_in_row) best = min(best, row[cell]);
    const int still = centre.x == 0 && centre.y == 0 ? kSpan * kSpan / 2 : kStill;
    // Among many candidates, one always matches the noise a little better.
    const unsigned to_beat = (best >> 7) + (best >> 7) / 40;
    int chosen = static_cast<int>(best & 127);
    if (cost(shared, cell, kSpan * kSpan / 2) <= to_beat) chosen = kSpan * kSpan / 2;
    if (cost(shared, cell, still) <= to_beat) chosen = still;
    const bool repeated = *own_cost(shared, cell, chosen) < kMotionCell * kMotionCell / 4;
    if (chosen == kStill) return {.repeated = repeated};
    const auto refined = [&](int place, int stride) {
      if (repeated || place == 0 || place == kSpan - 1) return static_cast<float>(place - kReach);
      return place - kReach +
             fraction(cost(shared, cell, chosen - stride), cost(shared, cell, chosen),
                      cost(shared, cell, chosen + stride));
    };
    return {.x = centre.x + refined(chosen % kSpan, 1),
            .y = centre.y + refined(chosen / kSpan, kSpan),
            .repeated = repeated};
  }

  // Where the parabola through three squared costs is least. Interpolation blurs, so it fades to 0 where it
  // would gain little.
  static CUDAFFT_HD float fraction(float before, float middle, float after) {
    const float least = middle * middle + 1;
    const float curvature = before * before + after * after - 2 * least;
    if (curvature <= 0) return 0;
    const float limit = min(sqrtf(2 * least / curvature), 0.5F);  // no cost is below 0
    const float offset = clamp((before * before - after * after) / (2 * curvature), -limit, limit);
    const float gain = curvature * offset * offset / (2 * least);
    return offset * clamp(gain * 200 - 1, 0.F, 1.F);
  }
};

}  // namespace cudafft
