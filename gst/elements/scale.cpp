#include "gst/base/element.hpp"
#include "gst/elements/elements.hpp"

namespace cudafft {

bool register_scale(GstPlugin* /*plugin*/) { return true; }

}  // namespace cudafft
