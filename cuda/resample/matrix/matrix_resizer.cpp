#include "cuda/resample/matrix/matrix_resizer.hpp"

#include <algorithm>
#include <cmath>

#include "cuda/resample/matrix/fill_matrix.hpp"
#include "cuda/runtime/launch.hpp"

namespace cudafft {
namespace {

constexpr double kGreatestReduction = 64;

// The part of the reach that gets split-precision products. Beyond it, a plain 16-bit product errs by under a
// hundredth of a level. Keeping a flat picture exact in 16 bits takes more, and so does dividing by alpha.
double split_share_of(int depth, Weighting weighting) {
  return depth <= 12 && weighting == Weighting::none ? 0.1 : 1 / 3.0;
}

// The GPU's warps load four vectors of a row at a time, and at least an MMA tile's 16 pixels.
int length_of(const MatrixKind& kind, int units) {
  return round_up(units * kind.unit(), kind.across ? std::max(4 * kind.unit(), 16) : 1);
}

// The host sets aside a float for each weight and channel.
int pitch_of(const MatrixKind& kind, int length, bool on_gpu) {
  return sizeof(ResizeMatrix::Spans) +
         kind.outputs() * length * (on_gpu ? 2 * kind.sample_bytes : 4 * kind.channels);
}

AxisMap in_pixels(const AxisMap& map, int channels) {
  if (channels == 1) return map;
  const auto pixels = [&](const Channel& channel) {
    return Channel{channel.first / channels, 1, channel.count};
  };
  const AxisMap::Route& route = map.routes[0];
  return {{{pixels(route.from), pixels(route.to), route.origin}}, 1, map.spacing};
}

}  // namespace

bool MatrixResizer::suits(const Layout& in, const Layout& out, double rolloff) {
  return rolloff >= kLeastDirectRolloff && in.width <= kGreatestReduction * out.width &&
         in.height <= kGreatestReduction * out.height;
}

MatrixResizer::MatrixResizer(Device& device, const Layout& in, const Layout& out)
    : device_(device), chroma_alpha_(device, in) {
  for (const ComponentGroup& components : row_groups(in, true)) {
    // In YUY2, the last component is the one with the longest rows and the longest reach.
    const int component = components.components[components.count - 1];
    const ComponentLayout from = in.component(component);
    const ComponentLayout to = out.component(component);
    const Stretch map = stretch(in, out, component);
    const int bytes = from.codec().bytes;
    const int channels = components.channels();
    const int step = channels > 1 ? 1 : from.step / bytes;

    // Memory is set aside for the least rolloff, and for rows at any address.
    const auto most_units = [&](const MatrixKind& kind, const LineMap& line, int stride, int inputs) {
      const double reach = Taper{line.band(), kLeastDirectRolloff}.reach(bytes);
      const double samples = (kind.outputs() + 2 * stride) * line.step + 2 * (reach + 1) * stride;
      return std::min(static_cast<int>(samples) / kind.unit() + 6,
                      divide_up(inputs * stride, kind.unit()) + 1);
    };
    const auto make_axis = [&](bool across, const LineMap& line, int stride, int inputs, int outputs) {
      const MatrixKind kind{across, bytes, across ? channels : 1, components.weighting};
      const size_t panels = divide_up(outputs * stride + kTileColumns + kind.unit(), kind.outputs());
      const int length = length_of(kind, most_units(kind, line, stride, inputs));
      return Axis{kind,
                  line.band(),
                  split_share_of(from.depth, components.weighting),
                  Buffer<uint8_t>(device, panels * pitch_of(kind, length, device.is_gpu())),
                  {},
                  {}};
    };
    Axis down = make_axis(false, map.down, 1, from.height, to.height);
    const size_t columns = divide_up(to.width * step * channels, kTileColumns) + 1;
    const int rows = divide_up(from.height, kTileRows) + most_units(down.kind, map.down, 1, from.height);
    groups_.push_back(
        {components, make_axis(true, map.across, step, from.width, to.width), std::move(down),
         Buffer<uint8_t>(device,
                         columns * rows * tile_bytes_of(device.is_gpu(), bytes, components.weighting))});
  }
  jobs_.resize(groups_.size());
}

void MatrixResizer::configure(double rolloff, Edge edge) {
  rolloff_ = rolloff;
  wraps_ = edge == Edge::wrap;
  for (Group& group : groups_) group.across.map = group.down.map = std::nullopt;
}

bool MatrixResizer::update(Axis& axis, const AxisMap& map, int inputs, int outputs) {
  if (axis.map == map) return false;
  const MatrixKind& kind = axis.kind;
  const Taper taper{axis.band, rolloff_};
  const Fixed reach = to_fixed(taper.reach(kind.sample_bytes));
  const int panels = divide_up(outputs, kind.outputs());
  ResizeMatrix& matrix = axis.matrix;
  matrix.units = divide_up(inputs, kind.unit());
  matrix.band = band_within(reach, map, kind, panels, matrix.units, wraps_);
  // Under `wrap`, a distant input of a short line may also be a near one.
  matrix.split_band =
      wraps_ ? matrix.band
             : band_within(std::llround(reach * axis.split_share), map, kind, panels, matrix.units, false);
  matrix.length = length_of(kind, matrix.band.count);
  matrix.pitch = pitch_of(kind, matrix.length, device_.is_gpu());
  axis.memory.reserve(static_cast<size_t>(panels) * matrix.pitch);
  matrix.panels = axis.memory.data();
  launch(device_, {panels, FillMatrixKernel::kMaxThreads, sizeof(FillMatrixKernel::Shared)},
         FillMatrixKernel{matrix, kind, map, taper, reach, wraps_});
  axis.map = map;
  return true;
}

void MatrixResizer::run(const Frame& in, const Frame& out) {
  const Frame source = chroma_alpha_.added_to(in);
  bool is_new = false;
  for (size_t i = 0; i < groups_.size(); ++i) {
    Group& group = groups_[i];
    const GroupResize resize = group_resize(source, out, group.components, device_.is_gpu());
    const int channels = group.components.channels();
    is_new |= update(group.across, in_pixels(resize.across, channels), resize.from.end / channels,
                     round_up(resize.to.end, kTileColumns) / channels);
    is_new |= update(group.down, resize.down, resize.from.height, resize.to.height);
    ResizeJob& job = jobs_[i];
    job.from = resize.from;
    job.to = resize.to;
    job.across = group.across.matrix;
    job.down = group.down.matrix;
    job.channels = channels;
    job.tile_bytes = tile_bytes_of(device_.is_gpu(), job.from.codec.bytes, group.components.weighting);
    job.columns = divide_up(job.to.end, kTileColumns);
    job.panels = divide_up(job.to.height, kTileRows);

    group.tiles.reserve(static_cast<size_t>(job.columns) * job.span(0, job.panels) * job.tile_bytes);
    job.tiles = group.tiles.data();
  }
  if (is_new) shapes_ = choose_launch_shapes(device_, jobs_);
  launch_resize(device_, jobs_, shapes_.first, groups_[0].components.weighting);
  if (!shapes_.second.empty()) launch_resize(device_, jobs_, shapes_.second, groups_[0].components.weighting);
}

}  // namespace cudafft
