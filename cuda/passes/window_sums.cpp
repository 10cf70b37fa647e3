#include "cuda/passes/window_sums.hpp"

#include "cuda/runtime/launch.hpp"

namespace cudafft {
namespace {

constexpr int kMaxReach = 1024;
// Two blocks of this size share a multiprocessor, or one fits a core's cache.
constexpr size_t kTileBytes = 104 << 10;
constexpr int kMinTileRows = 8;

template <int Words>
void launch_tiles(Device& device, const Component& source, int width, int height, const WindowMaps& maps) {
  const int columns = source.width - width + 1;
  const int rows = source.height - height + 1;
  const int reach = lesser(width, kMaxReach);
  // Neighbouring tiles repeat `reach` columns and `height` rows, so tiles are as large as fills the device.
  const int wanted_span = reach <= 32 ? 256 : reach <= 160 ? 512 : 1024;
  const int across = divide_up(columns, greater(wanted_span - reach, lesser(wanted_span, kMaxReach) / 2));
  WindowSumsKernel<Words> kernel{source, maps, width, height, divide_up(columns, across), 0, across, reach};
  const size_t row_bytes = kernel.span() * Words * sizeof(Sum);
  const int side_by_side = device.processors * (1024 / wanted_span);
  const int most_rows = lesser(device.shared_memory_limit, kTileBytes * wanted_span / 512) / row_bytes;
  const int fair_rows = divide_up(rows, greater(side_by_side / across, 1));
  kernel.tile_rows = lesser(greater(fair_rows, kMinTileRows), most_rows);
  launch(device,
         {across * divide_up(rows, kernel.tile_rows), lesser(round_up(kernel.span(), 32), kernel.kMaxThreads),
          kernel.tile_rows * row_bytes},
         kernel);
}

}  // namespace

void sum_windows(Device& device, const Component& source, int width, int height, const WindowMaps& maps) {
  if (!source.is_wide() && width * height < 1 << 20) {
    launch_tiles<1>(device, source, width, height, maps);
  } else {
    launch_tiles<2>(device, source, width, height, maps);
  }
}

}  // namespace cudafft
