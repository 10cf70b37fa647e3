// Which caps the elements take, and which they settle on.
#pragma once

#include "gst/base/element.hpp"

namespace cudafft {

Ref<GstCaps> template_caps();

// Whether some structure has the CUDA memory feature by name, not just by taking anything.
bool names_cuda_memory(const GstCaps* caps);
// All of `caps`, moved to one kind of memory.
Ref<GstCaps> in_memory(const GstCaps* caps, bool cuda);
// `caps`, with the structures of one kind of memory first.
Ref<GstCaps> preferring_memory(const GstCaps* caps, bool cuda);

// Of the sizes that `caps` allow, the one whose longer side is shortest.
Size smallest_size(const GstCaps* caps);

// All that one pad can have while the other has `caps`.
Ref<GstCaps> reachable_caps(const GstCaps* caps, Sizing sizing, bool offer_cuda_memory);

// The one of `options` that suits the fixed caps `in` best. The size is `wanted` where the options allow it;
// otherwise it keeps the picture's shape as far as they allow, as videoscale does.
Ref<GstCaps> choose_output_caps(const GstCaps* in, const GstCaps* options, Size wanted, bool reshape_pixels,
                                bool prefer_cuda_memory);

}  // namespace cudafft
