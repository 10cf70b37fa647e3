// The mean and the spread of every window of a component, from exact integer sums.
#pragma once

#include "cuda/image/component.hpp"
#include "cuda/runtime/device.hpp"

namespace cudafft {

using Sum = unsigned long long;
using Product = __int128;

// count * sum(a b) - sum(a) sum(b): count squared times the covariance of a and b.
CUDAFFT_HD Product comoment(Sum count, Sum of_a, Sum of_b, Sum of_products) {
  return Product{count} * of_products - Product{of_a} * of_b;
}

// One value for each position of a window's top-left sample. Rows are aligned to, and filled up to, 4 values.
struct WindowMaps {
  float* spread = nullptr;  // the sum of squared distances from the mean
  float* mean = nullptr;    // optional
  int pitch = 0;
};

// Fills the maps for all windows of `width` by `height` that lie inside `source`. It may run beside the
// launch before it, which must neither write `source` nor touch the maps.
void sum_windows(Device& device, const Component& source, int width, int height, const WindowMaps& maps);

}  // namespace cudafft
