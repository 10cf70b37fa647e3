// The two matrix products that resize a plane, in vectors on the host. products_gpu.cuh has the same
// interface for the GPU's tensor cores. Each lays out panels and tiles in its own way.
#pragma once

#include <utility>

#include "cuda/pixel/alpha.hpp"
#include "cuda/resample/matrix/resize_matrix.hpp"
#include "cuda/runtime/host_block.hpp"

#ifdef __CUDA_ARCH__
#include "cuda/resample/matrix/products_gpu.cuh"
#else
#include "cuda/resample/matrix/host_sums.hpp"

namespace cudafft {

// In pairs of integers, a weight has 14 fractional bits, and a sample between the products has 6.
inline constexpr int kWeightBits = 14;
inline constexpr int kTileBits = 6;

// A panel's outputs are in groups that are summed at once, one channel of one output in each lane.
struct WeightPlace {
  int group;
  int lanes;
  float* first;  // the weight of the panel's first input; the next is `lanes` on
};

inline WeightPlace weight_place(const ResizeMatrix& matrix, const MatrixKind& kind, int panel, int output) {
  const int lanes = kind.across ? HostBlock::kLanes : 4;
  const int group = output * kind.channels / lanes;
  float* weights = reinterpret_cast<float*>(matrix.weights(panel));
  return {group, lanes, weights + group * matrix.length * lanes + output * kind.channels % lanes};
}

// `output` and `input` count from the panel's first.
inline void set_weight(const ResizeMatrix& matrix, const MatrixKind& kind, int panel, int output, int input,
                       float weight) {
  const auto [group, lanes, first] = weight_place(matrix, kind, panel, output);
  for (int c = 0; c < kind.channels; ++c) first[input * lanes + c] = weight;
  if (weight == 0) return;
  ResizeMatrix::Spans& spans = matrix.spans(panel);
  spans.begin[group] = spans.end[group] == 0 ? input : min(spans.begin[group], input);
  spans.end[group] = max(spans.end[group], input + 1);
}

// Follows all of a panel's `set_weight`, and makes an output's weights add up to 1 in the precision that the
// products use. For pairs of integers, it rounds their running total, and packs them in place.
inline void restore_sum(const ResizeMatrix& matrix, const MatrixKind& kind, int panel, int output) {
  if (!host_sums_pairs(kind.sample_bytes, kind.weighting)) return;
  const WeightPlace place = weight_place(matrix, kind, panel, output);
  double total = 0;
  int rounded = 0;
  const auto next = [&](int input) {
    total += place.first[input * place.lanes];
    const int before = std::exchange(rounded, static_cast<int>(std::lrint(total * (1 << kWeightBits))));
    return static_cast<int16_t>(rounded - before);
  };
  for (int k = 0; k < matrix.length / 2; ++k) {
    const int16_t pair[2] = {next(2 * k), next(2 * k + 1)};
    for (int c = 0; c < kind.channels; ++c) memcpy(place.first + k * place.lanes + c, pair, sizeof pair);
  }
}

// `kThreads` neighbouring items of a phase make each call together.
template <class Sample, int Channels, Weighting W>
class Products {
 public:
  static constexpr int kThreads = 1;

  // Resizes the rows from each of `tops`, of which `count` are used, into the part of as many consecutive
  // tiles that belongs to `strip`. Colours are multiplied by their weights.
  static void across(const SampleRows& from, const ResizeMatrix& matrix, int strip, const int (&tops)[2],
                     int count, uint8_t* tiles) {
    Row* rows = reinterpret_cast<Row*>(tiles);
    for (int i = 0; i < count * kTileRows; i += kRows)
      across_rows(from, matrix, strip, tops[i / kTileRows] + i % kTileRows, rows + i / kTerms);
  }

  // Resizes the columns of the consecutive tiles that `panel` spans, divides by alpha, and stores the result
  // as the frame's tile (column, panel).
  static void down(const uint8_t* tiles, const ResizeMatrix& matrix, int panel, int column,
                   const SampleRows to) {
    const Row* rows = reinterpret_cast<const Row*>(tiles);
    const ResizeMatrix::Spans& spans = matrix.spans(panel);
    constexpr int kVectors = 2 * kLanes / kSamples;  // of the frame, from two of sums
    for (int quarter = 0; quarter < 4; ++quarter) {
      const uint8_t* weights = matrix.weights(panel) + 4 * sizeof(float) * quarter * matrix.length;
      CUDAFFT_ROLLED
      for (int left = 0; left < kTileColumns / kLanes; left += 2) {
        Lanes sums[4][2];
        CUDAFFT_UNROLL
        for (auto& row : sums) row[0] = row[1] = half_of(kWeightBits + kTileBits);
        add_products(
            sums, spans.begin[quarter] / kTerms, divide_up(spans.end[quarter], kTerms),
            [&](int row, ptrdiff_t k) { return repeated<1>(weights, 4 * k + row); },
            [&](ptrdiff_t k, int v) { return rows[k][left + v]; });
        CUDAFFT_UNROLL
        for (int v = 0; v < kVectors; ++v) {
          Vector vectors[4];
          CUDAFFT_UNROLL
          for (int i = 0; i < 4; ++i) vectors[i] = encode(sums[i] + v, to);
          to.store<Sample, W>((column * kTileColumns + left * kLanes) / kSamples + v,
                              panel * kTileRows + 4 * quarter, 1, vectors);
        }
      }
    }
  }

 private:
  using Floats = HostBlock::Floats;
  using Integers = Ints<Floats>;
  static constexpr int kLanes = HostBlock::kLanes;
  static constexpr int kSamples = kVectorSamples<Sample>;
  // The terms of a sum that one lane holds: a float, or the 16-bit integers of two neighbouring inputs.
  static constexpr int kTerms = host_sums_pairs(sizeof(Sample), W) ? 2 : 1;
  using Lanes = std::conditional_t<kTerms == 2, Pairs, Floats>;
  using Row = Lanes[kTileColumns / kLanes];  // of a tile, or two of them
  // Rows are resized so many at once, from so many vectors at a time.
  static constexpr int kRows = 8;
  static constexpr int kChunk = 35;  // odd, so that the rows fall in different sets of the cache

  static void across_rows(const SampleRows& from, const ResizeMatrix& matrix, int strip, int top, Row* sink) {
    constexpr int kGroups = strip_samples(Channels) / kLanes;
    constexpr int kDecoded = kSamples / kTerms / kLanes;  // from a vector
    constexpr int kSteps = kSamples / kTerms / Channels;  // of a sum, in a vector
    const ResizeMatrix::Spans& spans = matrix.spans(strip);
    const int first = matrix.band.first(strip);
    int rows[kRows];
    for (int i = 0; i < kRows; ++i) rows[i] = min(top + i, from.height - 1);
    Lanes partial[kGroups][kRows];
    for (int begin = 0; begin < matrix.band.count; begin += kChunk) {
      const int end = min(begin + kChunk, matrix.band.count);
      Lanes values[kRows][kChunk * kDecoded];
      for (int k = begin; k < end; ++k) {
        Vector vectors[kRows];
        from.load<Sample, W>(matrix.wrapped(first + k), rows, vectors);
        CUDAFFT_UNROLL
        for (int i = 0; i < kRows; ++i) decode(vectors[i], from, values[i] + (k - begin) * kDecoded);
      }
      CUDAFFT_ROLLED
      for (int group = 0; group < kGroups; ++group) {
        const int skipped = begin * kSteps;
        const Lanes* weights =
            reinterpret_cast<const Lanes*>(matrix.weights(strip)) + group * matrix.length + skipped;
        Lanes sums[kRows][1];
        CUDAFFT_UNROLL
        for (int i = 0; i < kRows; ++i)
          sums[i][0] = begin > 0 ? partial[group][i] : half_of(kWeightBits - kTileBits);
        add_products(
            sums, max(spans.begin[group] / kTerms - skipped, 0),
            min(divide_up(spans.end[group], kTerms), end * kSteps) - skipped,
            [&](int row, ptrdiff_t k) { return repeated<Channels>(values[row], k); },
            [&](ptrdiff_t k, int) { return weights[k]; });
        const int place = (strip * kGroups + group) % (kTileColumns / kLanes);
        CUDAFFT_UNROLL
        for (int i = 0; i < kRows; ++i) {
          if (end < matrix.band.count) {
            partial[group][i] = sums[i][0];
          } else if constexpr (kTerms == 1) {
            sink[i][place] = sums[i][0];
          } else if (i % 2 == 0) {
            constexpr int kDropped = kWeightBits - kTileBits;
            sink[i / 2][place] = (sums[i][0] >> kDropped & 0xffff) | sums[i + 1][0] >> kDropped << 16;
          }
        }
      }
    }
  }

  // What a sum starts from, so that dropping its low `bits` rounds it.
  static Lanes half_of(int bits) {
    if constexpr (kTerms == 2) return Lanes{} + (1 << (bits - 1));
    return Lanes{};
  }

  // The run of `Count` lanes at `index`, again and again: each channel goes to the lanes that sum it.
  template <int Count>
  static Lanes repeated(const void* runs, ptrdiff_t index) {
    const uint8_t* first = static_cast<const uint8_t*>(runs) + index * Count * sizeof(float);
    if constexpr (Count == 1) {
      return bits_as<Lanes>(from_lanes<Floats>([run = load_as<float>(first)](int) { return run; }));
    } else if constexpr (Count == 2) {
      const auto run = load_as<double>(first);
      return bits_as<Lanes>(typename VectorOf<double, 4>::Type{run, run, run, run});
    } else {
      const auto run = load_as<__uint128_t>(first);
      return bits_as<Lanes>(typename VectorOf<__uint128_t, 2>::Type{run, run});
    }
  }

  // Each lane's pixel's alpha, which every format keeps first or last.
  static Floats alphas(Floats values, int alpha) {
    const auto all = [&](int channel) {
      return from_lanes<Floats>([&](int lane) { return values[(lane & -Channels) + channel]; });
    };
    return alpha == 0 ? all(0) : all(Channels - 1);
  }

  // 1 in the lanes that hold alpha.
  static Floats colors_of(Floats values, int alpha) {
    const Integers channels = Integers{0, 1, 2, 3, 4, 5, 6, 7} & (Channels - 1);
    return channels == alpha ? Floats{} + 1 : values;
  }

  template <class T, int Count>
  struct VectorOf {
    // NOLINTNEXTLINE(modernize-use-using): GCC drops the attribute from an alias
    typedef T Type __attribute__((vector_size(Count * sizeof(T))));
  };

  // These three are spelt as GCC needs them to stay in vector registers.
  static void decode(const Vector& words, const SampleRows& /*from*/, Pairs* values) {
    auto bytes = bits_as<typename VectorOf<uint8_t, 16>::Type>(words);
    // Each channel of a pixel goes beside that of the next.
    if constexpr (Channels == 2)
      bytes = __builtin_shufflevector(bytes, bytes, 0, 2, 1, 3, 4, 6, 5, 7, 8, 10, 9, 11, 12, 14, 13, 15);
    if constexpr (Channels == 4)
      bytes = __builtin_shufflevector(bytes, bytes, 0, 4, 1, 5, 2, 6, 3, 7, 8, 12, 9, 13, 10, 14, 11, 15);
    *values = bits_as<Pairs>(__builtin_convertvector(bytes, typename VectorOf<uint16_t, 16>::Type));
  }

  static void decode(const Vector& words, const SampleRows& from, Floats* values) {
    const auto samples = bits_as<typename VectorOf<Sample, kSamples>::Type>(words);
    const auto wide = __builtin_convertvector(samples, typename VectorOf<uint16_t, kSamples>::Type);
    const auto widest = __builtin_convertvector(wide, typename VectorOf<int32_t, kSamples>::Type);
    Integers stored[kSamples / kLanes];
    memcpy(stored, &widest, sizeof stored);
    CUDAFFT_UNROLL
    for (int i = 0; i < kSamples / kLanes; ++i) {
      values[i] = to_floats<Floats>(sizeof(Sample) == 1 ? stored[i] : stored[i] >> from.codec.shift);
      if constexpr (W != Weighting::none)
        values[i] = weight_of_alpha(alphas(values[i], from.alpha)) * colors_of(values[i], from.alpha);
    }
  }

  static Vector encode(const Lanes* sums, const SampleRows& to) {
    const auto codes = [&](Lanes values) {
      if constexpr (W != Weighting::none)
        values *= colors_of(inverse_weight(alphas(values, to.alpha)), to.alpha);
      if constexpr (kTerms == 2) {
        return clamp(values >> (kWeightBits + kTileBits), Pairs{}, Pairs{} + UINT8_MAX);
      } else {
        return to.codec.place<Sample>(quantize(values, to.codec.max_value));
      }
    };
    using Stored = typename VectorOf<Sample, 2 * kSamples>::Type;
    if constexpr (sizeof(Sample) == 1) {
      const auto both = bits_as<Stored>(codes(sums[0]) | codes(sums[1]) << 8);
      return bits_as<Vector>(
          __builtin_shufflevector(both, both, 0, 4, 8, 12, 16, 20, 24, 28, 1, 5, 9, 13, 17, 21, 25, 29));
    } else {
      const auto words = bits_as<Stored>(codes(sums[0]));
      return bits_as<Vector>(__builtin_shufflevector(words, words, 0, 2, 4, 6, 8, 10, 12, 14));
    }
  }
};

}  // namespace cudafft
#endif
