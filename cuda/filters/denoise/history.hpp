// The temporal filter: a running average of the frames so far, which follows the picture's motion.
#pragma once

#include "cuda/filters/denoise/channel.hpp"
#include "cuda/filters/denoise/motion.hpp"

namespace cudafft {

class History {
 public:
  History(Device& device, const Layout& layout);

  bool is_empty() const { return empty_; }
  void forget() { empty_ = true; }

  // Leaves in each channel's scratch plane the frame less its prediction. Motion is that of `luma`, whose
  // values times `to_8_bits` run from 0 to 255.
  void predict(const Channels& channels, const Plane& luma, float to_8_bits);
  BlockMap<Prediction> predictions(const Channel& channel) { return predictions_.map(channel); }
  // Adds the frame to the averages. They become the channels' inputs, with the noise that is left in them.
  void update(Channels& channels);

 private:
  SearchPyramid pyramid(int which) const;

  Device& device_;
  Layout layout_;
  MotionField field_;
  int search_width_;
  int search_height_;
  Buffer<Motion> motion_;
  Buffer<uint8_t> pyramids_;
  ChannelBuffers<float> averages_;
  ChannelBuffers<float> remaining_;
  ChannelBuffers<Prediction> predictions_;
  int newest_ = 0;
  bool empty_ = true;
};

}  // namespace cudafft
