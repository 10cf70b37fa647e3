#include "gst/base/element.hpp"
#include "gst/elements/elements.hpp"

namespace cudafft {

bool register_undistort(GstPlugin* /*plugin*/) { return true; }

}  // namespace cudafft
