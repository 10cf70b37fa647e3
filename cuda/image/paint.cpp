#include "cuda/image/paint.hpp"

#include "cuda/runtime/launch.hpp"

namespace cudafft {

void Painter::fill(const Component& to, double value) { copy(to, Component{}, {}, value); }

void Painter::copy(const Component& to, const Component& from, const Reordering& order, double outside) {
  const PaintKernel kernel{to, from, order, quantize(static_cast<float>(outside), to.max_value())};
  batch_.add({kernel.tiles_across() * divide_up(to.height, PaintKernel::kTile)}, kernel);
}

void Painter::launch(Device& device) const { cudafft::launch(device, batch_.grid, batch_); }

}  // namespace cudafft
