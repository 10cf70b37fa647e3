#include <climits>

#include "cuda/passes/reduce/window_sums_kernel.hpp"
#include "cuda/runtime/launch.hpp"

namespace cudafft {
namespace {

constexpr int kMaxReach = 160;  // slots

template <class Word>
void launch_tiles(Device& device, const Component& source, int width, int height, const WindowMaps& maps) {
  using Kernel = WindowSumsKernel<Word>;
  const int runs = divide_up(source.width - width + 1, kRunColumns);
  const int rows = source.height - height + 1;
  const int reach = lesser((width - 1) / kRunColumns, kMaxReach);
  const int across = divide_up(runs, Kernel::kMaxSlots - reach - 1);
  // A tile begins by summing a window's rows, so a tall window gets fewer and taller tiles.
  const auto rows_for = [&](int tiles_a_processor) {
    return divide_up(rows, greater(tiles_a_processor * device.processors / across, 1));
  };
  const int tile_rows =
      round_up(greater(clamped(height / 6, rows_for(8), rows_for(4)), height / 128), Kernel::kChunkRows);
  const Kernel kernel{
      source, maps, width, height, reach, divide_up(runs, across), across, tile_rows, 1.F / (width * height)};
  launch(device,
         {across * divide_up(rows, tile_rows), round_up(kernel.slots(), 32),
          Kernel::kChunkRows * sizeof(typename Kernel::SharedRow)},
         kernel);
}

}  // namespace

void sum_windows(Device& device, const Component& source, int width, int height, const WindowMaps& maps) {
  const Sum most_squares = Sum{1} * width * height << 2 * (source.depth - 1);
  if (most_squares <= UINT_MAX && width <= kMaxReach * kRunColumns) {
    launch_tiles<unsigned>(device, source, width, height, maps);
  } else {
    launch_tiles<Sum>(device, source, width, height, maps);
  }
}

}  // namespace cudafft
