// The first step in measuring noise: the spectra of blocks spread over a plane, and of their changes since
// the previous frame.
#pragma once

#include "cuda/filters/denoise/cells.hpp"
#include "cuda/filters/denoise/motion_field.hpp"
#include "cuda/filters/denoise/noise_spectrum.hpp"
#include "cuda/filters/denoise/tile/tile_transform.hpp"

namespace cudafft {

// How far a block can be trusted to show the noise.
enum class Trust : uint8_t {
  full,
  clipped,  // saturation has cut some of it off
  frozen,   // it has not changed at all, so its change shows nothing
  none,     // it lies partly in a bar, in text, in a gradient or in another drawn area
};

// What blocks are ranked and grouped by.
struct alignas(16) BlockKey {
  float log_middle;  // log2 of the power at middle frequencies
  float log_upper;   // the same near the Nyquist frequency, where pictures have least
  float smoothness;  // from 0 to 1: its spectrum levels off towards frequency 0, as no picture's does
  uint8_t brightness;
  Trust trust;
};

struct alignas(16) BlockPowers {
  Rings rings;
  float high;      // where both frequencies are over 1/4
  float log_rise;  // log2 of ring 0 over ring 2
  // (E|d|)² / E d² of the differences between neighbours: 2/pi for Gaussian noise, less for strokes and
  // edges.
  float gaussianity;
  // log2 of the power on the two frequency axes over that just beside them. A noise's spectrum is smooth, so
  // this is near 0; lines of text and rulings make a ridge.
  float log_ridge;
  // The mean direction of the power at middle frequencies, with its angle doubled. Its length is 0 if no
  // direction leads, and 1 for stripes.
  ComplexOf<float> orientation;
};

// Of one plane's pictures, or of their changes. A change has half the power of the difference between frames.
struct Survey {
  static constexpr int kMostBlocks = 1024;  // enough to know sigma to 0.6%

  BlockKey keys[kMostBlocks];
  BlockPowers powers[kMostBlocks];
};

struct NoiseSurveyKernel {
  static constexpr int kMaxThreads = 256;
  static constexpr int kMinBlocks = 2;
  static constexpr int kSize = 16;
  static constexpr int kBlocks = 8;  // for each kernel block

  Plane picture;
  Plane previous;  // optional: `picture` a frame ago
  MotionField field;
  Plane sources[3];  // the components that `picture` is made of; the last two are optional
  float limits[4];   // the values at which they may have been clipped
  float black;       // in luma
  bool is_luma;
  const DataRange* range;
  BlockMap<Cell> luma_cells;
  Subsampling subsampling;
  int columns;
  int rows;
  Survey* surveys;  // of the picture, and then of the change

 private:
  static constexpr int kHalf = kSize / 2;
  static constexpr float kUnitPower = 2 * kHalf * kHalf;  // in `powers`, from white noise of variance 1

  struct Corner {
    int x;
    int y;
  };

  // Where a block lies, and what the earlier kernels found there.
  struct Place {
    Corner corner;
    Motion motion;
    uint8_t brightness;

    CUDAFFT_HD Corner earlier_corner() const {
      return {corner.x + static_cast<int>(rintf(motion.x)), corner.y + static_cast<int>(rintf(motion.y))};
    }
  };

  template <class T>
  struct RowSurvey {
    T first;
    T last;
    T least;
    T most;
    T steps;  // the sum of |d| between neighbours
    T squared_steps;
    T clipped;
    T equal_neighbours;
  };

 public:
  template <class T>
  struct Shared {
    static constexpr int kGroups = kBlocks / kLanesOf<T>;
    ComplexOf<T> bins[2][kSize][kHalf + 1][kGroups];
    T powers[2][kHalf][kHalf][kGroups];  // each of a bin and its mirror image
    T slants[2][kHalf][kHalf][kGroups];  // the bin's less its mirror image's
    RowSurvey<T> rows[kSize][kGroups];
    Place places[kBlocks];
  };

  template <class Block>
  CUDAFFT_HD void operator()(Block block) const {
    using T = typename Block::Floats;
    constexpr int kGroups = Shared<T>::kGroups;
    Shared<T>& shared = *block.template shared<Shared<T>>();
    constexpr int kWarp = 32;  // each plane gets its own, so that the two run side by side
    const int first = block.index * kBlocks;
    const int planes = previous.exists() ? 2 : 1;
    block.each(kBlocks, [&](int index) { shared.places[index] = place_of(first + index); });
    block.each(planes * kSize * kGroups, [&](int item) {
      analyse_row(shared, item / (kGroups * kSize), item / kGroups % kSize, item % kGroups);
    });
    block.each(planes * kHalf * kGroups, [&](int item) {
      analyse_column(shared, item / (kGroups * kHalf), item / kGroups % kHalf, item % kGroups);
    });
    block.each_unsynced(planes * kWarp, [&](int item) {
      const int index = item % kWarp;
      if (index >= min(kBlocks, columns * rows - first)) return;
      item < kWarp ? summarise<0>(shared, first, index) : summarise<1>(shared, first, index);
    });
  }

 private:
  // Blocks are spread evenly.
  static CUDAFFT_HD int spread(int index, int count, int length) {
    const int places = max(length - kSize, 0) / kBlockHop + 1;
    return min((2 * index + 1) * places / (2 * count), places - 1) * kBlockHop;
  }

  CUDAFFT_HD Place place_of(int block) const {
    const Corner corner{spread(block % columns, columns, picture.width),
                        spread(block / columns, rows, picture.height)};
    const int x = corner.x + kHalf;
    const int y = corner.y + kHalf;
    return {corner, previous.exists() ? field.at(x, y) : Motion{},
            luma_cells.near(x * subsampling.x, y * subsampling.y).brightness};
  }

  // One row of each lane's block.
  template <class T, class CornerOf>
  static CUDAFFT_HD void load_lanes(const Plane& plane, CornerOf corner_of, int row, T (&samples)[kSize]) {
    float runs[kLanesOf<T>][kSize];
    CUDAFFT_ROLLED
    for (int lane = 0; lane < kLanesOf<T>; ++lane)
      plane.load(corner_of(lane).x, corner_of(lane).y + row, runs[lane]);
    to_lanes<kSize>(reinterpret_cast<const float*>(runs), samples);
  }

  // Plane 1 is the previous frame, moved by whole samples.
  template <class T>
  CUDAFFT_HD void analyse_row(Shared<T>& shared, int plane, int row, int group) const {
    const auto place = [&](int lane) -> const Place& { return shared.places[group * kLanesOf<T> + lane]; };
    T samples[kSize];
    if (plane == 0) {
      const auto corner = [&](int lane) { return place(lane).corner; };
      load_lanes(picture, corner, row, samples);
      RowSurvey<T> survey = survey_row(samples);
      CUDAFFT_ROLLED
      for (int i = 0; i < 3; ++i) {
        if (!sources[i].exists()) continue;
        T codes[kSize];
        load_lanes(sources[i], corner, row, codes);
        survey.clipped += count_clipped(codes);
      }
      shared.rows[row][group] = survey;
    } else {
      load_lanes(previous, [&](int lane) { return place(lane).earlier_corner(); }, row, samples);
      const T gain = from_lanes<T>([&](int lane) { return place(lane).motion.gain; });
      const T offset = from_lanes<T>([&](int lane) { return place(lane).motion.offset; });
      CUDAFFT_UNROLL
      for (T& sample : samples) sample = gain * sample + offset;
    }
    ComplexOf<T> bins[kHalf];
    analyse(samples, bins);
    CUDAFFT_UNROLL
    for (int k = 0; k < kHalf; ++k) shared.bins[plane][row][k][group] = bins[k];
  }

  // The rest of the motion turns the bins' phases: unlike interpolation, that weakens neither detail nor
  // noise.
  template <class T>
  CUDAFFT_HD void subtract_previous(const Shared<T>& shared, int column, int group,
                                    SpectrumColumn<kSize, T>& spectrum) const {
    T right{};
    T down{};
    for (int lane = 0; lane < kLanesOf<T>; ++lane) {
      const Motion& motion = shared.places[group * kLanesOf<T> + lane].motion;
      set_lane(right, lane, (motion.x - rintf(motion.x)) / kSize);
      set_lane(down, lane, (motion.y - rintf(motion.y)) / kSize);
    }
    SpectrumColumn<kSize, T> before;
    before.analyse_rows([&](int row) { return shared.bins[1][row][column][group]; }, column == 0);
    const ComplexOf<T> across = phasor(right * (column + 0.5F));
    CUDAFFT_UNROLL
    for (int k = 0; k < kHalf; ++k) {
      const ComplexOf<T> along = phasor(down * (k + 0.5F));
      spectrum.bins[kHalf + k] = spectrum.bins[kHalf + k] - before.bins[kHalf + k] * (along * across);
      spectrum.bins[kHalf - 1 - k] =
          spectrum.bins[kHalf - 1 - k] - before.bins[kHalf - 1 - k] * (along * conjugate(across));
    }
  }

  // Plane 1 is the change.
  template <class T>
  CUDAFFT_HD void analyse_column(Shared<T>& shared, int plane, int column, int group) const {
    SpectrumColumn<kSize, T> spectrum;
    spectrum.analyse_rows([&](int row) { return shared.bins[0][row][column][group]; }, column == 0);
    if (plane == 1) subtract_previous(shared, column, group, spectrum);
    CUDAFFT_UNROLL
    for (int k = 0; k < kHalf; ++k) {
      const T own = squared_magnitude(spectrum.bins[kHalf + k]);
      const T mirrored = squared_magnitude(spectrum.bins[kHalf - 1 - k]);
      shared.powers[plane][k][column][group] = own + mirrored;
      shared.slants[plane][k][column][group] = own - mirrored;
    }
  }

  template <class T>
  static CUDAFFT_HD RowSurvey<T> survey_row(const T (&run)[kSize]) {
    RowSurvey<T> row{run[0], run[kSize - 1], run[0], run[0], {}, {}, {}, {}};
    CUDAFFT_UNROLL
    for (int n = 1; n < kSize; ++n) {
      const T step = run[n] - run[n - 1];
      row.least = min(row.least, run[n]);
      row.most = max(row.most, run[n]);
      row.steps += max(step, -step);
      row.squared_steps += step * step;
      row.equal_neighbours += step == 0 ? 1.F : 0.F;
    }
    return row;
  }

  template <class T>
  CUDAFFT_HD T count_clipped(const T (&codes)[kSize]) const {
    T count{};
    CUDAFFT_UNROLL
    for (const T& code : codes) {
      const auto at_limit =
          (code == limits[0]) | (code == limits[1]) | (code == limits[2]) | (code == limits[3]);
      count += at_limit ? 1.F : 0.F;
    }
    return count;
  }

  template <class T>
  static CUDAFFT_HD RowSurvey<float> row_of(const Shared<T>& shared, int row, int index) {
    const RowSurvey<T>& rows = shared.rows[row][index / kLanesOf<T>];
    const auto own = [&](const T& lanes) { return lane_of(lanes, index % kLanesOf<T>); };
    return {own(rows.first), own(rows.last),          own(rows.least),   own(rows.most),
            own(rows.steps), own(rows.squared_steps), own(rows.clipped), own(rows.equal_neighbours)};
  }

  // Whether a row or column of a block lies in a black bar. One that has been through an encoder is no longer
  // quite constant.
  CUDAFFT_HD bool is_black(float least, float most, float level) const {
    return is_luma && max(most - black, black - least) < 2.5F * level;
  }

  // Whether it lies in a flat area or a gradient: rounding varies a ramp's steps by 1/4 at most.
  static CUDAFFT_HD bool is_straight(const RowSurvey<float>& line) {
    const float rise = line.last - line.first;
    return line.squared_steps - rise * rise * (1.F / (kSize - 1)) < 0.27F * (kSize - 1);
  }

  template <class T>
  static CUDAFFT_HD float of_block(const T* groups, int index) {
    return lane_of(groups[index / kLanesOf<T>], index % kLanesOf<T>);
  }

  // A computed gradient has nothing off the frequency axes but its rounding to code values, a power of 1/12.
  template <class T>
  static CUDAFFT_HD bool is_gradient(const Shared<T>& shared, int index) {
    float sum = 0;
    CUDAFFT_UNROLL
    for (int row = 1; row < kHalf; ++row) {
      CUDAFFT_UNROLL
      for (int column = 1; column < kHalf; ++column) sum += of_block(shared.powers[0][row][column], index);
    }
    return sum < 0.13F * kUnitPower * (kHalf - 1) * (kHalf - 1);
  }

  template <class T>
  CUDAFFT_HD Trust trust_of(const Shared<T>& shared, int index, float& gaussianity) const {
    const float level = range->level;
    bool in_bar = false;
    bool constant = false;
    bool straight = false;
    const auto note_line = [&](const RowSurvey<float>& line) {
      in_bar |= is_black(line.least, line.most, level);
      constant |= line.least == line.most;
      straight |= is_straight(line);
    };
    RowSurvey<float> all{0, 0, 1e9F, -1e9F, 0, 0, 0, 0};
    float sides[2][kSize];
    CUDAFFT_UNROLL
    for (int n = 0; n < kSize; ++n) {
      const RowSurvey<float> row = row_of(shared, n, index);
      note_line(row);
      sides[0][n] = row.first;
      sides[1][n] = row.last;
      all.least = min(all.least, row.least);
      all.most = max(all.most, row.most);
      all.steps += row.steps;
      all.squared_steps += row.squared_steps;
      all.clipped += row.clipped;
      all.equal_neighbours += row.equal_neighbours;
    }
    note_line(survey_row(sides[0]));
    note_line(survey_row(sides[1]));
    constexpr float kSteps = kSize * (kSize - 1);
    const float equal = all.equal_neighbours / kSteps;
    const float clipped = all.clipped * (sources[1].exists() ? 1 / 3.F : 1) / (kSize * kSize);
    // Neighbours that were both clipped say nothing of the noise's distribution. White paper is clipped too,
    // but has more equal neighbours than chance gives.
    const float by_chance = clipped * clipped;
    const float is_noise = ramp(by_chance * reciprocal(equal + 0.02F), 0.6F, 0.8F);
    const float counted = kSteps * (1 - is_noise * min(equal, by_chance));
    gaussianity = all.steps * all.steps * reciprocal(counted * all.squared_steps + kTiny);
    const float span = (all.most - all.least) * reciprocal(level);
    // A smooth area of a clean photo has such lines too, and is evidence that there is little noise.
    const bool ruled = (straight && span > 12.25F) || (constant && equal > 0.93F);
    if (in_bar || ruled || drawn(equal, span) > 0.51F || is_gradient(shared, index)) return Trust::none;
    return clipped > 0.031F ? Trust::clipped : Trust::full;
  }

  template <int Plane, class T>
  static CUDAFFT_HD BlockPowers powers_of(const Shared<T>& shared, int index, float scale) {
    // The change's last bins are mixed with those beyond the Nyquist frequency, whose phases turn the other
    // way.
    constexpr int kBins = kHalf - Plane;
    constexpr int kHigh = Rings::kCount;
    float sums[kHigh + 1] = {};
    int counts[kHigh + 1] = {};
    float cosines[Rings::kCount] = {};  // of twice the angle, weighted by power
    float sines[Rings::kCount] = {};
    float by_axis[2] = {};  // on it, and beside it
    CUDAFFT_UNROLL
    for (int row = 0; row < kBins; ++row) {
      CUDAFFT_UNROLL
      for (int column = 0; column < kBins; ++column) {
        if (row + column == 0) continue;  // any slope fills it
        const int ring = Rings::of_bin(column, row);
        const float power = of_block(shared.powers[Plane][row][column], index);
        const float slant = of_block(shared.slants[Plane][row][column], index);
        sums[ring] += power;
        ++counts[ring];
        const float u = column + 0.5F;
        const float v = row + 0.5F;
        cosines[ring] += power * ((u * u - v * v) / Rings::squared_radius(column, row));
        sines[ring] += slant * (2 * u * v / Rings::squared_radius(column, row));
        if (min(column, row) < 2 && max(column, row) > 1) by_axis[min(column, row)] += power;
        if (min(column, row) < kHalf / 2) continue;
        sums[kHigh] += power;
        ++counts[kHigh];
      }
    }
    const auto mean = [&](int i) { return sums[i] * scale * (1 / (kUnitPower * counts[i])); };
    BlockPowers powers{};
    CUDAFFT_UNROLL
    for (int r = 0; r < Rings::kCount; ++r) powers.rings.power[r] = mean(r);
    powers.high = mean(kHigh);
    powers.log_ridge = log2f((by_axis[0] + 1) * reciprocal(by_axis[1] + 1));
    // Each ring counts by its bins, and not by its power, so that the spectrum's shape does not matter.
    const int bins = counts[1] + counts[2] + counts[3] + counts[4] + counts[5];
    CUDAFFT_UNROLL
    for (int r = 1; r <= 5; ++r) {
      const float weight = 1.F * counts[r] / bins * reciprocal(sums[r] + kTiny);
      powers.orientation = powers.orientation + ComplexOf<float>{weight * cosines[r], weight * sines[r]};
    }
    return powers;
  }

  template <int Plane, class T>
  CUDAFFT_HD void summarise(const Shared<T>& shared, int first, int index) const {
    constexpr float kFloor = 0.02F;  // a quarter of what rounding to code values adds
    const int block = first + index;
    const Place& place = shared.places[index];
    // A change holds this frame's noise, and the previous one's times the gain.
    const float gain = Plane == 1 ? min(place.motion.gain, 1.F) : 0;
    float gaussianity = 0;
    Trust trust = trust_of(shared, index, gaussianity);
    BlockPowers powers = powers_of<Plane>(shared, index, reciprocal(1 + gain * gain));
    powers.gaussianity = gaussianity;
    if (!is_luma && fabsf(place.brightness - range->to_levels(black)) < 2.5F) trust = Trust::none;
    if (Plane == 1 && trust != Trust::none && place.motion.is_frozen()) trust = Trust::frozen;
    float logs[Rings::kCount];
    CUDAFFT_UNROLL
    for (int r = 0; r < Rings::kCount; ++r) logs[r] = log2f(powers.rings.power[r] + kFloor);
    powers.log_rise = clamp(logs[0] - logs[2], 0.F, 5.F);
    surveys[Plane].powers[block] = powers;
    surveys[Plane].keys[block] = {(logs[1] + logs[2] + logs[3] + logs[4]) / 4,
                                  (logs[4] + logs[5] + logs[6]) / 3, 1 - ramp(powers.log_rise, 1.6F, 2.6F),
                                  place.brightness, trust};
  }
};

}  // namespace cudafft
