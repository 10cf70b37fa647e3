// The temporal filter: a running average of the frames so far, which follows the picture's motion.
#pragma once

#include "cuda/filters/denoise/channel.hpp"
#include "cuda/filters/denoise/motion_field.hpp"
#include "cuda/filters/denoise/search_pyramid.hpp"

namespace cudafft {

class History {
 public:
  History(Device& device, const Layout& layout);

  bool is_empty() const { return empty_; }
  void forget() { empty_ = true; }

  // The first thing to do with a frame. The values of `luma` times `to_8_bits` run from 0 to 255.
  void find_motion(const Plane& luma, float to_8_bits);
  MotionField motion(const Channel& channel) const;
  // The last frame that was added, as it came. Only channels whose noise is measured keep it.
  Plane previous(const Channel& channel) { return previous_.plane(channel); }
  // Adds the frame to the averages. They become the channels' inputs, with the noise that is left in them.
  void add(Channels& channels);

 private:
  SearchPyramid pyramid(int which) const;
  void subtract_predictions(const Channels& channels);

  Device& device_;
  Layout layout_;
  MotionField field_;
  int search_width_;
  int search_height_;
  Buffer<Motion> motion_;
  Buffer<uint8_t> pyramids_;
  ChannelBuffers<float> previous_;
  ChannelBuffers<float> averages_;
  ChannelBuffers<float> remaining_;
  ChannelBuffers<Prediction> predictions_;
  int newest_ = 0;
  bool empty_ = true;
};

}  // namespace cudafft
