// Measures each channel's noise where the frame lies, with no wait for the host.
#pragma once

#include "cuda/filters/denoise/channel.hpp"
#include "cuda/filters/denoise/history.hpp"
#include "cuda/filters/denoise/noise_level.hpp"

namespace cudafft {

class NoiseMeter {
 public:
  explicit NoiseMeter(Device& device);

  // Where `measure` leaves a channel's variance, in the device's memory.
  const float* variance(int channel) const { return &levels_.data()[channel].variance; }
  // The first channel's, as of the last frame that the device has finished.
  float latest_variance() const { return *static_cast<const volatile float*>(for_host_.data()); }

  // Measures the channels whose noise refers to `variance`. A `history` has found the motion, and not yet
  // added the frame; with one, their noise gets a spectrum too.
  void measure(const Frame& frame, Channels& channels, History* history);

 private:
  Device& device_;
  ChannelBuffers<BlockSurvey> surveys_;
  Buffer<NoiseLevel> levels_;
  Buffer<Whitening> whitenings_;
  PinnedBuffer<float> for_host_;
};

}  // namespace cudafft
