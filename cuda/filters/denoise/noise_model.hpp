// The last step in measuring noise: the readings of a picture and of its change are joined into the model
// that the filters use, a spectrum times a function of brightness.
#pragma once

#include "cuda/filters/denoise/noise_reading.hpp"

namespace cudafft {

// A plane's findings in one frame, and their readings. On a first frame, `change` is the picture again.
struct NoiseEvidence {
  const NoiseFindings& in_picture;
  const NoiseFindings& in_change;
  float witnessed;  // from 0 to 1: the picture has structure that its change lacks
  float stirred;    // from 0 to 1: the change is in the scene, as luma shows
  NoiseReading picture;
  NoiseReading change;

  CUDAFFT_HD NoiseEvidence(const NoiseFindings* found, bool follows, float level, PlaneKind kind,
                           const NoiseEvidence* luma)
      : in_picture(found[0]),
        in_change(found[follows ? 1 : 0]),
        witnessed(ramp(in_change.evenness - in_picture.evenness, 0.05F, 0.2F)),
        stirred(luma != nullptr ? luma->stirred : is_stirred(in_picture, in_change)),
        picture(in_picture, level, kind, luma != nullptr ? &luma->picture : nullptr, 0, 0),
        change(in_change, level, kind, luma != nullptr ? &luma->change : nullptr, witnessed,
               ramp(in_picture.evenness - in_change.evenness, 0.1F, 0.25F)) {}
};

struct NoiseModel {
  Rings rings;  // in code values squared
  BrightnessCurve curve;
  // What the frame showed, for the next one to be compared with.
  float white_seen;
  float patches_seen;

  static CUDAFFT_HD NoiseModel first(const NoiseEvidence& seen) {
    return {seen.picture.credible, seen.picture.curve, seen.picture.white, 0};
  }

  // Noise is in the picture and in its change alike. Texture is only in the picture, and a flash or a cut
  // only in the change. So each reading counts as far as the other leaves room for it.
  CUDAFFT_HD NoiseModel next(const NoiseEvidence& seen) const {
    const NoiseReading& picture = seen.picture;
    const NoiseReading& change = seen.change;
    NoiseModel now{{}, {}, picture.white, (1 - seen.stirred) * patchy_noise(seen.in_picture, seen.in_change)};
    const float patches = lasting_patches(now.patches_seen, seen.in_picture);
    // The change shows only part of the noise where an encoder has copied some, or where it has just risen.
    const float slack =
        1.1F + 0.7F * picture.flat + ramp(picture.white * reciprocal(white_seen + kTiny), 1.2F, 3);
    // A frozen frame has no change to judge by, and keeps what was found before it froze.
    const float frozen = ramp(seen.in_change.frozen, 0.7F, 0.95F);
    const float own_change = is_own_change(seen);
    float change_leads = 0;
    float patches_lead = 0;
    CUDAFFT_UNROLL
    for (int r = 0; r < Rings::kCount; ++r) {
      const float room = max(picture.at_most(r, max(picture.coloured, change.coloured)),
                             change.enlarged * seen.in_picture.quiet.rings.power[r]);
      const float by_change = own_change * min(change.credible.power[r], room);
      const float claimed = picture.credible.power[r];
      const float by_picture =
          blend(claimed, min(claimed, slack * change.at_most(r, change.coloured)), seen.in_change.is_shown());
      const float even = max(by_change, by_picture);
      const float kept = min(rings.power[r], max(4 * room, 2 * seen.in_picture.typical_middle));
      now.rings.power[r] = settled(rings.power[r], blend(max(even, patches), kept, frozen));
      if (r != 2) continue;
      change_leads = change.belief * ramp(by_change * reciprocal(by_picture + kTiny), 0.7F, 0.9F);
      patches_lead = ramp(patches * reciprocal(even + kTiny), 1, 2);
    }
    CUDAFFT_UNROLL
    for (int c = 0; c < BrightnessCurve::kCount; ++c) {
      const float gain =
          blend(blend(picture.curve.gain[c], change.curve.gain[c], change_leads), 1, patches_lead);
      now.curve.gain[c] = settled(curve.gain[c], blend(gain, curve.gain[c], frozen));
    }
    return now;
  }

 private:
  // From 0 to 1: the change is this picture's noise, and not a cut. Across a cut the difference holds both
  // pictures, so it has more high-frequency power than this one, or a large share of this one's texture.
  static CUDAFFT_HD float is_own_change(const NoiseEvidence& seen) {
    const BlockPowers& picture = seen.in_picture.quiet;
    const BlockPowers& change = seen.in_change.quiet;
    const float foreign_tail = ramp(change.high * reciprocal(picture.high + kTiny), 2, 3);
    const float unmatched =
        ramp(change.rings.power[0] * reciprocal(picture.rings.power[0] + kTiny), 0.3F, 0.45F);
    return (1 - foreign_tail) *
           (1 - unmatched * ramp(exp2f(picture.log_rise), 4.5F, 7) * (1 - seen.witnessed));
  }

  // A cut can look like an encoder's patches of noise (see patchy_noise), but only for one frame. So they
  // count from their second frame, or at once if the picture's own fine detail is clearly uneven too.
  CUDAFFT_HD float lasting_patches(float patches, const NoiseFindings& picture) const {
    const float spread = picture.typical_high * reciprocal(picture.quiet.high + kTiny);
    return max(patches * ramp(spread, 1.8F, 2.2F), min(patches, 2 * patches_seen) * ramp(spread, 1.1F, 1.4F));
  }

  // A running average, since small changes are the measurement's own jitter. A large one is a cut, and is
  // followed at once.
  static CUDAFFT_HD float settled(float before, float now) {
    const float step = max(now, before) * reciprocal(min(now, before) + kTiny);
    return before + (0.25F + 0.75F * ramp(step, 1.1F, 1.3F)) * (now - before);
  }
};

// Fills one plane's tables, and its map of the noise's local level. Each block works out the model for
// itself, which is quicker than a launch of its own would be.
struct NoiseModelKernel {
  static constexpr int kMaxThreads = 256;
  static constexpr int kMinBlocks = 2;
  static constexpr int kCells = 4 * kMaxThreads;  // for each block

  struct Source {
    const NoiseFindings* findings;  // of the picture, and then of the change
    const NoiseModel* before;       // null on a first frame
  };

  Source own;
  Source luma;  // for chroma, where luma is measured too
  const DataRange* range;
  BlockMap<Cell> cells;
  BlockMap<Cell> luma_cells;
  Subsampling subsampling;
  NoiseModel* model;
  NoiseTables* tables;
  BlockMap<float> local;
  float* variance_for_host;

  int blocks() const { return divide_up(cells.size(), kCells); }

  template <class Block>
  CUDAFFT_HD void operator()(Block block) const {
    const bool is_chroma = luma.findings != nullptr;
    const bool follows = own.before != nullptr;
    const auto model_of = [&](const Source& source, const NoiseEvidence& seen) {
      return follows ? source.before->next(seen) : NoiseModel::first(seen);
    };
    const Source& leader = is_chroma ? luma : own;
    const NoiseEvidence leading(leader.findings, follows, range->level, PlaneKind::luma, nullptr);
    NoiseModel now = model_of(leader, leading);
    NoiseModel filtered = with_margin(now, PlaneKind::luma);
    if (is_chroma) {
      const PlaneKind kind = subsampling.x > 1 ? PlaneKind::subsampled_chroma : PlaneKind::chroma;
      now = model_of(own, NoiseEvidence(own.findings, follows, range->level, kind, &leading));
      filtered = with_blotches(with_margin(now, kind), filtered);
    }
    if (block.index == 0) {
      const float variance = filtered.rings.mean() + kTiny;
      block.each_unsynced(kFactors, [&](int i) { set_factor(i, filtered.rings, variance); });
      block.each_unsynced(1, [&](int) {
        *model = now;
        tables->variance = variance;
        *variance_for_host = now.rings.mean();
      });
    }
    const int first = block.index * kCells;
    block.each_unsynced(min(kCells, cells.size() - first), [&](int item) {
      const int i = first + item;
      const Cell cell = luma_cells.at(i % cells.columns * subsampling.x, i / cells.columns * subsampling.y);
      local.values[i] =
          filtered.curve.at(cell.brightness) * (1 - min(cell.drawn, cells.values[i].drawn) / 255.F);
    });
  }

 private:
  static constexpr int kFactors = 8 * 8 + 2 * 4 * 4;

  // Noise with a steep spectrum is best filtered as if it were stronger, above all at high frequencies: an
  // encoder's block edges and ringing lie there, and the picture has little.
  static CUDAFFT_HD NoiseModel with_margin(NoiseModel noise, PlaneKind kind) {
    const float plateau = NoiseReading::plateau(noise.rings, kind);
    const float steep = steepness(plateau, 1.5F * noise.rings.power[Rings::kCount - 1]);
    for (float& power : noise.rings.power) power = (1 + 0.35F * steep) * max(power, 0.15F * steep * plateau);
    return noise;
  }

  // A camera that leaves coarse noise in luma leaves colour blotches too. An encoder flattens them within
  // each block, so that chroma's own survey misses them.
  CUDAFFT_HD NoiseModel with_blotches(NoiseModel chroma, const NoiseModel& grey) const {
    const float samples = 1.F * subsampling.x * subsampling.y;
    const float plateau = grey.rings.power[1];
    const float blotches = 0.5F * plateau *
                           ramp(plateau * reciprocal(grey.rings.power[Rings::kCount - 1] + kTiny), 4, 6.6F) /
                           samples;
    const float share = ramp(blotches, 0.5F * chroma.rings.power[0], 2 * chroma.rings.power[0] + kTiny);
    CUDAFFT_UNROLL
    for (int r = 0; r < Rings::kCount; ++r) {
      // A second-order Butterworth response, cut off at 3/16 cycles a pixel.
      const float squared = (r + Rings::kFirstRadius) * (r + Rings::kFirstRadius) * reciprocal(9 * samples);
      chroma.rings.power[r] = max(chroma.rings.power[r], blotches * reciprocal(1 + squared * squared));
    }
    CUDAFFT_UNROLL
    for (int c = 0; c < BrightnessCurve::kCount; ++c) {
      chroma.curve.gain[c] = blend(chroma.curve.gain[c], grey.curve.gain[c], share);
    }
    return chroma;
  }

  CUDAFFT_HD void set_factor(int index, const Rings& rings, float variance) const {
    // Where there is next to no noise, the least error in the motion would look huge.
    const auto factor = [&](float power) { return variance * reciprocal(max(power, 0.1F * variance)); };
    const int column = index / 4 % 4;
    const int row = index % 4;
    if (index < 64) {
      tables->large.factors[index / 8][index % 8] = factor(rings.at_bin(index / 8, index % 8));
    } else if (index < 80) {
      float sum = 0;
      CUDAFFT_ROLLED
      for (int i = 0; i < 4; ++i) sum += rings.at_bin(2 * column + i / 2, 2 * row + i % 2);
      tables->small.factors[column][row] = factor(sum / 4);
    } else {
      tables->coarse.factors[column][row] = factor(rings.power[0]) * (kBlockHop * kBlockHop);
    }
  }
};

}  // namespace cudafft
