#include "cuda/filters/denoise/history.hpp"

#include <utility>

#include "cuda/filters/denoise/motion_search.hpp"
#include "cuda/filters/denoise/prediction.hpp"

namespace cudafft {
namespace {

constexpr int kReduction = SearchPyramid::kReduction;
constexpr int kMargin = SearchPyramid::kMargin;

int searched_length(int pixels) { return round_up(pixels, MotionKernel::kTile * kMotionCell) + 2 * kMargin; }

}  // namespace

History::History(Device& device, const Layout& layout)
    : device_(device),
      layout_(layout),
      field_{nullptr, divide_up(layout.width, kMotionCell), divide_up(layout.height, kMotionCell)},
      search_width_(searched_length(layout.width)),
      search_height_(searched_length(layout.height)),
      motion_(device, static_cast<size_t>(field_.columns) * field_.rows),
      pyramids_(device,
                static_cast<size_t>(search_width_) * 2 * (search_height_ + search_height_ / kReduction)),
      previous_(device),
      averages_(device),
      remaining_(device),
      predictions_(device) {
  field_.cells = motion_.data();
}

SearchPyramid History::pyramid(int which) const {
  const SearchImage all{pyramids_.data() + which * pyramids_.size() / 2, search_width_};
  return {all.from(kMargin, kMargin), all.from(kMargin / kReduction, search_height_ + kMargin / kReduction)};
}

void History::find_motion(const Plane& luma, float to_8_bits) {
  newest_ = 1 - newest_;
  const int runs_across = search_width_ / PyramidKernel::kRun;
  const int runs = runs_across * (search_height_ / kReduction);
  launch(device_, {divide_up(runs, PyramidKernel::kMaxThreads), PyramidKernel::kMaxThreads},
         PyramidKernel{luma, to_8_bits, pyramid(newest_), runs_across, runs});
  if (!empty_) {
    const int tiles =
        divide_up(field_.columns, MotionKernel::kTile) * divide_up(field_.rows, MotionKernel::kTile);
    launch(device_, {tiles, MotionKernel::kMaxThreads, sizeof(MotionKernel::Shared)},
           MotionKernel{pyramid(newest_), pyramid(1 - newest_), field_});
  }
}

MotionField History::motion(const Channel& channel) const {
  const ComponentLayout& component = layout_.components[channel.index];
  return {field_.cells, field_.columns, field_.rows, component.x.spacing, component.y.spacing};
}

void History::subtract_predictions(const Channels& channels) {
  Batch<PredictionKernel> batch;
  for (const Channel& channel : channels) {
    const PredictionKernel kernel{.frame = channel.in,
                                  .average = empty_ ? Plane{} : averages_.plane(channel),
                                  .difference = channel.scratch,
                                  .copy = channel.noise.measured != nullptr ? previous(channel) : Plane{},
                                  .remaining = remaining_.map(channel),
                                  .predictions = predictions_.map(channel),
                                  .field = motion(channel)};
    batch.add({kernel.tiles(), PredictionKernel::kMaxThreads}, kernel);
  }
  launch(device_, batch.grid, batch);
}

void History::add(Channels& channels) {
  subtract_predictions(channels);
  run_tile_pass(device_, channels, [&](const Channel& channel) {
    return std::pair{
        TilePlanes{.in = channel.scratch, .out = averages_.plane(channel), .addend = channel.in, .scale = -1},
        KalmanRule{channel.noise, predictions_.map(channel), remaining_.map(channel)}};
  });
  for (Channel& channel : channels) {
    channel.in = averages_.plane(channel);
    channel.noise.remaining = remaining_.map(channel);
  }
  empty_ = false;
}

}  // namespace cudafft
