// The second half of measuring noise: from a plane's block surveys to one level, in one kernel block.
#pragma once

#include <cstring>

#include "cuda/filters/denoise/noise_survey.hpp"

namespace cudafft {

struct NoiseLevel {
  float variance;    // in code values squared
  float in_picture;  // what the frame alone showed
  float uneven;      // from 0 to 1: how clearly typical blocks were noisier than the quietest
  bool confirmed;    // two frames differed by just such noise
};

struct NoiseLevelKernel {
  static constexpr int kMaxThreads = 256;
  static constexpr int kMinBlocks = 1;
  static constexpr int kBins = 768;  // of power: 16 an octave
  static constexpr size_t kSharedBytes = sizeof(int) * 2 * kBins;

  const BlockSurvey* surveys;
  int count;
  bool follows;  // the surveys have changes, and `level` is the previous frame's
  NoiseLevel* level;
  float* variance_for_host;

  template <class Block>
  CUDAFFT_HD void operator()(Block block) const {
    int* ranks = block.template shared<int>();
    block.each(2 * kBins, [&](int bin) { ranks[bin] = 0; });
    const Trust needed = trust_needed(block);
    block.each(count, [&](int i) {
      if (surveys[i].trust > needed) return;
      block.atomic_add(&ranks[bin_of(surveys[i].picture)], 1);
      block.atomic_add(&ranks[kBins + bin_of(surveys[i].change)], 1);
    });
    block.scan(ranks, 2 * kBins);
    const int trusted = ranks[kBins - 1];
    const float quarter = greater(trusted / 4.F, lesser(static_cast<float>(trusted), 8.F));
    // A block's weight in the mean over the quarter that starts at rank `from`. Blocks are ranked by their
    // power in the middle band.
    const auto weight = [&](int bin, float from) {
      const int before = bin > 0 ? ranks[bin - 1] : 0;
      const float inside = lesser<float>(ranks[bin], from + quarter) - greater<float>(before, from);
      return greater(inside, 0.F) * reciprocal((ranks[bin] - before) * quarter);
    };
    const auto of_block = [&](int i) {
      const BlockSurvey& survey = surveys[i];
      if (survey.trust > needed) return Findings{};
      const int change = kBins + bin_of(survey.change);
      return Findings::of(survey, weight(bin_of(survey.picture), 0), weight(change, trusted),
                          weight(change, trusted + (trusted - quarter) / 2));
    };
    const Findings found =
        block.reduce(count, Findings{}, of_block, [](const Findings& a, const Findings& b) { return a + b; });
    block.each_unsynced(1, [&](int) {
      const float seen = found.picture_high;
      *level = 50 * trusted < count ? NoiseLevel{}
               : follows            ? next_level(found, *level)
                                    : NoiseLevel{seen, seen, 0, false};
      *variance_for_host = level->variance;
    });
  }

 private:
  // 0 up to `from`, 1 from `to`. Decisions are gradual, so that the level does not flicker at a threshold.
  static CUDAFFT_HD float ramp(float value, float from, float to) {
    return value <= from ? 0 : value >= to ? 1 : (value - from) * reciprocal(to - from);
  }

  struct Findings {
    // Means over the quarter of the blocks whose pictures are quietest.
    float picture_middle;
    float picture_high;
    // Means over the quarter that changed least.
    float change_high;
    float flat_change;  // the share whose change has a spectrum as flat as noise's; a cut's is not
    float repeated;
    // Of the middle quarter by change, those whose change is flat and is much of their picture: their share,
    // and that times their mean power.
    float renewed;
    float renewed_power;

    // The weights are the block's in each of the three groups.
    static CUDAFFT_HD Findings of(const BlockSurvey& survey, float quiet, float steady, float typical) {
      const Bands& picture = survey.picture;
      const Bands& change = survey.change;
      const float flat = 1 - ramp(change.low, 3 * change.middle, 5 * change.middle);
      const float noisy = typical * flat * ramp(change.middle, 0.15F * picture.middle, 0.3F * picture.middle);
      // Choosing the quietest blocks lowers their power: much in the band that chose them, a little in the
      // next.
      return {1.2F * quiet * picture.middle,
              1.024F * quiet * picture.high,
              steady * change.high,
              steady * flat,
              survey.repeated ? steady : 0,
              noisy,
              noisy * lesser(change.middle, picture.middle)};
    }

    CUDAFFT_HD Findings operator+(const Findings& other) const {
      return {picture_middle + other.picture_middle,
              picture_high + other.picture_high,
              change_high + other.change_high,
              flat_change + other.flat_change,
              repeated + other.repeated,
              renewed + other.renewed,
              renewed_power + other.renewed_power};
    }

    // An encoder takes noise out of the high band and out of some blocks altogether, so the quietest show too
    // little.
    CUDAFFT_HD float renewed_variance() const {
      return renewed > 0 ? renewed_power / renewed * ramp(renewed, 0.15F, 0.35F) : 0;
    }
  };

  // The leading bits of a float are a logarithm.
  static CUDAFFT_HD int bin_of(const Bands& bands) {
    constexpr int kLeastExponent = 127 - 14;
    int bits = 0;
    std::memcpy(&bits, &bands.middle, sizeof bits);
    return clamped((bits >> 19) - 16 * kLeastExponent, 0, kBins - 1);
  }

  // Where most of the picture is clipped, what is left over is edges, and clipped blocks must do.
  template <class Block>
  CUDAFFT_HD Trust trust_needed(Block block) const {
    const auto vote = [&](int i) {
      return surveys[i].trust == Trust::full ? 7 : surveys[i].trust == Trust::clipped ? -1 : 0;
    };
    return block.reduce(count, 0, vote, [](int a, int b) { return a + b; }) > 0 ? Trust::full
                                                                                : Trust::clipped;
  }

  static CUDAFFT_HD NoiseLevel next_level(const Findings& found, const NoiseLevel& previous) {
    // Texture stays from frame to frame, and noise does not.
    // Where the noise has just risen, the change shows as little as half of it.
    const float risen = ramp(found.picture_high, 1.2F * previous.in_picture, 3 * previous.in_picture);
    const float if_changed = lesser(found.picture_high, (1.1F + risen) * found.change_high);
    // A repeated frame has no change to judge by. It keeps a confirmed level; failing that, a flat spectrum
    // is noise and a falling one is texture.
    const float falling = ramp(found.picture_middle, 2 * found.picture_high, 3 * found.picture_high);
    const float if_repeated = previous.confirmed ? previous.variance : found.picture_high * (1 - falling);
    const float repeated = ramp(found.repeated, 0.1F, 0.5F);
    float variance = if_changed + repeated * (if_repeated - if_changed);
    // Even, white noise is left to the quietest blocks, which have the least picture in them. A cut can look
    // like uneven noise, but only for one frame.
    const float renewed = found.renewed_variance();
    const float uneven = ramp(renewed, 1.35F * variance, 1.8F * variance);
    variance += uneven * ramp(previous.uneven, 0, 0.25F) * (renewed - variance);
    const bool confirmed =
        repeated > 0.5F ? previous.confirmed : found.change_high < 2 * variance && found.flat_change > 0.5F;
    // Small changes are the measurement's own noise; a large one is a cut.
    const float least = lesser(variance, previous.variance);
    const float pace = 0.25F + 0.75F * ramp(greater(variance, previous.variance), 1.1F * least, 1.3F * least);
    return {previous.variance + pace * (variance - previous.variance), found.picture_high, uneven, confirmed};
  }
};

}  // namespace cudafft
