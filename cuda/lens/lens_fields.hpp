#pragma once

#include "cuda/lens/fields.hpp"
#include "cuda/lens/lens.hpp"

namespace cudafft {

// The lens that a camera's keys describe. A `chosen` model overrides the one that they name.
Lens lens_of(const Fields& camera, Model chosen);

}  // namespace cudafft
