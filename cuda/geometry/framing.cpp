#include "cuda/geometry/framing.hpp"

#include <algorithm>
#include <limits>
#include <numbers>

#include "cuda/geometry/letterbox.hpp"
#include "cuda/geometry/stereo.hpp"
#include "cuda/runtime/error.hpp"

namespace cudafft {
namespace {

constexpr double kDegree = std::numbers::pi / 180;
// A pinhole's picture grows without bound towards 90 degrees from its axis, and a cylinder's towards its
// poles.
constexpr double kWidestAngle = 80 * kDegree;
constexpr size_t kPointsPerSide = 256;
constexpr double kInfinity = std::numeric_limits<double>::infinity();

// Where an input pixel lies on the projection's plane. One beyond reach is drawn in towards the axis.
Point on_plane(const Lens& lens, const Matrix3& rectification, Projection projection, Point pixel) {
  const std::optional<Ray> found = lens.unproject(pixel);
  const Ray ray =
      rectification * (found ? *found : ray_at(lens.widest_angle(), lens.camera().inverse()(pixel)));
  if (projection == Projection::pinhole) {
    const double side = std::sqrt(ray.x * ray.x + ray.y * ray.y);
    const double depth = std::max(ray.z, side / std::tan(kWidestAngle));
    return depth > 0 ? Point{ray.x / depth, ray.y / depth} : Point{};
  }
  const Point at = project(projection, ray);
  return {at.x, std::clamp(at.y, -std::tan(kWidestAngle), std::tan(kWidestAngle))};
}

// From the output camera's rays to those of the lens, once rectified.
Matrix3 turn_of(const ViewSettings& settings, double pitch) {
  const double mount = settings.mount == Mount::ceiling ? 90 : settings.mount == Mount::floor ? -90 : 0;
  return rotation_by({mount * kDegree, 0, 0}) * rotation_by({0, settings.yaw * kDegree, 0}) *
         rotation_by({pitch * kDegree, 0, 0}) * rotation_by({0, 0, settings.roll * kDegree});
}

// A homography and its negative are the same map, so nothing in it says which side of its horizon is real.
// This returns its inverse, signed so that z is positive on the side that is shown: all of the output if the
// horizon misses it, and else the side with the bottom of the corrected picture, where the ground is.
Matrix3 signed_inverse(const Matrix3& homography, const Rect& corrected, const Rect& out) {
  Matrix3 inverse = homography.inverse();
  // Rounding leaves a singular matrix a determinant that is not quite zero.
  const double* h = homography.m;
  const double largest_term =
      std::max({std::abs(h[0] * h[4] * h[8]), std::abs(h[1] * h[5] * h[6]), std::abs(h[2] * h[3] * h[7])});
  if (!std::ranges::all_of(inverse.m, [](double value) { return std::isfinite(value); }) ||
      std::abs(homography.determinant()) < 1e-12 * largest_term)
    throw Error(Error::Kind::settings, "homography has no inverse");
  int ahead = 0;
  for (const double x : {0, out.width - 1}) {
    for (const double y : {0, out.height - 1}) ahead += (inverse * Ray{x, y, 1}).z > 0 ? 1 : 0;
  }
  const bool is_ground_ahead = (homography * Ray{corrected.width / 2.0, corrected.height - 1.0, 1}).z > 0;
  if (ahead == 0 || (ahead < 4 && !is_ground_ahead)) {
    for (double& value : inverse.m) value = -value;
  }
  return inverse;
}

}  // namespace

Calibration ideal_fisheye(double degrees, const Layout& in) {
  static const Lens kUnit(Model::fisheye, {}, {});
  const double fy = std::min<double>(in.width * in.pixel_aspect, in.height) / (degrees * kDegree);
  const Matrix3 camera =
      Matrix3::camera(fy / in.pixel_aspect, fy, (in.width - 1) / 2.0, (in.height - 1) / 2.0);
  check_camera_matrix(camera, "the camera matrix for lens-fov");
  return {kUnit.followed_by(camera), in.width, in.height};
}

Rect corrected_size(const Calibration& calibration, const Layout& in) {
  const Calibration& own = mode_for(calibration, in.width, in.height);
  if (!own.projected) return in.bounds();
  const Rect shown = shown_part(own, in.width, in.height);
  const auto scaled = [](int side, int to, int from) {
    return static_cast<int>(std::clamp(std::round(1.0 * side * to / from), 1.0, 1e6));
  };
  return {0, 0, scaled(own.projected->width, in.width, shown.width),
          scaled(own.projected->height, in.height, shown.height)};
}

Framing::Framing(const Calibration& calibration, const Layout& in, const Layout& out)
    : out_(out.bounds()), in_aspect_(in.pixel_aspect), out_aspect_(out.pixel_aspect) {
  const Calibration& own = mode_for(calibration, in.width, in.height);
  const Rect shown = shown_part(own, in.width, in.height);
  corrected_ = corrected_size(own, in);
  Layout shape_of_corrected = in;
  shape_of_corrected.width = corrected_.width;
  shape_of_corrected.height = corrected_.height;
  letterbox_ = letterboxed(shape_of_corrected, out);
  const Matrix3 projection = own.projection.value_or(own.lens.pinhole());
  const Matrix3 to_corrected = Matrix3::stretch(own.projected.value_or(shown), corrected_);
  own_camera_ = to_corrected * projection;
  const Matrix3 shape = own.is_eye ? own_camera_ : to_corrected * own.lens.camera();
  focal_ratio_ = shape.yy() / shape.xx();

  const auto add_eye = [&](const Calibration& eye) {
    // A partner of the same size is taken to be cropped and scaled as this camera is.
    const bool is_alike = eye.width == 0 || (eye.width == own.width && eye.height == own.height);
    const Rect frame = is_alike ? in.bounds() : Rect{0, 0, eye.width, eye.height};
    eyes_.push_back(
        {eye.lens.followed_by(Matrix3::stretch(is_alike ? shown : frame, frame)),
         eye.rectification,
         {frame.width - 1.0, frame.height - 1.0},
         &eye == &own ? Point{} : (projection.inverse() * eye.projection.value_or(projection))({0, 0})});
  };
  add_eye(own);
  for (const Calibration& partner : own.partners) add_eye(partner);
}

LensView Framing::view(const ViewSettings& settings) {
  const bool has_borders =
      settings.add_borders && !settings.homography && !settings.camera && settings.fov == 0;
  const Rect& window = settings.homography ? corrected_ : has_borders ? letterbox_ : out_;
  LensView view{eyes_[0].lens, settings.projection, camera_for(settings, window), {}, {}, {}};

  // A panorama round a vertical lens stays level: pitch slides it up or down, where a tilt would make a wave.
  const bool slides =
      settings.projection != Projection::pinhole && settings.mount != Mount::wall && !settings.camera;
  if (slides) {
    const double pitch = settings.pitch * kDegree;
    const bool is_cylinder = settings.projection == Projection::cylindrical;
    view.camera =
        view.camera * Matrix3::translation(
                          0, is_cylinder ? std::tan(std::clamp(pitch, -kWidestAngle, kWidestAngle)) : pitch);
  }
  view.rectification = turn_of(settings, slides ? 0 : settings.pitch).transposed() * eyes_[0].rectification;
  view.to_lens = view.rectification.inverse();
  view.to_plane = view.camera.inverse();
  if (settings.homography) {
    view.to_plane = view.to_plane * signed_inverse(*settings.homography, corrected_, out_);
    view.camera = *settings.homography * view.camera;
  }
  // Only the sides that have a border are cut: chroma may be sited beyond the others.
  if (has_borders && window.width < out_.width)
    view.low.x = window.x - 0.5, view.high.x = view.low.x + window.width;
  if (has_borders && window.height < out_.height)
    view.low.y = window.y - 0.5, view.high.y = view.low.y + window.height;
  // `alpha` may fit a tall panorama into an output that is wider than one turn, where it would repeat.
  if (settings.projection != Projection::pinhole && !settings.camera && !settings.homography) {
    const double half_turn = std::numbers::pi * view.camera.xx();
    if (const double left = view.camera.x0() - half_turn; left > 0) view.low.x = std::max(view.low.x, left);
    if (const double right = view.camera.x0() + half_turn; right < out_.width - 1)
      view.high.x = std::min(view.high.x, right);
  }
  return view;
}

Matrix3 Framing::camera_for(const ViewSettings& settings, const Rect& window) {
  if (settings.camera) {
    check_camera_matrix(*settings.camera, "new-camera-matrix");
    return *settings.camera;
  }
  if (settings.fov > 0) {
    const bool is_pinhole = settings.projection == Projection::pinhole;
    if (is_pinhole && settings.fov >= 180) {
      throw Error(
          Error::Kind::settings, "fov is ", settings.fov,
          ", but a pinhole sees less than 180 degrees: set projection to cylindrical or equirectangular");
    }
    const double half = settings.fov * kDegree / 2;
    const double focal = window.width / 2.0 / (is_pinhole ? std::tan(half) : half);
    const Matrix3 camera = Matrix3::camera(focal, focal * (settings.homography ? in_aspect_ : out_aspect_),
                                           (window.width - 1) / 2.0, (window.height - 1) / 2.0);
    check_camera_matrix(camera, "the camera matrix for fov");
    return camera;
  }
  if (settings.alpha < 0) return Matrix3::stretch(corrected_, window) * own_camera_;
  if (!extremes_ || extremes_->projection != settings.projection || extremes_->window != window)
    extremes_ = find_extremes(settings.projection, window);
  Matrix3 camera;
  for (int i = 0; i < 9; ++i)
    camera.m[i] = std::lerp(extremes_->inner.m[i], extremes_->outer.m[i], settings.alpha);
  return camera;
}

Framing::Extremes Framing::find_extremes(Projection projection, const Rect& window) const {
  const Matrix3 stretch = Matrix3::stretch(corrected_, window);
  const double ratio = focal_ratio_ * stretch.yy() / stretch.xx();
  const Point span{std::max(window.width - 1.0, 1.0), std::max(window.height - 1.0, 1.0)};
  // The focal length that puts a point this far from the window's middle on the window's border.
  const auto focal_for = [&](double x, double y) {
    return 1 / std::max(2 * std::abs(x) / span.x, 2 * std::abs(y) * ratio / span.y);
  };
  const auto camera_about = [&](Point middle, double focal) {
    if (!std::isfinite(focal) || focal <= 0) return stretch * own_camera_;
    return Matrix3::camera(focal, focal * ratio, window.x + (window.width - 1) / 2.0 - focal * middle.x,
                           window.y + (window.height - 1) / 2.0 - focal * ratio * middle.y);
  };
  const auto seen_by = [&](const Eye& eye, Point pixel) {
    const Point at = on_plane(eye.lens, eye.rectification, projection, pixel);
    return Point{at.x + eye.offset.x, at.y + eye.offset.y};
  };

  Point middle;
  for (const Eye& eye : eyes_) {
    const Point own = seen_by(eye, {eye.last_pixel.x / 2, eye.last_pixel.y / 2});
    const double count = static_cast<double>(eyes_.size());
    middle = {middle.x + own.x / count, middle.y + own.y / count};
  }
  // An ideal fisheye may change with every frame. A quarter of its outline says all.
  const Eye& first = eyes_[0];
  const Matrix3& k = first.lens.camera();
  const bool is_symmetric =
      eyes_.size() == 1 && first.lens.is_ideal_fisheye() && first.rectification == Matrix3{} &&
      k == Matrix3::camera(k.xx(), k.yy(), first.last_pixel.x / 2, first.last_pixel.y / 2);
  double inner_focal = 0;
  Point low{kInfinity, kInfinity};
  Point high{-kInfinity, -kInfinity};
  for (const Eye& eye : eyes_) {
    const Point far = eye.last_pixel;
    const std::vector<Point> corners =
        is_symmetric ? std::vector<Point>{{far.x / 2, 0}, {far.x, 0}, {far.x, far.y / 2}}
                     : std::vector<Point>{{0, 0}, {far.x, 0}, far, {0, far.y}, {0, 0}};
    const size_t steps = is_symmetric ? kPointsPerSide / 2 : kPointsPerSide;
    Point last = seen_by(eye, corners[0]);
    low = {std::min(low.x, last.x), std::min(low.y, last.y)};
    high = {std::max(high.x, last.x), std::max(high.y, last.y)};
    for (size_t i = 0; i < (corners.size() - 1) * steps; ++i) {
      const Point* side = &corners[i / steps];
      const double along = static_cast<double>(i % steps + 1) / static_cast<double>(steps);
      const Point point = seen_by(
          eye, {side[0].x + (side[1].x - side[0].x) * along, side[0].y + (side[1].y - side[0].y) * along});
      // A piece of the outline that passes behind a panorama leaves at one side and comes back at the other.
      if (projection != Projection::pinhole && std::abs(point.x - last.x) > std::numbers::pi) {
        last = point;
        low.x = -std::numbers::pi;
        high.x = std::numbers::pi;
      }
      // The nearest corner of the box round each piece, so that no piece cuts the view.
      const auto nearest = [](double a, double b) { return std::clamp(0.0, std::min(a, b), std::max(a, b)); };
      inner_focal = std::max(inner_focal, focal_for(nearest(last.x - middle.x, point.x - middle.x),
                                                    nearest(last.y - middle.y, point.y - middle.y)));
      low = {std::min(low.x, point.x), std::min(low.y, point.y)};
      high = {std::max(high.x, point.x), std::max(high.y, point.y)};
      last = point;
    }
  }
  if (is_symmetric) high.y = -low.y, low.x = -high.x;
  return {projection, window, camera_about(middle, inner_focal),
          camera_about({(low.x + high.x) / 2, (low.y + high.y) / 2},
                       focal_for((high.x - low.x) / 2, (high.y - low.y) / 2))};
}

}  // namespace cudafft
