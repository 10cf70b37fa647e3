#pragma once

#include <gst/gst.h>

namespace cudafft {

bool register_denoise(GstPlugin* plugin);
bool register_rotate(GstPlugin* plugin);
bool register_scale(GstPlugin* plugin);
bool register_template_match(GstPlugin* plugin);
bool register_undistort(GstPlugin* plugin);

}  // namespace cudafft
