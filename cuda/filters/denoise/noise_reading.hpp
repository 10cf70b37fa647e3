// The third step in measuring noise: how much of what a survey found is noise, and not picture.
#pragma once

#include "cuda/filters/denoise/picture_signs.hpp"

namespace cudafft {

// From 0, for a spectrum that is nearly flat, to 1 for one that falls as a camera's noise does.
CUDAFFT_HD float steepness(float low_power, float high_power) {
  return ramp(log2f(low_power * reciprocal(high_power + kTiny) + kTiny), 2, 5);
}

enum class PlaneKind { luma, chroma, subsampled_chroma };

// One survey's view of the noise. Powers are in code values squared. A spectrum's "tail" is its part near the
// Nyquist frequency, and a "claim" is the power that the survey would have the filter remove.
struct NoiseReading {
  float white;     // the power, if the spectrum is flat
  Rings shaped;    // the spectrum, if it is not
  float coloured;  // from 0 to 1: it is not
  float enlarged;  // from 0 to 1: it is a change, with the steep spectrum that enlarging gives to noise
  float flat;      // from 0 to 1: the blocks hold white noise and next to no picture
  float belief;    // from 0 to 1: `shaped` looks like noise rather than texture
  Rings credible;  // what may be removed on this evidence alone
  BrightnessCurve curve;

  // Chroma has too little fine detail to be judged alone, so it needs `luma`, which is null for luma itself.
  // `witnessed`, from 0 to 1, is for a survey of changes: the picture has structure that they lack.
  // `doubted` is the reverse: they have structure that it lacks, so they show motion that the search missed.
  CUDAFFT_HD NoiseReading(const NoiseFindings& found, float level, PlaneKind kind, const NoiseReading* luma,
                          float witnessed, float doubted)
      : curve(found.curve), shown_(found.is_shown()) {
    const float* ring = found.quiet.rings.power;
    const float high = found.quiet.high + kTiny;
    // The quietest blocks read 2% low even here. A fine pattern has no low band; noise has.
    white = min(1.02F * high, 2.5F * min(ring[0], min(ring[1], ring[2])));

    // White noise over any picture ends in a flat tail. A camera's noise is still falling there.
    const float tail = (ring[4] + ring[5]) * reciprocal(2 * high);
    const float fall = ring[1] * reciprocal(high);
    const float rise = exp2f(found.quiet.log_rise);
    coloured = max(ramp(tail, 1.25F, 1.7F), ramp(tail, 1.2F, 1.35F) * ramp(fall, 8, 14));
    // Cuts and missed motion in an enlarged video are as steep, but show the picture's fibres and detail.
    enlarged = ramp(witnessed, 0, 0.3F) * ramp(rise, 8, 14) * ramp(fall, 30, 60) *
               (1 - max(is_fibrous(found), ramp(found.follows_detail, 0.8F, 0.88F)));
    coloured = max(coloured, enlarged);
    flat = 1 - ramp(fall, 1.4F, 2);
    // Noise is the same all over the frame, levels off towards frequency 0, and has no fibres. An encoder
    // leaves a few waves of it in each block, which look like fibres, but are not Gaussian or have no tail.
    const float fibrous = is_fibrous(found) * ramp(found.quiet.gaussianity, 0.48F, 0.53F) *
                          ramp(high * reciprocal(level * level), 0.5F, 2) * (1 - witnessed);
    const float coarse = ramp(rise, 5, 10) * (1 - enlarged);
    belief = ramp(found.evenness, 0.35F, 0.55F) * (1 - coarse) * (1 - max(doubted, fibrous));
    if (luma != nullptr) {
      coloured = max(coloured, luma->coloured * ramp(fall, 3, 6));
      belief = max(belief, luma->belief * luma->coloured);
    }

    // In the band that chose them the quietest blocks read low, and far more so where a camera has smoothed
    // its flat areas and left the rest.
    shaped = levelled_off(found.quiet.rings, kind);
    const float unevenness = 1 - ramp(found.evenness, 0.75F, 1);
    const float bias = 1.2F + steepness(plateau(found.quiet.rings, kind), high) * (0.2F + 0.8F * unevenness);
    CUDAFFT_UNROLL
    for (int r = 0; r < Rings::kCount; ++r)
      shaped.power[r] = blend(bias * shaped.power[r], 1.2F * ring[r], enlarged);

    // The more a reading claims, the more belief it needs. Taking `harmless` from a clean photo leaves it at
    // about 45 dB. A claim far beyond its belief is texture, and no sign of any noise under it.
    const float harmless = (kind == PlaneKind::luma ? 12 : 24) * level * level;
    const float claim = plateau(shaped, kind) + kTiny;
    const float allowed = harmless * reciprocal(claim) *
                          exp2f(5 * belief + (1.3F + 3 * max(witnessed, enlarged)) * ramp(belief, 0.7F, 1));
    const float granted = min(allowed * ramp(allowed, 0.08F, 0.25F), 1.F);
    // The tail is noise even if the rest is in doubt: under a gentle slope, or if it is as strong in the
    // quietest blocks as in typical ones, since a picture's tail grows with its detail.
    const float is_floor = 1 - ramp(found.typical_high * reciprocal(high), 1.15F, 1.45F);
    const float tail_kept =
        white * max((1 - ramp(fall, 8, 14)) * ramp(found.evenness, 0.35F, 0.5F) * (1 - fibrous), is_floor);
    // Rounding and encoding leave faint noise far from Gaussian, so a small claim need not be.
    const float strict = min(ramp(claim * reciprocal(harmless), 4, 12), 1 - witnessed);
    possible_ = (1 - is_print(found.quiet, level, coloured * (1 - witnessed))) *
                (1 - strict * is_line_work(found.quiet)) *
                (luma != nullptr ? luma->allows_in_chroma(found.quiet)
                                 : 1 - is_the_subject(found, level) * max(coloured, 1 - is_floor));
    CUDAFFT_UNROLL
    for (int r = 0; r < Rings::kCount; ++r) {
      const float power = max(granted * shaped.power[r], min(tail_kept, shaped.power[r]));
      credible.power[r] = shown_ * possible_ * blend(white, power, coloured);
    }
    detail_ = max(found.quiet.rings.mean() - credible.mean(), 0.F);
    if (luma != nullptr) leave_colour_of_detail(*luma);
    for (float& gain : curve.gain) gain = blend(gain, min(gain, max(allowed, 1.F)), coloured);
  }

  // The most noise that the blocks can hold.
  CUDAFFT_HD float at_most(int ring, float as_coloured) const {
    return blend(white, shaped.power[ring], as_coloured);
  }

  // Where a camera's noise has about levelled off. Cameras filter chroma much harder than luma.
  static CUDAFFT_HD float plateau(const Rings& rings, PlaneKind kind) {
    return kind == PlaneKind::luma ? rings.power[1] : rings.power[0];
  }

 private:
  // Of luma, for chroma to go by.
  float shown_;     // from 0 to 1: there were enough blocks
  float possible_;  // from 0 to 1: nothing rules noise out
  float detail_;    // the variance in the quietest blocks that is left to the picture

  // From 0 to 1. Where all of luma is drawn, any sign of drawing in chroma rules noise out.
  CUDAFFT_HD float allows_in_chroma(const BlockPowers& chroma) const {
    return possible_ * (1 - (1 - shown_) * max(is_line_work(chroma), has_ridge(chroma)));
  }

  // Detail that luma keeps has colour too, which chroma's survey cannot tell from noise. So chroma keeps a
  // share of it, unless luma has noise enough to account for chroma's.
  CUDAFFT_HD void leave_colour_of_detail(const NoiseReading& luma) {
    const float claimed = credible.mean() + kTiny;
    const float noise = max(claimed - 0.3F * luma.detail_, 2 * luma.credible.mean());
    for (float& power : credible.power) power *= min(noise * reciprocal(claimed), 1.F);
  }

  // Filtered noise has a smooth spectrum, which levels off at low frequencies and has no peaks at high ones.
  // The rest is the picture's.
  static CUDAFFT_HD Rings levelled_off(Rings rings, PlaneKind kind) {
    float* power = rings.power;
    power[2] = min(power[2], 8 * power[3]);
    power[1] = min(power[1], (kind == PlaneKind::chroma ? 6 : 2.5F) * power[2]);
    power[0] = min(power[0], (kind == PlaneKind::luma ? 1.5F : kind == PlaneKind::chroma ? 6 : 3) * power[1]);
    float least = power[0];
    CUDAFFT_UNROLL
    for (int r = 1; r < Rings::kCount; ++r) {
      power[r] = min(power[r], 2.5F * least);
      least = min(least, power[r]);
    }
    return rings;
  }
};

// An encoder wipes the noise from some blocks and leaves it in others, so the quietest say nothing of it. It
// shows as typical blocks that are much renewed, by a change too flat in its spectrum to be missed motion.
// That change is only a part of it: the rest was copied from earlier frames. This gives its power, as white
// noise.
CUDAFFT_HD float patchy_noise(const NoiseFindings& picture, const NoiseFindings& change) {
  const float middle = change.typical_middle;
  const float uneven = 1 - ramp(change.evenness, 0.7F, 0.9F);
  const float fall = middle * reciprocal(change.typical_high + kTiny);
  const float flat = 1 - ramp(fall, 3, 4);
  // The harder it has quantised the tail, the more it has copied.
  const float whole = middle * clamp(1.4F * fall - 0.3F, 1.F, 3.F);
  const float renewed = ramp(middle * reciprocal(picture.typical_middle + kTiny), 0.08F, 0.18F);
  return min(whole, 1.1F * picture.typical_middle) * uneven * flat * renewed * ramp(change.shown, 0.1F, 0.3F);
}

}  // namespace cudafft
