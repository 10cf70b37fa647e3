// The first half of measuring noise: the spectra of blocks spread over a plane, each summed in three bands.
#pragma once

#include "cuda/filters/denoise/rules.hpp"

namespace cudafft {

// Mean powers, scaled so that white noise gives its variance.
struct Bands {
  float low;     // both frequencies are under 1/8
  float middle;  // what the others leave
  float high;    // both are over 1/4
};

// How far a block can be trusted to show the noise.
enum class Trust : uint8_t {
  full,
  clipped,  // saturation has cut some of it off
  none,     // it lies partly in a bar or another painted area
};

struct BlockSurvey {
  Bands picture;
  Bands change;  // since the previous frame
  Trust trust;
  bool repeated;
};

struct NoiseSurveyKernel {
  static constexpr int kMaxThreads = 256;
  static constexpr int kMinBlocks = 2;
  static constexpr int kSize = 16;
  static constexpr int kBlocks = 8;  // for each kernel block

  Plane picture;
  Plane change;  // optional: `picture` less its prediction
  BlockMap<Prediction> predictions;
  Plane sources[3];  // the components that `picture` is made of; the last two are optional
  float limits[4];   // the values at which they may have been clipped
  float black;       // in `picture`
  float level;       // an 8-bit level in `picture`
  int columns;
  int rows;
  BlockSurvey* surveys;

 private:
  static constexpr int kHalf = kSize / 2;

  struct RowSurvey {
    float first;
    float last;
    uint8_t clipped;
    uint8_t same_as_neighbour;
    bool painted;
  };

 public:
  template <class T>
  struct Shared {
    static constexpr int kGroups = kBlocks / kLanesOf<T>;
    ComplexOf<T> bins[2][kSize][kHalf + 1][kGroups];
    T sums[2][3][kHalf][kGroups];
    RowSurvey rows[kSize][kBlocks];
  };

  template <class Block>
  CUDAFFT_HD void operator()(Block block) const {
    using T = typename Block::Floats;
    constexpr int kGroups = Shared<T>::kGroups;
    Shared<T>& shared = *block.template shared<Shared<T>>();
    const int first = block.index * kBlocks;
    const int planes = change.exists() ? 2 : 1;
    block.each(planes * kSize * kGroups, [&](int item) {
      const int group = item % kGroups;
      const int row = item / kGroups % kSize;
      const int plane = item / (kGroups * kSize);
      T samples[kSize] = {};
      for (int lane = 0; lane < kLanesOf<T>; ++lane) {
        const int index = group * kLanesOf<T> + lane;
        const int x = left_of(first + index);
        const int y = top_of(first + index) + row;
        float run[kSize];
        (plane == 0 ? picture : change).load(x, y, run);
        if (plane == 0) shared.rows[row][index] = survey_row(x, y, run);
        CUDAFFT_UNROLL
        for (int n = 0; n < kSize; ++n) set_lane(samples[n], lane, run[n]);
      }
      ComplexOf<T> bins[kHalf];
      analyse(samples, bins);
      CUDAFFT_UNROLL
      for (int k = 0; k < kHalf; ++k) shared.bins[plane][row][k][group] = bins[k];
    });
    block.each(planes * kHalf * kGroups, [&](int item) {
      const int group = item % kGroups;
      const int column = item / kGroups % kHalf;
      const int plane = item / (kGroups * kHalf);
      SpectrumColumn<kSize, T> spectrum;
      spectrum.analyse_rows([&](int row) { return shared.bins[plane][row][column][group]; }, column == 0);
      T sums[3] = {};
      CUDAFFT_UNROLL
      for (int k = 0; k < kHalf; ++k) {
        const T power =
            squared_magnitude(spectrum.bins[kHalf + k]) + squared_magnitude(spectrum.bins[kHalf - 1 - k]);
        if (k < 2 && column < 2) {
          sums[0] += power;
        } else if (k >= 4 && column >= 4) {
          sums[2] += power;
        } else {
          sums[1] += power;
        }
      }
      CUDAFFT_UNROLL
      for (int band = 0; band < 3; ++band) shared.sums[plane][band][column][group] = sums[band];
    });
    block.each_unsynced(lesser(kBlocks, columns * rows - first),
                        [&](int index) { surveys[first + index] = survey_block(shared, first, index); });
  }

 private:
  // Blocks are spread evenly, on the temporal filter's grid.
  static CUDAFFT_HD int place(int index, int count, int length) {
    const int places = greater(length - kSize, 0) / kHistoryHop + 1;
    return lesser((2 * index + 1) * places / (2 * count), places - 1) * kHistoryHop;
  }
  CUDAFFT_HD int left_of(int block) const { return place(block % columns, columns, picture.width); }
  CUDAFFT_HD int top_of(int block) const { return place(block / columns, rows, picture.height); }

  // A bar that has been through an encoder is no longer quite constant.
  template <class F>
  CUDAFFT_HD bool is_painted(F sample) const {
    float least = sample(0);
    float most = least;
    CUDAFFT_UNROLL
    for (int n = 1; n < kSize; ++n) {
      least = lesser(least, sample(n));
      most = greater(most, sample(n));
    }
    return least == most || greater(most - black, black - least) < 2.5F * level;
  }

  CUDAFFT_HD RowSurvey survey_row(int x, int y, const float (&run)[kSize]) const {
    int same = 0;
    for (int n = 1; n < kSize; ++n) same += run[n] == run[n - 1];
    int clipped = 0;
    for (const Plane& source : sources) {
      if (!source.exists()) break;
      float codes[kSize];
      source.load(x, y, codes);
      for (const float code : codes) {
        clipped += (code == limits[0]) | (code == limits[1]) | (code == limits[2]) | (code == limits[3]);
      }
    }
    return {run[0], run[kSize - 1], static_cast<uint8_t>(clipped), static_cast<uint8_t>(same),
            is_painted([&](int n) { return run[n]; })};
  }

  template <class T>
  CUDAFFT_HD BlockSurvey survey_block(const Shared<T>& shared, int first, int index) const {
    const auto bands = [&](int plane, float scale) {
      const auto mean = [&](int band, int bins) {
        float sum = 0;
        for (const auto& column : shared.sums[plane][band]) {
          sum += lane_of(column[index / kLanesOf<T>], index % kLanesOf<T>);
        }
        return sum * scale * (1.F / (bins * kHalf * kHalf));
      };
      return Bands{mean(0, 8), mean(1, 88), mean(2, 32)};
    };
    int clipped = 0;
    int same = 0;
    bool painted = is_painted([&](int n) { return shared.rows[n][index].first; }) ||
                   is_painted([&](int n) { return shared.rows[n][index].last; });
    for (const auto& row : shared.rows) {
      clipped += row[index].clipped;
      same += row[index].same_as_neighbour;
      painted |= row[index].painted;
    }
    BlockSurvey survey{};
    const int samples = kSize * kSize * (sources[1].exists() ? 3 : 1);
    survey.trust = painted ? Trust::none : 32 * clipped >= samples ? Trust::clipped : Trust::full;
    // Noise leaves few neighbours equal, so the power of text and drawings is none of it.
    survey.picture = bands(0, 2 * same > kSize * kSize ? 0 : 1);
    if (change.exists()) {
      const Prediction before =
          predictions.near(left_of(first + index) + kHalf, top_of(first + index) + kHalf);
      survey.change = bands(1, 1 / (1 + before.variance));
      survey.repeated = before.repeated;
    }
    return survey;
  }
};

}  // namespace cudafft
