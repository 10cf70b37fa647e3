// GStreamer's description of a picture, in the core's terms.
#pragma once

#include <gst/video/video.h>

#include "cuda/image/frame.hpp"

namespace cudafft {

// The chroma siting that the caps state or imply.
GstVideoChromaSite chroma_site(const GstVideoInfo& info);

Layout layout_of(const GstVideoInfo& info, int width, int height);

// What fixed caps say.
struct Format {
  Format() = default;
  explicit Format(const GstCaps* caps);

  GstVideoInfo info{};
  Layout layout;
  bool in_cuda_memory = false;
};

}  // namespace cudafft
