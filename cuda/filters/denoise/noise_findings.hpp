// The second step in measuring noise: a survey's quietest blocks are found, brightness for brightness, and
// averaged. They have the least picture in them.
#pragma once

#include "cuda/filters/denoise/noise_survey.hpp"

namespace cudafft {

struct NoiseFindings {
  // Powers are at the frame's mean level of noise.
  BlockPowers quiet;          // the mean of the quietest quarter
  float squared_orientation;  // the mean of theirs
  // Of a quarter just above the median.
  float typical_middle;  // ring 2
  float typical_high;
  BrightnessCurve curve;
  float evenness;  // the share of the blocks with at most 2 to 4 times the quiet ones' power
  float shown;     // the share of the blocks that could be used
  float frozen;    // the share of the blocks, drawn ones aside, that repeat the previous frame
  float contrast;  // the variance of the blocks' brightness, in levels squared
  // For a survey of changes: the correlation, from block to block, of their log power with the picture's.
  float follows_detail;

  // From 0 to 1: there were enough blocks to go by.
  CUDAFFT_HD float is_shown() const { return ramp(shown, 0.004F, 0.01F); }
};

// One kernel block for each survey.
struct NoiseFindingsKernel {
  static constexpr int kMaxThreads = 256;
  static constexpr int kMinBlocks = 4;

  const Survey* survey;
  const Survey* pictures;  // the same, unless that is of their changes
  int count;
  NoiseFindings* findings;

 private:
  static constexpr int kBinsPerOctave = 16;
  static constexpr int kBins = 48 * kBinsPerOctave;
  static constexpr int kClasses = BrightnessCurve::kCount;

 public:
  struct Shared {
    BlockKey keys[Survey::kMostBlocks];
    int ranks[kBins];
  };

  template <class Block>
  CUDAFFT_HD void operator()(Block block) const {
    Shared& shared = *block.template shared<Shared>();
    block.each_unsynced(kBins, [&](int bin) { shared.ranks[bin] = 0; });
    const auto [full, clipped, frozen] =
        sum<3>(block, count, [&](int i) {
          const Trust trust = (shared.keys[i] = survey->keys[i]).trust;
          return Sums<3>{{1.F * (trust == Trust::full), 1.F * (trust == Trust::clipped),
                          1.F * (trust == Trust::frozen)}};
        }).at;
    // Where most of the picture is clipped, what is left over is edges or too little, and clipped blocks must
    // do.
    const Trust needed = 7 * full > clipped && full >= 16 ? Trust::full : Trust::clipped;
    const float used = needed == Trust::full ? full : full + clipped;
    NoiseFindings found{};
    found.shown = used / count;
    found.frozen = frozen / max(full + clipped + frozen, 1.F);
    if (used > 0) {
      const float loudness = average_quietest(block, shared, needed, used, found);
      compare_blocks(block, shared, needed, used, loudness, found);
    }
    block.each_unsynced(1, [&](int) { *findings = found; });
  }

 private:
  template <int Count>
  struct Sums {
    float at[Count];
  };

  template <int Count, class Block, class Term>
  static CUDAFFT_HD Sums<Count> sum(Block block, int terms, Term term) {
    return block.reduce(terms, Sums<Count>{}, term, [](Sums<Count> a, const Sums<Count>& b) {
      CUDAFFT_UNROLL
      for (int i = 0; i < Count; ++i) a.at[i] += b.at[i];
      return a;
    });
  }

  // The curve's log2, up to a constant: a weighted mean for each brightness, found again without the blocks
  // that stand above it. A brightness with few smooth blocks stays near the mean of all.
  template <class Block>
  CUDAFFT_HD void fit_curve(Block block, const Shared& shared, Trust needed, float used,
                            float (&logs)[kClasses]) const {
    float caution = 1;
    float mean = 0;
    for (float& log : logs) log = 100;
    CUDAFFT_ROLLED
    for (int round = 0; round < 3; ++round) {
      const auto sums = sum<2 * kClasses + 1>(block, count, [&](int i) {
        const BlockKey key = shared.keys[i];
        Sums<2 * kClasses + 1> term{};
        if (key.trust > needed) return term;
        const float place = BrightnessCurve::place_of(key.brightness);
        const float weight =
            (key.smoothness + 0.01F) * (1.001F - saturated(key.log_upper - interpolated(logs, place)));
        CUDAFFT_UNROLL
        for (int c = 0; c < kClasses; ++c) {
          term.at[c] = weight * saturated(1 - fabsf(place - c));
          term.at[kClasses + c] = term.at[c] * key.log_upper;
        }
        term.at[2 * kClasses] = weight * (key.log_middle - key.log_upper);
        return term;
      });
      float weights = 0;
      mean = 0;
      CUDAFFT_UNROLL
      for (int c = 0; c < kClasses; ++c) {
        weights += sums.at[c];
        mean += sums.at[kClasses + c];
      }
      mean *= reciprocal(weights);
      // Fine texture is easily taken for more of a white noise, and less so for more of a camera's.
      if (survey == pictures) caution = 2 - ramp(sums.at[2 * kClasses] * reciprocal(weights), 0.5F, 1.5F);
      const float prior = 0.005F * caution * used;
      CUDAFFT_UNROLL
      for (int c = 0; c < kClasses; ++c)
        logs[c] = (sums.at[kClasses + c] + prior * mean) * reciprocal(sums.at[c] + prior);
    }
    // Small departures are chance, or faint texture.
    for (float& log : logs)
      log = (log - mean) * ramp(fabsf(log - mean), 0.23F * caution, 2 * 0.23F * caution);
  }

  // Returns their loudness.
  template <class Block>
  CUDAFFT_HD float average_quietest(Block block, Shared& shared, Trust needed, float used,
                                    NoiseFindings& found) const {
    float logs[kClasses];
    fit_curve(block, shared, needed, used, logs);
    CUDAFFT_UNROLL
    for (int c = 0; c < kClasses; ++c) found.curve.gain[c] = exp2f(logs[c]);
    // From here on a key holds the block's loudness for its brightness, and the curve there.
    block.each(count, [&](int i) {
      BlockKey& key = shared.keys[i];
      if (key.trust > needed) return;
      key.log_upper = found.curve.at(key.brightness);
      key.log_middle -= log2f(key.log_upper);
      block.atomic_add(&shared.ranks[bin_of(key)], 1);
    });
    block.scan(shared.ranks, kBins);

    enum {
      kHigh = Rings::kCount,
      kRise,
      kGaussianity,
      kRidge,
      kCosine,
      kSine,
      kOrientation,
      kLoudness,
      kCurve,
      kTypicalMiddle,
      kTypicalHigh,
      kSums
    };
    const float quarter = max(used / 4, min(used, 8.F));
    const auto means = sum<kSums>(block, count, [&](int i) {
      const BlockKey key = shared.keys[i];
      Sums<kSums> term{};
      if (key.trust > needed) return term;
      term.at[kCurve] = key.log_upper * reciprocal(used);
      const int bin = bin_of(key);
      const int before = bin > 0 ? shared.ranks[bin - 1] : 0;
      // Its weight in the mean over the quarter that starts at a rank. The blocks of a bin share alike.
      const auto weight_from = [&](float from) {
        const float inside = min<float>(shared.ranks[bin], from + quarter) - max<float>(before, from);
        return max(inside, 0.F) * reciprocal((shared.ranks[bin] - before) * quarter);
      };
      const float weight = weight_from(0);
      const float typical = weight_from((used - quarter) * 0.6F);
      if (weight + typical == 0) return term;
      const BlockPowers powers = survey->powers[i];
      term.at[kTypicalMiddle] = typical * reciprocal(key.log_upper) * powers.rings.power[2];
      term.at[kTypicalHigh] = typical * reciprocal(key.log_upper) * powers.high;
      const float scale = weight * reciprocal(key.log_upper);
      CUDAFFT_UNROLL
      for (int r = 0; r < Rings::kCount; ++r) term.at[r] = scale * powers.rings.power[r];
      term.at[kHigh] = scale * powers.high;
      term.at[kRise] = weight * powers.log_rise;
      term.at[kGaussianity] = weight * powers.gaussianity;
      term.at[kRidge] = weight * powers.log_ridge;
      term.at[kCosine] = weight * powers.orientation.re;
      term.at[kSine] = weight * powers.orientation.im;
      term.at[kOrientation] = weight * squared_magnitude(powers.orientation);
      term.at[kLoudness] = weight * exp2f(key.log_middle);
      return term;
    });
    const float mean_gain = means.at[kCurve];
    CUDAFFT_UNROLL
    for (int r = 0; r < Rings::kCount; ++r) found.quiet.rings.power[r] = means.at[r] * mean_gain;
    found.quiet.high = means.at[kHigh] * mean_gain;
    found.typical_middle = means.at[kTypicalMiddle] * mean_gain;
    found.typical_high = means.at[kTypicalHigh] * mean_gain;
    found.quiet.log_rise = means.at[kRise];
    found.quiet.gaussianity = means.at[kGaussianity];
    found.quiet.log_ridge = means.at[kRidge];
    found.quiet.orientation = {means.at[kCosine], means.at[kSine]};
    found.squared_orientation = means.at[kOrientation];
    for (float& gain : found.curve.gain) gain *= reciprocal(mean_gain);
    return means.at[kLoudness];
  }

  // How the blocks differ from one another. `quiet` is the quietest ones' loudness.
  template <class Block>
  CUDAFFT_HD void compare_blocks(Block block, const Shared& shared, Trust needed, float used, float quiet,
                                 NoiseFindings& found) const {
    enum { kEven, kLight, kLightSquared, kDetail, kDetailSquared, kOwn, kOwnSquared, kProduct, kSums };
    const auto sums = sum<kSums>(block, count, [&](int i) {
      const BlockKey key = shared.keys[i];
      if (key.trust > needed) return Sums<kSums>{};
      const float even = 1 - ramp(exp2f(key.log_middle), 2 * quiet, 4 * quiet);
      const float light = key.brightness - 128.F;
      const float detail = pictures->keys[i].log_middle;
      // A change beyond all that the block now holds is something that has left it or been covered.
      const float own = min(survey->keys[i].log_middle, detail);
      return Sums<kSums>{{even, light, light * light, detail, detail * detail, own, own * own, own * detail}};
    });
    const auto mean = [&](int i) { return sums.at[i] * reciprocal(used); };
    const auto covariance = [&](int product, int a, int b) { return mean(product) - mean(a) * mean(b); };
    found.evenness = mean(kEven);
    found.contrast = covariance(kLightSquared, kLight, kLight);
    const float variances =
        covariance(kOwnSquared, kOwn, kOwn) * covariance(kDetailSquared, kDetail, kDetail);
    found.follows_detail = covariance(kProduct, kOwn, kDetail) * reciprocal(sqrtf(max(variances, 1e-4F)));
  }

  static CUDAFFT_HD int bin_of(const BlockKey& key) {
    return clamp(static_cast<int>((key.log_middle + 12) * kBinsPerOctave), 0, kBins - 1);
  }
};

}  // namespace cudafft
