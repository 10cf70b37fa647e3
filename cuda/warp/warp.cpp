#include "cuda/warp/warp.hpp"

#include <algorithm>

#include "cuda/warp/antialias/antialias.hpp"
#include "cuda/warp/fourier/fourier_sampler.hpp"
#include "cuda/warp/interpolate.hpp"
#include "cuda/warp/reorder.hpp"

namespace cudafft {
namespace {

// The picture reaches the input's outer edges, and fades over one output pixel or, if that is wider, one
// input pixel. Subsampled chroma is whole wherever luma is, `overhang` pixels beyond, and at each of its own
// samples.
Coverage coverage_along(int pixels, int samples, const Siting& siting, double enlargement, double overhang,
                        bool is_sharp) {
  const double slope = is_sharp ? 1e6 : std::max(enlargement, 1.0);
  const double margin = 0.5 - 0.5 / slope + overhang;
  const double slack =
      is_sharp ? 8 * kPatchTolerance : 0;  // the outermost samples must not fall over the edge
  return {static_cast<float>(std::min(siting.from_frame(-margin), -slack)),
          static_cast<float>(std::max(siting.from_frame(pixels - 1 + margin), samples - 1 + slack)),
          static_cast<float>(slope * siting.spacing)};
}

// The cost of a sample grows with the square of this. Where the source repeats, so may that cost.
float most_stretch(const Layout& in, const Layout& out, Edge edge) {
  const double reduction = std::max(1.0 * in.width / out.width, 1.0 * in.height / out.height);
  return static_cast<float>(std::clamp(2 * reduction, edge == Edge::color ? 32.0 : 8.0, 256.0));
}

// How far a component's last sample lies beyond the frame's last pixel, as it may where the size is odd.
double overhang_of(const Layout& layout, const ComponentLayout& component) {
  return std::max({0.0, component.x.to_frame(component.width - 1) - (layout.width - 1),
                   component.y.to_frame(component.height - 1) - (layout.height - 1), -1.0 * component.x.first,
                   -1.0 * component.y.first});
}

bool is_whole(double value) { return std::abs(value - std::round(value)) < 1e-9; }

// Whether it is a flip or a quarter turn, and any shift.
bool keeps_grid(const Matrix3& map) {
  const auto is_unit = [](double a, double b) {
    return is_whole(a) && is_whole(b) && std::abs(std::round(a)) + std::abs(std::round(b)) == 1;
  };
  return is_unit(map.xx(), map.xy()) && is_unit(map.yx(), map.yy());
}

// The shrinking of an affine map that is worth filtering for: that of its areas, or of detail along a row or
// a column. Turning samples that are not square (4:2:2 chroma, a field) by a moderate angle folds only the
// spectrum's corners, as any rotation does.
double shrinking_of(const Matrix3& map) {
  return std::max({std::sqrt(std::abs(map.xx() * map.yy() - map.xy() * map.yx())), std::abs(map.xx()),
                   std::abs(map.xy()), std::abs(map.yx()), std::abs(map.yy())});
}

}  // namespace

Warp::Warp(Device& device, const Layout& in, const Layout& out)
    : device_(device),
      in_(in),
      out_(out),
      chroma_alpha_(device, in),
      groups_(group_components(out)),
      mesh_count_(groups_.size() > 1 ? 2 : 1),
      tiles_(device),
      tables_(device),
      shrunk_(device),
      totals_(device, 2),
      report_(device),
      fourier_(std::make_unique<FourierSampler>(device, in)) {
  for (int i = 0; i < mesh_count_; ++i) {
    fit_.meshes[i].width = out.components[i].width;
    fit_.meshes[i].height = out.components[i].height;
    fit_.tiles += fit_.meshes[i].tile_count();
  }
  fit_.first_mesh_tiles = fit_.meshes[0].tile_count();
  tiles_.reserve(fit_.tiles);
  shrunk_.reserve(size_t{4} * fit_.tiles);
  totals_.zero();
  fit_.meshes[0].tiles = tiles_.data();
  fit_.meshes[1].tiles = tiles_.data() + fit_.first_mesh_tiles;
  fit_.shrunk = shrunk_.data();
  fit_.totals = totals_.data();
  fit_.next_totals = totals_.data() + 1;
}

Warp::~Warp() = default;

void Warp::prepare_mesh(int index, Interpolation interpolation, Point enlargement, double overhang) {
  FitJob::Mesh& mesh = fit_.meshes[index];
  const ComponentLayout& from = in_.components[index];
  const ComponentLayout& to = out_.components[index];
  if (interpolation == Interpolation::fourier) fourier_->configure(sampling_.rolloff, sampling_.edge);
  mesh.interpolation = interpolation;
  mesh.lattice = interpolation == Interpolation::fourier
                     ? fourier_->lattice(index)
                     : Lattice{static_cast<int>(interpolation), {from.width, from.height}};
  reorderings_[index].reset();
  mesh.in[0] = from.x;
  mesh.in[1] = from.y;
  mesh.out[0] = to.x;
  mesh.out[1] = to.y;
  mesh.coverage[0] = mesh.coverage[1] = {};
  if (sampling_.edge == Edge::color) {
    // Blending with the background would invent values, which is what `nearest` is chosen to avoid.
    const bool is_sharp = interpolation == Interpolation::nearest;
    mesh.coverage[0] = coverage_along(in_.width, from.width, from.x, enlargement.x, overhang, is_sharp);
    mesh.coverage[1] = coverage_along(in_.height, from.height, from.y, enlargement.y, overhang, is_sharp);
  }
  mesh.most_stretch = interpolation == Interpolation::nearest ? 1 : most_stretch(in_, out_, sampling_.edge);
}

void Warp::prepare(Positions kind, const Sampling& sampling) {
  sampling_ = sampling;
  fit_.is_smooth = kind == Positions::smooth;
  // Any tile may come to need a table, and the host is not told which.
  tables_.reserve(fit_.tiles);
  // A map's sizes say nothing of how much it enlarges.
  const Point enlargement =
      fit_.is_smooth ? Point{1.0 * out_.width / in_.width, 1.0 * out_.height / in_.height} : Point{1, 1};
  for (int i = 0; i < mesh_count_; ++i) {
    prepare_mesh(i, sampling.interpolation, enlargement);
    fit_.meshes[i].tables = tables_.data() + i * fit_.first_mesh_tiles;
  }
}

void Warp::reserve(const Sampling& sampling) {
  if (sampling.interpolation == Interpolation::fourier) fourier_->configure(sampling.rolloff, sampling.edge);
}

void Warp::aim(const Matrix3& source, const Sampling& sampling, Chroma chroma) {
  sampling_ = sampling;
  fit_.is_smooth = true;
  const Point enlargement{1 / std::hypot(source.xx(), source.xy()), 1 / std::hypot(source.yx(), source.yy())};
  for (int i = 0; i < mesh_count_; ++i) {
    const ComponentLayout& from = in_.components[i];
    const ComponentLayout& to = out_.components[i];
    const Matrix3 map = Matrix3::to_frame(from).inverse() * source * Matrix3::to_frame(to);
    // What takes the planes' corners to each other.
    Point snap;
    if (i > 0 && chroma == Chroma::reordered && fit_.meshes[0].interpolation == Interpolation::nearest &&
        keeps_grid(map)) {
      snap = {(map.xx() + map.xy() < 0 ? from.width - 1 : 0) - map.x0(),
              (map.yx() + map.yy() < 0 ? from.height - 1 : 0) - map.y0()};
    }
    const bool is_copy = keeps_grid(map) && is_whole(map.x0() + snap.x) && is_whole(map.y0() + snap.y);
    const Interpolation interpolation = is_copy ? Interpolation::nearest : sampling.interpolation;
    prepare_mesh(i, interpolation, enlargement, is_copy ? 0 : overhang_of(out_, to));
    FitJob::Mesh& mesh = fit_.meshes[i];
    mesh.tables = nullptr;
    if (is_copy && !device_.is_gpu())
      reorderings_[i] = as_reordering(Matrix3::translation(snap.x, snap.y) * map, from, to, Edge::clamp);
    mesh.in[0].first -= static_cast<float>(snap.x * from.x.spacing);
    mesh.in[1].first -= static_cast<float>(snap.y * from.y.spacing);
    mesh.most_stretch = stretch_for(static_cast<float>(shrinking_of(map)), mesh.most_stretch);
  }
  launch_fit(AffinePositions{source});
}

WarpJobs Warp::jobs_for(const Frame& in, const Frame& out, uint32_t background_argb) const {
  WarpJobs all{groups_[0], {}};
  WarpJob* next = all.jobs;
  for (const ChannelOrder& group : groups_) {
    const ChannelOrder order = in_memory_order(group, in);
    WarpJob& job = *next++;
    job = {{in, order}, {out, order.stored()}, fit_.meshes[min(group.components[0], 1)], sampling_.edge};
    job.has_alpha = out_.has_alpha();
    for (int c = 0; c < order.count; ++c) {
      const int component = order.components[c];
      job.background[c] = static_cast<float>(out_.code_value(component, background_argb));
      job.background_texel |= quantize(job.background[c], out_.component(component).max_value())
                              << c * channel_bits(order.count);
    }
  }
  return all;
}

std::array<WarpMesh, 2> Warp::meshes_using(Interpolation interpolation) const {
  std::array<WarpMesh, 2> meshes;
  for (int i = 0; i < mesh_count_; ++i) {
    if (fit_.meshes[i].interpolation == interpolation && !reorderings_[i]) meshes[i] = fit_.meshes[i];
  }
  return meshes;
}

void Warp::reorder(const Frame& in, const Frame& out) const {
  for (int mesh = 0; mesh < mesh_count_; ++mesh) {
    const std::optional<Reordering>& order = reorderings_[mesh];
    if (!order) continue;
    std::vector<int> components;
    for (int i = 0; i < in_.count; ++i) {
      if ((mesh_count_ == 2 && (i == 1 || i == 2)) == (mesh == 1)) components.push_back(i);
    }
    reorder_on_host(device_, in, out, std::move(components), *order);
  }
}

void Warp::run(const Frame& in, const Frame& out, uint32_t background_argb) {
  // A view that moves on every frame is never asked about.
  if (runs_since_fit_ == 1) report_.ask(fit_.totals, fit_.tiles);
  const int most_bytes = std::max(fit_.meshes[0].lattice.most_staged_bytes(),
                                  fit_.meshes[mesh_count_ - 1].lattice.most_staged_bytes());
  const bool may_shrink = fit_.meshes[0].most_stretch > 1 || fit_.meshes[1].most_stretch > 1;
  const std::optional<FitReport::Findings> found = runs_since_fit_ > 0 ? report_.answer() : std::nullopt;
  const int staged_bytes = found ? found->staged_bytes : most_bytes;
  reorder(in, out);
  const Frame from = chroma_alpha_.added_to(in);
  const WarpJobs jobs = jobs_for(from, out, background_argb);
  for (int i = 0; i < mesh_count_ && (!found || found->has_other_tiles); ++i) {
    const Interpolation interpolation = fit_.meshes[i].interpolation;
    if (i > 0 && interpolation == fit_.meshes[0].interpolation) break;

    if (interpolation == Interpolation::fourier) {
      fourier_->run(from, out, meshes_using(interpolation), mesh_count_ == 1, background_argb, staged_bytes);
    } else {
      interpolate_tiles(device_, jobs, meshes_using(interpolation), interpolation, staged_bytes,
                        runs_since_fit_ == 0);
    }
  }
  if (may_shrink) {
    antialias_tiles(device_, jobs, {fit_.totals, fit_.shrunk},
                    found ? std::optional(static_cast<int>(found->shrunk_regions)) : std::nullopt);
  }
  runs_since_fit_ = std::min(runs_since_fit_ + 1, 2);
}

}  // namespace cudafft
