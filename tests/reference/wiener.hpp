// The denoiser's stages by their definitions: whole blocks, plain complex DFTs, float64.
#pragma once

#include "cuda/filters/denoise/wiener.hpp"
#include "tests/reference/picture.hpp"

namespace cudafft::test {

// `remaining` is optional: the share of the noise's variance that is left around each 8th sample.
Picture wiener_reference(const Picture& noisy, double sigma, Preset preset, const Picture& remaining = {});

// The temporal filter, for a scene that does not move.
struct StillAverage {
  Picture average;
  Picture remaining;

  explicit StillAverage(const Picture& first);
  void add(const Picture& frame, double sigma);
};

}  // namespace cudafft::test
