// Access to a block's `Floats`: one float on the GPU, a vector on the host.
#pragma once

#include <type_traits>

#include "cuda/runtime/portable.hpp"

namespace cudafft {

template <class Floats>
CUDAFFT_HD float lane_of(const Floats& values, [[maybe_unused]] int lane) {
  if constexpr (std::is_same_v<Floats, float>) {
    return values;
  } else {
    return values[lane];
  }
}

template <class Floats>
CUDAFFT_HD void set_lane(Floats& values, [[maybe_unused]] int lane, float value) {
  if constexpr (std::is_same_v<Floats, float>) {
    values = value;
  } else {
    values[lane] = value;
  }
}

}  // namespace cudafft
