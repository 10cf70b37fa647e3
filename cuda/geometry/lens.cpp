#include "cuda/geometry/lens.hpp"

#include <algorithm>
#include <numbers>

#include "cuda/runtime/error.hpp"

namespace cudafft {
namespace {

struct ModelFacts {
  const char* name;
  std::vector<size_t> counts;
  const char* terms;
};

const ModelFacts& facts_of(Model model) {
  static const ModelFacts kFacts[] = {
      {"auto", {}, ""},
      {"brown", {0, 1, 2, 4, 5, 8, 12, 14}, "k1, k2, p1, p2 and so on: 4, 5, 8, 12 or 14 coefficients"},
      {"fisheye", {0, 1, 2, 3, 4}, "k1, k2, k3, k4"},
      {"unified", {1, 5}, "xi, or xi, k1, k2, p1, p2"},
      {"double-sphere", {2}, "xi, alpha"},
      {"eucm", {2}, "alpha, beta"},
      {"fov", {1}, "w"},
      {"scaramuzza", {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14}, "a0, a1, a2 and so on: 14 at most"},
      {"polynomial", {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14}, "k1, k2, k3 and so on: 14 at most"},
      {"realsense", {0, 4, 5}, "k1, k2, p1, p2, k3"},
      {"agisoft", {0, 1, 2, 3, 4, 6, 7, 8}, "k1, k2, k3, k4, p1, p2, p3, p4"},
      {"agisoft-fisheye", {0, 1, 2, 3, 4, 6, 7, 8}, "k1, k2, k3, k4, p1, p2, p3, p4"},
      {"pinhole", {0}, "no coefficients"},
  };
  return kFacts[static_cast<int>(model)];
}

template <class... Parts>
void require(bool condition, const Parts&... parts) {
  if (!condition) throw Error(Error::Kind::settings, parts...);
}

// Tools that keep a fixed number of coefficients fill the rest with zeros.
void drop_padding(Model model, std::vector<double>& k) {
  const ModelFacts& facts = facts_of(model);
  const size_t given = k.size();
  while (std::ranges::count(facts.counts, k.size()) == 0) {
    require(!k.empty() && k.back() == 0, "the ", facts.name, " model takes ", facts.terms, ", but ", given,
            given == 1 ? " coefficient is" : " coefficients are", " given");
    k.pop_back();
  }
}

void check_ranges(Model model, const double* k) {
  const auto is_fraction = [](double value) { return value >= 0 && value <= 1; };
  if (model == Model::unified) require(k[0] > -1, "xi must be above -1, but is ", k[0]);
  if (model == Model::double_sphere) {
    require(k[0] > -1 && is_fraction(k[1]), "xi must be above -1 and alpha from 0 to 1, but they are ", k[0],
            " and ", k[1]);
  }
  if (model == Model::eucm) {
    require(is_fraction(k[0]) && k[1] > 0, "alpha must be from 0 to 1 and beta positive, but they are ", k[0],
            " and ", k[1]);
  }
  if (model == Model::fov) require(std::abs(k[0]) < std::numbers::pi, "w must be below pi, but is ", k[0]);
  if (model == Model::scaramuzza || model == Model::polynomial)
    require(k[0] > 1e-6 && k[0] < 1e9, "the first coefficient is a focal length, but is ", k[0]);
}

// The sensor is turned about x, then y, and rays are carried to it along the old axis's direction.
Matrix3 sensor_tilt(double about_x, double about_y) {
  const double cx = std::cos(about_x);
  const double sx = std::sin(about_x);
  const double cy = std::cos(about_y);
  const double sy = std::sin(about_y);
  return {{cx, 0, 0, -sx * sy, cy, 0, sy, -cy * sx, cy * cx}};
}

}  // namespace

const char* name_of(Model model) { return facts_of(model).name; }

void check_camera_matrix(const Matrix3& matrix, const char* what, Model model) {
  const double* m = matrix.m;
  require(std::ranges::all_of(matrix.m, [](double value) { return std::abs(value) < 1e9; }), what,
          " holds a number that is not finite or far too large");
  require((m[3] == 0 || model == Model::scaramuzza) && m[6] == 0 && m[7] == 0 && m[8] == 1, what,
          " must have the rows (fx, skew, cx), (0, fy, cy) and (0, 0, 1)");
  require(m[0] > 1e-6 && m[4] > 1e-6, what, " must have positive focal lengths, but has ", m[0], " and ",
          m[4]);
}

Matrix3 camera_matrix_from(const std::vector<double>& values, const char* what) {
  if (values.size() == 4) return Matrix3::camera(values[0], values[1], values[2], values[3]);
  require(values.size() == 9, what, " holds ", values.size(), " numbers, not fx, fy, cx and cy or all nine");
  return Matrix3::from_rows(values.data());
}

Ray ray_at(double angle, Point toward) {
  const double length = std::sqrt(toward.x * toward.x + toward.y * toward.y);
  const double scale = length > 0 ? std::sin(angle) / length : 0;
  return {toward.x * scale, toward.y * scale, std::cos(angle)};
}

Lens::Lens(Model model, const Matrix3& camera, std::vector<double> coefficients)
    : model_(model == Model::automatic ? Model::brown : model), camera_(camera) {
  check_camera_matrix(camera, "the camera matrix", model);
  require(std::ranges::all_of(coefficients, [](double value) { return std::isfinite(value); }),
          "a distortion coefficient is not finite");
  require(
      model != Model::automatic || coefficients.size() != 4,
      "four coefficients may be k1, k2, p1, p2 or a fisheye's k1 to k4: set model=brown or model=fisheye");
  drop_padding(model_, coefficients);
  count_ = static_cast<int>(coefficients.size());
  std::ranges::copy(coefficients, k_);
  check_ranges(model_, k_);
  tilt_ = sensor_tilt(k_[12], k_[13]);
  least_cosine_ = std::cos(find_fold());
}

// How far from the axis `distort` puts a ray, for each radian of a small angle.
double Lens::axial_scale() const {
  if (model_ == Model::unified || model_ == Model::double_sphere) return 1 / (1 + k_[0]);
  return model_ == Model::scaramuzza || model_ == Model::polynomial ? k_[0] : 1;
}

Matrix3 Lens::pinhole() const {
  const double scale = axial_scale();
  const double skew = model_ == Model::scaramuzza ? 0 : camera_.xy();
  return Matrix3::camera(camera_.xx() * scale, camera_.yy() * scale, camera_.x0(), camera_.y0(),
                         skew * scale);
}

Lens Lens::followed_by(const Matrix3& change) const {
  Lens lens = *this;
  lens.camera_ = change * camera_;
  return lens;
}

// Half the distance between the images of two opposite rays, in which the terms that are not radial cancel.
double Lens::radius_at(double angle) const {
  const Ray ray = ray_at(angle, {1, 0});
  return (distort_untilted(ray).x - distort_untilted({-ray.x, 0, ray.z}).x) / 2;
}

double Lens::find_fold() const {
  constexpr int kSteps = 720;
  constexpr double kStep = std::numbers::pi / kSteps;
  const auto radius = [&](int step) { return radius_at(std::max(step, 0) * kStep); };
  int step = 0;
  for (; step < kSteps - 1; ++step) {
    if (radius(step + 1) > radius(step)) continue;
    // A rational fit may hold a pole and a zero that all but cancel: a blip that the curve climbs on from.
    const bool climbs_on = radius(step + 8) > radius(step + 4) && radius(step + 4) > radius(step - 4);
    if (!climbs_on) break;
  }
  double low = std::max(step - 1, 0) * kStep;
  double high = (step + 1) * kStep;
  while (high - low > 1e-7) {
    const double middle = (low + high) / 2;
    const double there = radius_at(middle);
    (there > radius_at(low) && radius_at(middle + 1e-8) > there ? low : high) = middle;
  }
  return low;
}

// Newton's method on (angle * cos(bearing), angle * sin(bearing)), in which every model is smooth.
std::optional<Ray> Lens::unproject(Point pixel) const {
  const Point target = camera_.inverse()(pixel);
  const double radius = std::sqrt(target.x * target.x + target.y * target.y);
  // An ideal fisheye may change with every frame, and needs no search.
  if (is_ideal_fisheye()) {
    const Ray ray = ray_at(radius, target);
    return radius < std::numbers::pi && ray.z >= least_cosine_ ? std::optional(ray) : std::nullopt;
  }
  const double widest = widest_angle();
  double low = 0;
  double high = widest;
  for (int i = 0; i < 12; ++i) {
    const double middle = (low + high) / 2;
    (radius_at(middle) < radius ? low : high) = middle;
  }
  const auto ray_of = [](Point p) { return ray_at(std::hypot(p.x, p.y), p); };
  Point guess = radius > 0 ? Point{target.x * low / radius, target.y * low / radius} : Point{};
  for (int i = 0; i < 30; ++i) {
    const Point at = distort(ray_of(guess));
    const Point miss{target.x - at.x, target.y - at.y};
    if (std::hypot(miss.x, miss.y) < 1e-10 * axial_scale()) return ray_of(guess);
    constexpr double kNudge = 1e-7;
    const Point right = distort(ray_of({guess.x + kNudge, guess.y}));
    const Point down = distort(ray_of({guess.x, guess.y + kNudge}));
    const Point move = newton_step(at, right, down, kNudge, miss);
    const double from = std::hypot(guess.x, guess.y);
    guess = {guess.x + move.x, guess.y + move.y};
    if (const double to = std::hypot(guess.x, guess.y); to > widest) {
      const double back = (from + widest) / (2 * to);
      guess = {guess.x * back, guess.y * back};
    }
  }
  return std::nullopt;
}

}  // namespace cudafft
