// The lens models: where a ray lands in the picture.
#pragma once

#include <cmath>
#include <optional>
#include <vector>

#include "cuda/geometry/matrix3.hpp"

namespace cudafft {

// The coefficients of each, in order:
//   brown            k1 k2 p1 p2 [k3 [k4 k5 k6 [s1 s2 s3 s4 [tx ty]]]]
//   fisheye          k1 k2 k3 k4
//   unified          xi [k1 k2 p1 p2]
//   double_sphere    xi alpha
//   eucm             alpha beta
//   fov              w
//   scaramuzza       a0 a1 a2 ...: the ray through a radius r is (r, a0 + a1 r + a2 r^2 + ...)
//   polynomial       k1 k2 k3 ...: the radius at an angle t is k1 t + k2 t^2 + k3 t^3 + ...
//   realsense        k1 k2 p1 p2 k3: Brown's, with the tangential terms taken after the radial ones
//   agisoft          k1 k2 k3 k4 p1 p2 p3 p4
//   agisoft_fisheye  the same, on an equidistant projection
//   pinhole          none
enum class Model {
  automatic,
  brown,
  fisheye,
  unified,
  double_sphere,
  eucm,
  fov,
  scaramuzza,
  polynomial,
  realsense,
  agisoft,
  agisoft_fisheye,
  pinhole,
};

const char* name_of(Model model);

// The position of what the lens does not see.
CUDAFFT_HD Point nowhere() { return {NAN, NAN}; }

class Lens {
 public:
  static constexpr int kMaxCoefficients = 14;

  Lens() = default;
  // Throws unless the numbers suit the model. `automatic` is Brown, where their count says so.
  Lens(Model model, const Matrix3& camera, std::vector<double> coefficients);

  Model model() const { return model_; }
  const Matrix3& camera() const { return camera_; }
  std::vector<double> coefficients() const { return {k_, k_ + count_}; }
  bool is_ideal_fisheye() const { return model_ == Model::fisheye && count_ == 0; }
  // The angle from the axis at which the model folds back or ends.
  double widest_angle() const { return std::acos(least_cosine_); }
  // The pinhole camera that shows the middle of the picture unchanged.
  Matrix3 pinhole() const;
  // The same lens, in front of a picture that was cropped or scaled by `change`.
  Lens followed_by(const Matrix3& change) const;

  CUDAFFT_HD Point project(const Ray& ray) const {
    const double length = std::sqrt(ray.x * ray.x + ray.y * ray.y + ray.z * ray.z);
    if (!(ray.z >= least_cosine_ * length)) return nowhere();
    return camera_(distort({ray.x / length, ray.y / length, ray.z / length}));
  }

  // The ray that lands on `pixel`, if any does.
  std::optional<Ray> unproject(Point pixel) const;

 private:
  // From a unit ray to the plane that the camera matrix takes to pixels.
  CUDAFFT_HD Point distort(const Ray& ray) const {
    return model_ == Model::brown ? tilt_(distort_untilted(ray)) : distort_untilted(ray);
  }

  CUDAFFT_HD Point distort_untilted(const Ray& ray) const {
    const double side = std::sqrt(ray.x * ray.x + ray.y * ray.y);
    const auto over = [&](double depth) {
      return depth > 0 ? Point{ray.x / depth, ray.y / depth} : nowhere();
    };
    const auto at_radius = [&](double radius) { return side > 0 ? over(side / radius) : Point{}; };
    switch (model_) {
      case Model::fisheye: {
        const double angle = std::atan2(side, ray.z);
        const double a2 = angle * angle;
        return at_radius(angle * (1 + a2 * (k_[0] + a2 * (k_[1] + a2 * (k_[2] + a2 * k_[3])))));
      }
      case Model::unified:
        return brown_terms(over(ray.z + k_[0]), k_ + 1);
      case Model::double_sphere: {
        const double z = ray.z + k_[0];
        return over(k_[1] * std::sqrt(side * side + z * z) + (1 - k_[1]) * z);
      }
      case Model::eucm:
        return over(k_[0] * std::sqrt(k_[1] * side * side + ray.z * ray.z) + (1 - k_[0]) * ray.z);
      case Model::fov:
        if (k_[0] == 0) return over(ray.z);
        return at_radius(std::atan2(2 * std::tan(k_[0] / 2) * side, ray.z) / k_[0]);
      case Model::scaramuzza:
        return at_radius(scaramuzza_radius(std::atan2(side, ray.z)));
      case Model::polynomial: {
        const double angle = std::atan2(side, ray.z);
        return at_radius(angle * series(angle).value);
      }
      case Model::realsense:
        return realsense_terms(over(ray.z));
      case Model::agisoft:
        return agisoft_terms(over(ray.z));
      case Model::agisoft_fisheye:
        return agisoft_terms(at_radius(std::atan2(side, ray.z)));
      default:
        return brown_terms(over(ray.z), k_);
    }
  }

  static CUDAFFT_HD Point tangential(Point p, double r2, double p1, double p2) {
    return {2 * p1 * p.x * p.y + p2 * (r2 + 2 * p.x * p.x), 2 * p2 * p.x * p.y + p1 * (r2 + 2 * p.y * p.y)};
  }

  // Radial, tangential and thin-prism.
  static CUDAFFT_HD Point brown_terms(Point p, const double* k) {
    const double r2 = p.x * p.x + p.y * p.y;
    const double radial =
        (1 + r2 * (k[0] + r2 * (k[1] + r2 * k[4]))) / (1 + r2 * (k[5] + r2 * (k[6] + r2 * k[7])));
    const Point shift = tangential(p, r2, k[2], k[3]);
    return {p.x * radial + shift.x + r2 * (k[8] + r2 * k[9]),
            p.y * radial + shift.y + r2 * (k[10] + r2 * k[11])};
  }

  CUDAFFT_HD Point realsense_terms(Point p) const {
    const double r2 = p.x * p.x + p.y * p.y;
    const double radial = 1 + r2 * (k_[0] + r2 * (k_[1] + r2 * k_[4]));
    const Point shift = tangential({p.x * radial, p.y * radial}, r2, k_[2], k_[3]);
    return {p.x * radial + shift.x, p.y * radial + shift.y};
  }

  // Its p1 and p2 are OpenCV's p2 and p1.
  CUDAFFT_HD Point agisoft_terms(Point p) const {
    const double r2 = p.x * p.x + p.y * p.y;
    const double radial = 1 + r2 * (k_[0] + r2 * (k_[1] + r2 * (k_[2] + r2 * k_[3])));
    const double gain = 1 + r2 * (k_[6] + r2 * k_[7]);
    const Point shift = tangential(p, r2, k_[5], k_[4]);
    return {p.x * radial + shift.x * gain, p.y * radial + shift.y * gain};
  }

  struct Series {
    double value = 0;
    double slope = 0;
  };

  // The coefficients as a power series, by Horner's rule.
  CUDAFFT_HD Series series(double x) const {
    Series sum;
    for (int i = count_ - 1; i >= 0; --i) sum = {sum.value * x + k_[i], sum.slope * x + sum.value};
    return sum;
  }

  // The model gives the angle at a radius. Newton's method inverts it, from an equidistant lens's radius.
  CUDAFFT_HD double scaramuzza_radius(double angle) const {
    double radius = angle * k_[0];
    for (int i = 0; i < 40; ++i) {
      const Series depth = series(radius);
      const double slope =
          (depth.value - radius * depth.slope) / (radius * radius + depth.value * depth.value);
      // Past the radius at which the angle peaks, the root lies further in, if anywhere.
      const double step = slope > 0 ? (angle - std::atan2(radius, depth.value)) / slope : -radius / 4;
      radius += clamp(step, -radius / 2, radius / 2);
      if (std::abs(step) <= 1e-8 * radius) return radius;
    }
    return NAN;
  }

  double axial_scale() const;
  double radius_at(double angle) const;
  double find_fold() const;

  Model model_ = Model::brown;
  Matrix3 camera_;
  Matrix3 tilt_;
  double k_[kMaxCoefficients] = {};
  int count_ = 0;
  double least_cosine_ = 0;
};

// Throws unless `matrix` is a camera's; `what` names it in the message. Scaramuzza's may shear both ways.
void check_camera_matrix(const Matrix3& matrix, const char* what, Model model = Model::automatic);

// Throws unless there are four values (fx, fy, cx, cy) or nine, row by row.
Matrix3 camera_matrix_from(const std::vector<double>& values, const char* what);

// The unit ray at `angle` from the axis, on the side that `toward` points to.
Ray ray_at(double angle, Point toward);

}  // namespace cudafft
