// The warp: positions in, samples out. Each output sample is interpolated from the input at its position, and
// low-pass filtered where the positions shrink the picture.
#pragma once

#include <array>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "cuda/geometry/matrix3.hpp"
#include "cuda/pixel/chroma_alpha.hpp"
#include "cuda/pixel/paint.hpp"
#include "cuda/runtime/launch.hpp"
#include "cuda/warp/fit_report.hpp"
#include "cuda/warp/warp_fit.hpp"
#include "cuda/warp/warp_weights.hpp"

namespace cudafft {

class FourierSampler;
struct WarpJobs;

struct Sampling {
  Interpolation interpolation = Interpolation::cubic;
  Edge edge = Edge::color;
  double rolloff = 0.25;  // of `fourier`

  bool operator==(const Sampling&) const = default;
};

struct AffinePositions {
  Matrix3 source;

  CUDAFFT_HD Point to_input(Point pixel) const {
    const Ray image = source * Ray{pixel.x, pixel.y, 1};
    return {image.x, image.y};
  }
};

class Warp {
 public:
  // `per_pixel` positions, such as a map's, may differ in any way from one pixel to the next.
  enum class Positions { smooth, per_pixel };
  // What a flip or quarter turn of the whole frame does to subsampled chroma. `sited` interpolates it where
  // the output has its samples. `reordered` copies the samples, which moves them by up to a pixel.
  enum class Chroma { sited, reordered };

  Warp(Device& device, const Layout& in, const Layout& out);
  ~Warp();

  // Sets the positions for later runs. It takes one launch and never waits for the device; only the first
  // call with each sampling allocates. `positions.to_input(Point)` runs on the device. It takes an output
  // pixel to its position in the input, or to NaN for background. A .cu file must name WarpFit<Source>.
  template <class Source>
  void aim(const Source& positions, Positions kind, const Sampling& sampling) {
    prepare(kind, sampling);
    launch_fit(positions);
  }

  // The same for an affine map. Components whose samples it takes to samples are copied.
  void aim(const Matrix3& source, const Sampling& sampling, Chroma chroma);

  // Allocates now what a later map would need, if the next one only copies.
  void reserve(const Sampling& sampling);

  void run(const Frame& in, const Frame& out, uint32_t background_argb);

 private:
  void prepare(Positions kind, const Sampling& sampling);
  void prepare_mesh(int index, Interpolation interpolation, Point enlargement, double overhang = 0);

  template <class Source>
  void launch_fit(const Source& positions) {
    using Fit = WarpFit<Source>;
    std::swap(fit_.totals, fit_.next_totals);
    launch(device_, {fit_.tiles, Fit::kMaxThreads, sizeof(typename Fit::Shared)}, Fit{fit_, positions});
    runs_since_fit_ = 0;
  }

  WarpJobs jobs_for(const Frame& in, const Frame& out, uint32_t background_argb) const;
  void reorder(const Frame& in, const Frame& out) const;
  // Those of the meshes that are sampled by `interpolation`; the others have no tiles.
  std::array<WarpMesh, 2> meshes_using(Interpolation interpolation) const;

  Device& device_;
  Layout in_;
  Layout out_;
  ChromaAlpha chroma_alpha_;
  std::vector<ChannelOrder> groups_;
  // The first mesh is the first component's. Unless a texel holds all colours, the second is the other two's.
  int mesh_count_;
  FitJob fit_;
  Sampling sampling_;
  std::optional<Reordering> reorderings_[2];  // of the meshes that the CPU only copies
  int runs_since_fit_ = 0;                    // up to 2
  Buffer<WarpTile> tiles_;
  Buffer<WarpTable> tables_;
  Buffer<ShrunkRegion> shrunk_;
  Buffer<WarpTotals> totals_;
  FitReport report_;
  std::unique_ptr<FourierSampler> fourier_;
};

}  // namespace cudafft
