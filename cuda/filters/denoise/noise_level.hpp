// The second half of measuring noise: from a plane's block surveys to one level, in one kernel block.
#pragma once

#include <cstring>

#include "cuda/filters/denoise/noise_survey.hpp"

namespace cudafft {

struct NoiseLevel {
  float variance;  // in code values squared
  bool confirmed;  // two frames differed by just such noise
};

struct NoiseLevelKernel {
  static constexpr int kMaxThreads = 512;
  static constexpr int kMinBlocks = 1;
  static constexpr int kBins = 1024;  // of power: 16 an octave
  static constexpr size_t kSharedBytes = sizeof(int) * 2 * kBins;

  const BlockSurvey* surveys;
  int count;
  bool follows;  // the surveys have changes, and `level` is the previous frame's
  NoiseLevel* level;
  float* variance_for_host;

  template <class Block>
  CUDAFFT_HD void operator()(Block block) const {
    const Trust needed = trust_needed(block);
    int* ranks = block.template shared<int>();
    block.each(2 * kBins, [&](int bin) { ranks[bin] = 0; });
    block.each(count, [&](int i) {
      if (surveys[i].trust > needed) return;
      block.atomic_add(&ranks[bin_of(surveys[i].picture)], 1);
      block.atomic_add(&ranks[kBins + bin_of(surveys[i].change)], 1);
    });
    block.scan(ranks, 2 * kBins);
    const int trusted = ranks[kBins - 1];
    // A block's share in the mean over the quarter that has the least power in the middle band.
    const auto share = [&](int bin, int ranked_earlier) {
      const float quarter = greater(trusted / 4.F, lesser(static_cast<float>(trusted), 8.F));
      const int before = bin > 0 ? ranks[bin - 1] : 0;
      return clamped((quarter - (before - ranked_earlier)) / (ranks[bin] - before), 0.F, 1.F) / quarter;
    };
    const auto contribution = [&](int i) {
      const BlockSurvey& survey = surveys[i];
      if (survey.trust > needed) return Quietest{};
      const float still = share(bin_of(survey.picture), 0);
      const float moving = share(kBins + bin_of(survey.change), trusted);
      return Quietest{scaled(survey.picture, still), scaled(survey.change, moving),
                      survey.repeated ? moving : 0};
    };
    const Quietest quietest =
        block.reduce(count, Quietest{}, contribution, [](const Quietest& a, const Quietest& b) {
          return Quietest{sum(a.picture, b.picture), sum(a.change, b.change), a.repeated + b.repeated};
        });
    block.each_unsynced(1, [&](int) {
      *level = is_scarce(trusted) ? NoiseLevel{}
               : follows          ? next_level(quietest, *level)
                                  : NoiseLevel{quietest.picture.high * kHighBias, false};
      *variance_for_host = level->variance;
    });
  }

 private:
  // Choosing the quietest blocks lowers their power: much in the band that chose them, a little in the next.
  static constexpr float kMiddleBias = 1.2F;
  static constexpr float kHighBias = 1.024F;

  struct Quietest {
    Bands picture;
    Bands change;
    float repeated;  // the share of the blocks in `change`
  };

  static CUDAFFT_HD Bands scaled(const Bands& a, float k) { return {a.low * k, a.middle * k, a.high * k}; }
  static CUDAFFT_HD Bands sum(const Bands& a, const Bands& b) {
    return {a.low + b.low, a.middle + b.middle, a.high + b.high};
  }

  // The leading bits of a float are a logarithm.
  static CUDAFFT_HD int bin_of(const Bands& bands) {
    constexpr int kLeastExponent = 127 - 20;
    int bits = 0;
    std::memcpy(&bits, &bands.middle, sizeof bits);
    return clamped((bits >> 19) - 16 * kLeastExponent, 0, kBins - 1);
  }

  CUDAFFT_HD bool is_scarce(int blocks) const { return 50 * blocks < count; }

  // Where most of the picture is clipped, what is left over is edges, and clipped blocks must do.
  template <class Block>
  CUDAFFT_HD Trust trust_needed(Block block) const {
    const int margin = block.reduce(
        count, 0,
        [&](int i) {
          return surveys[i].trust == Trust::full ? 7 : surveys[i].trust == Trust::clipped ? -1 : 0;
        },
        [](int a, int b) { return a + b; });
    return margin > 0 ? Trust::full : Trust::clipped;
  }

  // 0 up to `from`, 1 from `to`. Decisions are gradual, so that the level does not flicker at a threshold.
  static CUDAFFT_HD float ramp(float value, float from, float to) {
    return value <= from ? 0 : value >= to ? 1 : (value - from) / (to - from);
  }

  static CUDAFFT_HD NoiseLevel next_level(const Quietest& quietest, const NoiseLevel& previous) {
    const Bands& picture = quietest.picture;
    const Bands& change = quietest.change;
    const float in_picture = picture.high * kHighBias;
    // Texture stays from frame to frame, and noise does not.
    float variance = lesser(in_picture, change.high * 1.15F);
    // Encoders and cameras take the high band out of noise. What then differs between frames is noise still,
    // unless it grows towards low frequencies as pictures do.
    const float noise_like = 1 - ramp(change.low, 3 * change.middle, 6 * change.middle);
    variance = greater(variance, noise_like * lesser(picture.middle, change.middle));
    // A repeated frame has no change to judge by. It keeps a confirmed level; failing that, a flat spectrum
    // is noise and a falling one is texture.
    const float if_repeated =
        previous.confirmed
            ? previous.variance
            : in_picture * (1 - ramp(picture.middle * kMiddleBias, 2 * in_picture, 3 * in_picture));
    const float repeated = ramp(quietest.repeated, 0.1F, 0.5F);
    variance += repeated * (if_repeated - variance);
    const bool confirmed =
        repeated > 0.5F ? previous.confirmed : noise_like > 0.5F && change.high < 2 * variance;
    // Small changes are the measurement's own noise; a large one is a cut.
    const float least = lesser(variance, previous.variance);
    const float pace = 0.25F + 0.75F * ramp(greater(variance, previous.variance), 1.1F * least, 1.3F * least);
    return {previous.variance + pace * (variance - previous.variance), confirmed};
  }
};

}  // namespace cudafft
