// Signs that what a survey found is the picture, however like noise its spectrum is.
// Each is from 0 to 1. `level` is an 8-bit level, in code values.
#pragma once

#include "cuda/filters/denoise/noise_findings.hpp"

namespace cudafft {

// Strokes and gratings do not have a noise's Gaussian samples. Demosaicing that follows edges does not
// leave them quite Gaussian either, but it favours no direction, as writing does.
CUDAFFT_HD float is_line_work(const BlockPowers& quiet) {
  const float least = 0.45F + 0.09F * ramp(sqrtf(squared_magnitude(quiet.orientation)), 0.06F, 0.14F);
  return 1 - ramp(quiet.gaussianity, least, least + 0.07F) * (1 - ramp(quiet.gaussianity, 0.72F, 0.78F));
}

CUDAFFT_HD float has_ridge(const BlockPowers& quiet) { return ramp(quiet.log_ridge, 0.5F, 0.75F); }

// Dense print is as even as noise, but its strokes and lines put its power on the two frequency axes, and
// leave less on the diagonal. An encoder does that to faint noise too, so only strong power counts. Less will
// do under a very high ridge with no flat tail of white noise beside it: that is `coloured`. Lines that lie
// close together make a peak, at whatever angle they run.
CUDAFFT_HD float is_print(const BlockPowers& quiet, float level, float coloured) {
  const float* ring = quiet.rings.power;
  const auto peak = [&](int r) {
    return ramp(ring[r] * reciprocal(ring[r - 1] + kTiny), 0.95F, 1.05F) *
           ramp(ring[r] * reciprocal(ring[r + 1] + kTiny), 2, 3);
  };
  const float ridge = has_ridge(quiet) * ramp(ring[6] * reciprocal(quiet.high + kTiny), 1.15F, 1.45F) *
                      ramp(ring[4] * reciprocal(level * level), 8, 20);
  const float high_ridge =
      coloured * ramp(quiet.log_ridge, 1.3F, 1.6F) * ramp(ring[1] * reciprocal(level * level), 15, 30);
  return max(max(ridge, high_ridge), max(peak(1), peak(2)));
}

// Fur, leaves, cloth and brushwork run one way here and another way there. In Gaussian noise chance gives a
// block an orientation of 0.14, whatever the spectrum, on top of one that all blocks may share, as in a
// field or on tape.
CUDAFFT_HD float is_fibrous(const NoiseFindings& found) {
  const float squared = found.squared_orientation - squared_magnitude(found.quiet.orientation);
  return ramp(sqrtf(max(squared, 0.F)), 0.17F, 0.21F);
}

// Noise lies over a scene. A strong pattern with no scene behind it, such as a lawn, a page or rippling
// water, is the subject itself. The less even it is, the less strength that takes.
CUDAFFT_HD float is_the_subject(const NoiseFindings& found, float level) {
  constexpr float kOnBlankWall = 58;  // the most variance, in levels squared, that needs no scene
  const Rings& rings = found.quiet.rings;
  // Twice what the pattern itself adds to the variance of the cells' means.
  const float own_contrast = rings.power[0] * (2.F / (kBlockHop * kBlockHop));
  const float scene = max(found.contrast * level * level - own_contrast, 0.F);
  const float cube = found.evenness * found.evenness * found.evenness;
  const float even = max(cube * cube, 0.015F);
  return ramp(rings.mean() * reciprocal(even * (kOnBlankWall * level * level + 16 * scene) + kTiny), 1,
              1.25F);
}

// Leaves in the wind change with a noise's flat spectrum, but most where there is most detail. So does noise
// that an encoder has left in the detailed blocks, but then the picture's spectrum is flat too.
CUDAFFT_HD float is_stirred(const NoiseFindings& picture, const NoiseFindings& change) {
  const float flat = 1 - ramp(picture.typical_middle * reciprocal(picture.typical_high + kTiny), 3, 4);
  return ramp(change.follows_detail - 0.22F * flat, 0.5F, 0.62F);
}

}  // namespace cudafft
