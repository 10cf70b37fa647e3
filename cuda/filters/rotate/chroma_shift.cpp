#include "cuda/filters/rotate/chroma_shift.hpp"

#include "cuda/runtime/launch.hpp"

namespace cudafft {

RowFilter shifting_filter(double shift, const Taper& taper, int sample_bytes, Edge edge) {
  const double reach = taper.reach(sample_bytes);
  RowFilter filter{.first = static_cast<int>(std::ceil(shift - reach)), .edge = edge};
  filter.taps = static_cast<int>(std::floor(shift + reach)) + 1 - filter.first;
  float sum = 0;
  for (int k = 0; k < filter.taps; ++k) sum += filter.weights[k] = taper.response(filter.first + k - shift);
  for (float& weight : filter.weights) weight /= sum;
  return filter;
}

void filter_chroma_rows(Device& device, const Frame& frame, const RowFilter& filter) {
  const ChromaShiftKernel kernel{{frame.component(1), frame.component(2)}, filter};
  launch(device, {2 * kernel.chroma[0].height, kernel.kMaxThreads, kernel.staged_samples() * sizeof(float)},
         kernel);
}

}  // namespace cudafft
