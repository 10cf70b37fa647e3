#include "cuda/filters/undistort/undistort.hpp"

#include "cuda/runtime/error.hpp"

namespace cudafft {
namespace {

std::optional<Point> if_anywhere(Point point) {
  if (std::abs(point.x) < kFarthestPosition && std::abs(point.y) < kFarthestPosition) return point;
  return std::nullopt;
}

}  // namespace

Undistortion::Undistortion(const UndistortGeometry& geometry, const Layout& in, const Layout& out)
    : geometry_(geometry) {
  if (!geometry.map) {
    framing_.emplace(*geometry.calibration, geometry.sensor_region, in, out);
    set_alpha(geometry.alpha);
  } else if (geometry.map->width != out.width || geometry.map->height != out.height) {
    throw Error(Error::Kind::settings, "the maps are ", geometry.map->width, "x", geometry.map->height,
                " but the output is ", out.width, "x", out.height);
  }
}

void Undistortion::set_alpha(double alpha) {
  geometry_.alpha = alpha;
  if (framing_) view_ = framing_->view(alpha);
}

std::optional<Point> Undistortion::to_input(Point pixel) const {
  return if_anywhere(view_ ? view_->to_input(pixel)
                           : geometry_.map->view(geometry_.map_origin).to_input(pixel));
}

std::optional<Point> Undistortion::to_output(Point pixel) const {
  return if_anywhere(view_ ? view_->to_output(pixel)
                           : geometry_.map->view(geometry_.map_origin).to_output(pixel));
}

void Undistort::run(const Frame& in, const Frame& out, const Undistortion& undistortion,
                    const UndistortSettings& settings) {
  const UndistortGeometry& geometry = undistortion.geometry();
  if (geometry_ != geometry || sampling_ != settings) {
    geometry_.reset();  // so that a failure is not taken for a plan
    if (const std::optional<LensView>& view = undistortion.view()) {
      warp_.aim(*view, settings);
    } else {
      warp_.aim(*geometry.map, geometry.map_origin, settings);
    }
    geometry_ = geometry;
    sampling_ = settings;
  }
  warp_.run(in, out, settings.background);
}

}  // namespace cudafft
