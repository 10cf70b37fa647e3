// The line Ops that turn correlations into maps.
#pragma once

#include "cuda/filters/match/method.hpp"
#include "cuda/passes/peaks.hpp"
#include "cuda/passes/spectrum_lines.hpp"
#include "cuda/runtime/lanes.hpp"

namespace cudafft {

// `phase` needs the picture's own spectrum, so both parts of its rows hold the same picture. That frees the
// result's imaginary part for the correlation of whitened spectra, beside the plain one in the real part.
struct ColumnsWhitened : ColumnsProduct {
  ComplexRows tapered;
  float faintest;  // weaker products are rounding noise, and are not raised
  float gain;

  template <int R>
  CUDAFFT_HD void bins(int column, int first, int stride, Complex (&v)[R]) const {
    CUDAFFT_UNROLL
    for (int r = 0; r < R; ++r) {
      const int k = first + r * stride;
      const Complex bin = v[r] * Complex{0.5F, -0.5F};
      const Complex product = bin * tapered.at(column, k);
      const float whitening = gain * inverse_root(squared_magnitude(product) + faintest * faintest);
      v[r] = bin * factor.at(column, k) + times_i(product) * whitening;
    }
  }
};

// A block for each row: the squares whose correlation with a mask gives the masked windows' spread.
struct SquaresKernel {
  static constexpr int kMaxThreads = 256;
  static constexpr int kMinBlocks = 8;

  Component source;
  float level;
  float* squares;
  int pitch;

  template <class Block>
  CUDAFFT_HD void operator()(Block block) const {
    block.each_unsynced(divide_up(source.width, 4), [&](int item) {
      float values[4];
      CUDAFFT_UNROLL
      for (int i = 0; i < 4; ++i) {
        values[i] = source.load(lesser(4 * item + i, source.width - 1), block.index) - level;
      }
      CUDAFFT_UNROLL
      for (int i = 0; i < 4; ++i) squares[block.index * pitch + 4 * item + i] = values[i] * values[i];
    });
  }
};

// The last pass of a correlation. A line's real part is the map's row of that number, and its imaginary part
// the row `spectra.rows` further down.
struct MeritRows : RowsInverse {
  // A masked template takes three correlations, in this order.
  enum class Output { masked_squares, masked_moments, merit };

  Output output;
  WindowMaps windows;
  PeakMap map;  // its values may lie over `windows.spread`
  Estimator estimator;
  float least_score;  // of an eligible position
  float level;        // that was taken off the samples
  float phase_scale;
  int items;  // that share a line; each leaves two keys in shared memory

  template <class Block, class Lines>
  CUDAFFT_HD void finish(Block block, const Lines& lines) const {
    Key* keys = block.template shared<Key>();
    lines.each(block, [&](int group, int first, int step) {
      for (int lane = 0; lane < Lines::kLanes && lines.line(group) + lane < lines.end_line; ++lane) {
        const int line = lines.line(group) + lane;
        const auto sample = [&](int x) {
          const auto& value = lines.sample(group, x);
          return Complex{lane_of(value.re, lane), lane_of(value.im, lane)};
        };
        for (int item = first; item < items; item += step) {
          Key* own = keys + 2 * (line - lines.first_line) * items + item;
          if (output != Output::merit) {
            store_moments(line, item, sample);
          } else if (estimator.method == MatchMethod::ccoeff_normed) {
            store_merits<true>(line, item, sample, own);
          } else {
            store_merits<false>(line, item, sample, own);
          }
        }
      }
    });
    if (output != Output::merit) return;
    block.each_unsynced(2 * lesser(lines.groups() * Lines::kLanes, lines.end_line - lines.first_line),
                        [&](int i) {
                          Key best = 0;
                          for (int item = 0; item < items; ++item)
                            best = greater(best, keys[i * items + item]);
                          const int y = lines.first_line + i / 2 + i % 2 * spectra.rows;
                          if (y < map.rows) map.row_best[y] = best;
                        });
  }

 private:
  template <class Sample>
  CUDAFFT_HD void store_moments(int line, int item, Sample sample) const {
    constexpr int kBatch = 4;
    for (int part = 0, y = line; part < 2 && y < map.rows; ++part, y += spectra.rows) {
      float* spreads = windows.spread + y * map.pitch;
      for (int first = item; first < map.columns; first += kBatch * items) {
        float squares[kBatch];
        CUDAFFT_UNROLL
        for (int i = 0, x = first; i < kBatch; ++i, x += items) {
          squares[i] = output == Output::masked_moments && x < map.columns ? spreads[x] : 0;
        }
        CUDAFFT_UNROLL
        for (int i = 0, x = first; i < kBatch; ++i, x += items) {
          if (x >= map.columns) break;
          const float sum = part == 0 ? sample(x).re : sample(x).im;
          const float mean = sum / estimator.count;
          spreads[x] = output == Output::masked_squares ? sum : greater(squares[i] - sum * mean, 0.F);
          if (windows.mean != nullptr) windows.mean[y * map.pitch + x] = mean + level;
        }
      }
    }
  }

  // The loads of a batch come before its stores, so that the GPU waits for memory once a batch.
  template <bool ScoreIsMerit, class Sample>
  CUDAFFT_HD void store_merits(int line, int item, Sample sample, Key* keys) const {
    constexpr int kBatch = ScoreIsMerit ? 8 : 4;
    const bool has_second = line + spectra.rows < map.rows;
    const int starts[2] = {line * map.pitch, (has_second ? line + spectra.rows : line) * map.pitch};
    float best[2] = {-INFINITY, -INFINITY};
    int best_x[2] = {};
    for (int first = item; first < map.columns; first += kBatch * items) {
      float spreads[kBatch][2];
      float means[kBatch][2] = {};
      CUDAFFT_UNROLL
      for (int i = 0; i < 2 * kBatch; ++i) {
        const int x = first + i / 2 * items;
        spreads[i / 2][i % 2] = x < map.columns ? windows.spread[starts[i % 2] + x] : 0;
        if (!ScoreIsMerit && windows.mean != nullptr && x < map.columns) {
          means[i / 2][i % 2] = windows.mean[starts[i % 2] + x];
        }
      }
      CUDAFFT_UNROLL
      for (int i = 0; i < kBatch; ++i) {
        const int x = first + i * items;
        if (x >= map.columns) break;
        const Complex both = sample(x);
        CUDAFFT_UNROLL
        for (int part = 0; part < 2; ++part) {
          const float correlation = part == 0 ? both.re : both.im;
          float merit = estimator.score(correlation, spreads[i][part]);
          const bool eligible = merit >= least_score && spreads[i][part] >= estimator.flat_spread;
          if constexpr (!ScoreIsMerit) {
            merit = estimator.method == MatchMethod::phase
                        ? both.im * phase_scale
                        : estimator.merit(correlation, spreads[i][part], means[i][part]);
          }
          merit = with_eligibility(merit, eligible);
          if (part == 0 || has_second) map.values[starts[part] + x] = merit;
          best_x[part] = merit > best[part] ? x : best_x[part];
          best[part] = greater(best[part], merit);
        }
      }
    }
    keys[0] = key_of(best[0], best_x[0]);
    keys[items] = key_of(best[1], best_x[1]);
  }
};

}  // namespace cudafft
