// The kernel that warps a frame. A block makes one tile: it copies the tile's source box to shared memory,
// with the edge rule applied, and then each item walks down one column of the tile.
#pragma once

#include "cuda/passes/warp_sample.hpp"
#include "cuda/passes/warp_tile.hpp"
#include "cuda/passes/warp_writer.hpp"

#ifndef WARP_ROWS
#define WARP_ROWS 16
#endif
#ifndef WARP_RESIDENT
#define WARP_RESIDENT 1024
#endif
#ifndef WARP_RUN
#define WARP_RUN 4
#endif

namespace cudafft {

struct WarpJob {
  TexelPlane from;
  TexelPlane to;
  WarpMesh mesh;
  Edge edge = Edge::color;
  float background[4] = {};
  uint32_t background_texel = 0;
  bool has_alpha = false;
};

// A block's shared memory begins with each column's positions, as a cubic in the row. The box follows.
struct WarpColumns {
  float term[2][4][kTileSide];
};

// `Packed`: one job of three or four channels. Otherwise a job of one, and perhaps a job of two.
template <int Taps, bool Packed>
struct WarpKernel {
  static constexpr int kRowsPerItem = WARP_ROWS;
  static constexpr int kMaxThreads = kTileArea / kRowsPerItem;
  static constexpr int kMinBlocks = WARP_RESIDENT / kMaxThreads;

  WarpJob jobs[Packed ? 1 : 2];
  int first_job_blocks = 0;

  template <class Block>
  CUDAFFT_HD void operator()(Block block) const {
    if constexpr (Packed) {
      make_tile<3>(block, jobs[0], block.index);
    } else if (block.index < first_job_blocks) {
      make_tile<1>(block, jobs[0], block.index);
    } else {
      make_tile<2>(block, jobs[1], block.index - first_job_blocks);
    }
  }

 private:
  template <int Colors, class Block>
  static CUDAFFT_HD void make_tile(Block block, const WarpJob& job, int index) {
    const WarpTile& tile = job.mesh.tiles[index];
    const WarpBox box = tile;
    block.each_unsynced(2 * kTileSide, [&](unsigned i) {
      const unsigned axis = i / kTileSide;
      const unsigned column = i % kTileSide;
      CUDAFFT_UNROLL
      for (int power = 0; power < 4; ++power) {
        const Cubic cubic = tile.patch[axis][power];
        block.template shared<WarpColumns>()->term[axis][power][column] = cubic(patch_variable(column));
      }
    });
    const bool is_opaque = stage(block, job, box);
    if constexpr (Packed) {
      if (!is_opaque) return draw<4>(block, job, box, tile.limits);
    }
    draw<Colors>(block, job, box, tile.limits);
  }

  // Ends with a barrier. Returns whether all that the tile shows is known to be opaque.
  template <class Block>
  static CUDAFFT_HD bool stage(Block block, const WarpJob& job, const WarpBox& box) {
    constexpr int kRows = TexelPlane::kQuadRows;
    const TexelPlane& from = job.from;
    const int quads = box.width >> 2;
    const float per_quad = reciprocal(static_cast<float>(quads));
    const auto copy = [&](int item) {
      const int band = static_cast<int>((item + 0.5F) * per_quad);
      const int column = (item - band * quads) * 4;
      const int top = band * kRows;
      int rows[kRows];
      CUDAFFT_UNROLL
      for (int i = 0; i < kRows; ++i) rows[i] = box.top + top + i;
      if (rows[0] < 0 || rows[kRows - 1] >= from.height()) {
        CUDAFFT_UNROLL
        for (int& row : rows) row = fold(row, from.height(), job.edge);
      }
      uint32_t* to = block.template shared<uint32_t>(sizeof(WarpColumns)) + top * box.pitch() + column;
      uint32_t common_bits = ~0U;
      if (from.piece_count > 0 && box.left + column >= 0 && box.left + column + 4 <= from.width()) {
        Words<4> texels[kRows] = {};
        from.load_quads(box.left + column, rows, texels);
        CUDAFFT_UNROLL
        for (int i = 0; i < kRows; ++i) {
          *reinterpret_cast<Words<4>*>(to + i * box.pitch()) = texels[i];
          common_bits &= texels[i].word[0] & texels[i].word[1] & texels[i].word[2] & texels[i].word[3];
        }
        return common_bits;
      }
      CUDAFFT_ROLLED
      for (int j = 0; j < 4; ++j) {
        uint32_t texels[kRows];
        from.load_column(fold(box.left + column + j, from.width(), job.edge), rows, texels);
        CUDAFFT_UNROLL
        for (int i = 0; i < kRows; ++i) common_bits &= to[i * box.pitch() + j] = texels[i];
      }
      return common_bits;
    };
    const bool is_staged = box.source == WarpBox::Source::staged;
    const int items = is_staged ? quads * (box.height >> 2) : 0;
    if constexpr (Packed) {
      const uint32_t common_bits =
          block.reduce(items, ~0U, copy, [](uint32_t a, uint32_t b) { return a & b; });
      return !job.has_alpha ||
             (is_staged && (common_bits & (box.has_background ? job.background_texel : ~0U)) >> 24 == 255);
    } else {
      block.each(items, copy);
      return true;
    }
  }

  template <int Channels, class Block>
  static CUDAFFT_HD void draw(Block block, const WarpJob& job, const WarpBox& box, const WarpLimits* limits) {
    using F = typename Block::Floats;
    if (box.source == WarpBox::Source::staged) {
      // Rows in flight at once: as many as hide the latency of shared memory.
      constexpr int kWork = Taps * Taps * Channels;
      constexpr int kRun = Block::kLanes > 1 || kWork > 32 ? 1 : kWork > 8 ? WARP_RUN / 2 : WARP_RUN;
      constexpr bool kUnrolled = Block::kLanes == 1 || Taps <= 2;
      const auto* staged = block.template shared<uint8_t>(sizeof(WarpColumns));
      const int pitch = box.pitch() * sizeof(int32_t);
      const auto tiny_pitch = to_tiny_floats<float>(pitch);
      walk<Channels, F, kRun, kUnrolled>(
          block, job, box, limits, [&](F x, F y, int column, Ints<F>(&texels)[Taps]) {
            const Ints<F> first =
                from_tiny_floats(y * tiny_pitch + x * static_cast<float>(sizeof(int32_t) * kTinyUnit));
            CUDAFFT_UNROLL
            for (int j = 0; j < Taps; ++j) {
              texels[j] = from_lanes<Ints<F>>([&](int lane) {
                return reinterpret_cast<const int32_t*>(staged + j * pitch + int_in(first, lane))[column];
              });
            }
          });
    } else if (box.source == WarpBox::Source::scattered) {
      walk<Channels, float, 1, false>(
          block, job, box, limits, [&](float left, float top, int column, int32_t (&texels)[Taps]) {
            const int x = static_cast<int>(left);
            const int y = static_cast<int>(top);
            int rows[Taps];
            uint32_t words[Taps];
            CUDAFFT_UNROLL
            for (int j = 0; j < Taps; ++j) rows[j] = y + j;
            if (y < 0 || y + Taps > job.from.height()) {
              CUDAFFT_UNROLL
              for (int& row : rows) row = fold(row, job.from.height(), job.edge);
            }
            job.from.load_column(fold(x + column, job.from.width(), job.edge), rows, words);
            CUDAFFT_UNROLL
            for (int j = 0; j < Taps; ++j) texels[j] = words[j];
          });
    } else {
      block.each_unsynced(kMaxThreads, [&](unsigned item) {
        const int column = box.output_left + item % kTileSide;
        if (column >= job.to.width()) return;
        const auto texel = static_cast<int32_t>(job.background_texel);
        Writer<Channels, int32_t> writer(job.to, column, box.output_top + item / kTileSide * kRowsPerItem);
        CUDAFFT_ROLLED
        for (int row = 0; row < kRowsPerItem; row += 2) writer.write({texel, texel});
      });
    }
  }

  template <int Channels, class V>
  using Writer = TexelWriter<Packed ? 4 : Channels, V>;

  // `read(x, y, column, texels)` gives one column of the taps whose first is at (x, y) in the box.
  template <int Channels, class F, int Run, bool Unrolled, class Block, class Read>
  static CUDAFFT_HD void walk(Block block, const WarpJob& job, const WarpBox& box, const WarpLimits* limits,
                              Read read) {
    constexpr int kItemsAcross = kTileSide / kLanesOf<F>;
    block.each_unsynced(kItemsAcross * kTileSide / kRowsPerItem, [&](unsigned item) {
      const int column = item % kItemsAcross * kLanesOf<F>;
      const int first_row = item / kItemsAcross * kRowsPerItem;
      if (box.output_left + column >= job.to.width()) return;
      const int end_row = lesser(first_row + kRowsPerItem, job.to.height() - box.output_top);
      Writer<Channels, Ints<F>> writer(job.to, box.output_left + column, box.output_top + first_row);
      F terms[2][4];
      CUDAFFT_UNROLL
      for (int i = 0; i < 8; ++i) {
        terms[i / 4][i % 4] =
            load_floats<F>(&block.template shared<WarpColumns>()->term[i / 4][i % 4][column]);
      }
      CUDAFFT_ROLLED
      for (int row = first_row; row < end_row; row += Run) {
        F at[Run][2];
        if (box.table < 0) {
          CUDAFFT_UNROLL
          for (int i = 0; i < 2 * Run; ++i) {
            const float v = patch_variable(row) - i / 2 * (-2.F / kTileSide);
            const F(&term)[4] = terms[i % 2];
            at[i / 2][i % 2] = term[0] + v * (term[1] + v * (term[2] + v * term[3]));
          }
        } else {
          const WarpTable& table = job.mesh.tables[box.table];
          CUDAFFT_UNROLL
          for (int i = 0; i < Run; ++i) {
            at[i][0] = load_floats<F>(table.x + row * kTileSide + column + i * kTileSide);
            at[i][1] = load_floats<F>(table.y + row * kTileSide + column + i * kTileSide);
          }
        }
        Ints<F> texels[Run];
        shade<Channels, Unrolled>(job, box, limits, at, read, texels);
        writer.write(texels);
      }
    });
  }

  template <int Channels, bool Unrolled, class F, int Run, class Read>
  static CUDAFFT_HD void shade(const WarpJob& job, const WarpBox& box, const WarpLimits* limits,
                               F (&at)[Run][2], Read read, Ints<F> (&texels)[Run]) {
    F coverage[Run] = {};
    if (box.has_background) {
      const WarpLimits across = limits[0];
      const WarpLimits down = limits[1];
      CUDAFFT_UNROLL
      for (int i = 0; i < Run; ++i) {
        coverage[i] = confine(across, job.mesh.coverage[0].slope, at[i][0]) *
                      confine(down, job.mesh.coverage[1].slope, at[i][1]);
      }
    }
    WarpSample<Channels, F> samples[Run];
    CUDAFFT_UNROLL
    for (int i = 0; i < Run; ++i) {
      const F x = at[i][0] + kRounder - kRounder;
      const F y = at[i][1] + kRounder - kRounder;
      samples[i] = WarpSample<Channels, F>::template interpolate<Taps, Unrolled>(
          at[i][0] - x, at[i][1] - y, [&](int column, Ints<F>(&taps)[Taps]) { read(x, y, column, taps); });
    }
    if (box.has_background) {
      CUDAFFT_UNROLL
      for (int i = 0; i < Run; ++i) samples[i].cover(coverage[i], job.background);
    }
    CUDAFFT_UNROLL
    for (int i = 0; i < Run; ++i) texels[i] = samples[i].codes(job.to.channels[0].max_value());
  }

  // Returns how much of the sample is picture along one axis, and moves a position that shows none to where
  // it is safe to read.
  template <class F>
  static CUDAFFT_HD F confine(const WarpLimits& limits, float slope, F& position) {
    const F inside = lesser(position - limits.picture_low, limits.picture_high - position);
    position = limited(position, limits.safe_low, limits.safe_high);
    return limited(1 + slope * inside, 0, 1);
  }
};

}  // namespace cudafft
