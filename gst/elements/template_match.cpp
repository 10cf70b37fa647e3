#include "gst/base/element.hpp"
#include "gst/elements/elements.hpp"

namespace cudafft {

bool register_template_match(GstPlugin* /*plugin*/) { return true; }

}  // namespace cudafft
