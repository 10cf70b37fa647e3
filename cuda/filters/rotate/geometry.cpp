#include "cuda/filters/rotate/geometry.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace cudafft {
namespace {

// The input, once it has been given its direction.
struct Upright {
  int width;
  int height;
  double pixel_aspect;

  Upright(const Layout& in, Orientation direction)
      : width(is_transposing(direction) ? in.height : in.width),
        height(is_transposing(direction) ? in.width : in.height),
        pixel_aspect(is_transposing(direction) ? 1 / in.pixel_aspect : in.pixel_aspect) {}
};

// From the upright picture to the input, both counted from their centres.
Matrix3 source_of(Orientation direction) {
  constexpr double kMaps[][4] = {{1, 0, 0, 1},  {0, 1, -1, 0}, {-1, 0, 0, -1}, {0, -1, 1, 0},
                                 {-1, 0, 0, 1}, {1, 0, 0, -1}, {0, 1, 1, 0},   {0, -1, -1, 0}};
  const auto& [xx, xy, yx, yy] = kMaps[static_cast<int>(direction)];
  return Matrix3::affine(xx, xy, 0, yx, yy, 0);
}

// A multiple of pi / 2, typed to four decimals, means an exact quarter turn. Small angles are meant as they
// are.
bool is_quarter_turn(double angle) {
  return std::abs(std::remainder(angle, std::numbers::pi / 2)) < (std::abs(angle) > 1 ? 1.2e-5 : 1e-7);
}

// Turning counter-clockwise on a screen whose y runs down, in pixels of the given shape.
Matrix3 turn(double angle, double zoom, double pixel_aspect) {
  const auto part = [&](double value) { return zoom * (is_quarter_turn(angle) ? std::round(value) : value); };
  const double cosine = part(std::cos(angle));
  const double sine = part(std::sin(angle));
  return Matrix3::affine(cosine, sine / pixel_aspect, 0, -sine * pixel_aspect, cosine, 0);
}

// The least zoom about the output's centre that brings its corners within the picture. `source` counts both
// from their centres.
double zoom_to_fill(const Matrix3& source, const Upright& picture, const Layout& out) {
  const auto along = [&](double per_x, double per_y, double origin, int size) {
    const double reach = std::abs(per_x) * out.width + std::abs(per_y) * out.height;
    return reach / std::max(size - 2 * std::abs(origin), reach / kMaxZoom);
  };
  return std::max(along(source.xx(), source.xy(), source.x0(), picture.width),
                  along(source.yx(), source.yy(), source.y0(), picture.height));
}

}  // namespace

bool is_transposing(Orientation direction) { return source_of(direction).xx() == 0; }

bool keeps_place(const RotateSettings& settings) {
  return turn(settings.angle, settings.zoom, 1) == Matrix3{} && settings.shift_x == 0 &&
         settings.shift_y == 0;
}

Matrix3 source_of_rotation(const Layout& in, const Layout& out, const RotateSettings& settings) {
  const Upright picture(in, settings.direction);
  const Point pivot = settings.fit == Fit::expand ? Point{}
                                                  : Point{(settings.pivot_x - 0.5) * picture.width,
                                                          (settings.pivot_y - 0.5) * picture.height};
  const auto about_pivot = [&](double zoom) {
    return Matrix3::translation(pivot.x, pivot.y) * turn(-settings.angle, 1 / zoom, picture.pixel_aspect) *
           Matrix3::translation(-pivot.x - settings.shift_x, -pivot.y - settings.shift_y);
  };
  Matrix3 source = about_pivot(settings.zoom);
  if (settings.fit == Fit::fill) {
    // Worked out without `zoom`, which would otherwise be undone.
    const double scale = 1 / zoom_to_fill(about_pivot(1), picture, out);
    source = source * Matrix3::affine(scale, 0, 0, 0, scale, 0);
  }
  // Where an output has been rounded up to suit an encoder, a picture that is only copied stays on whole
  // pixels.
  const Rect bounds = rotated_bounds(in, settings);
  const bool is_copy = settings.fit == Fit::expand && settings.zoom == 1 && is_quarter_turn(settings.angle);
  const auto centre = [&](int size, int needed) {
    return (size - 1 - (is_copy ? (size - needed) & 1 : 0)) / 2.0;
  };
  return Matrix3::translation((in.width - 1) / 2.0, (in.height - 1) / 2.0) * source_of(settings.direction) *
         source * Matrix3::translation(-centre(out.width, bounds.width), -centre(out.height, bounds.height));
}

double chroma_shift_of_half_turn(const Layout& in, const Layout& out, const Matrix3& source) {
  if (in.colors() < 3) return 0;
  const auto left_after_copy = [&](int i) {
    const ComponentLayout& from = in.components[i];
    const Matrix3 copy = Matrix3::affine(-1, 0, from.width - 1, 0, -1, from.height - 1);
    return copy * Matrix3::to_frame(from).inverse() * source * Matrix3::to_frame(out.components[i]);
  };
  const Matrix3 chroma = left_after_copy(1);
  const bool is_half_turn =
      in.bounds() == out.bounds() && in.components[1] == out.components[1] && left_after_copy(0) == Matrix3{};
  return is_half_turn && chroma == Matrix3::translation(chroma.x0(), 0) ? chroma.x0() : 0;
}

Rect rotated_bounds(const Layout& in, const RotateSettings& settings) {
  const Upright picture(in, settings.direction);
  if (settings.fit != Fit::expand) return {0, 0, picture.width, picture.height};
  const Matrix3 map = turn(settings.angle, settings.zoom, picture.pixel_aspect);
  const bool keeps_size = settings.zoom == 1 && is_quarter_turn(settings.angle);
  const auto extent = [&](double per_x, double per_y, int spacing) {
    // A sliver of a corner is not worth a row of pixels.
    const double pixels =
        std::ceil(std::abs(per_x) * picture.width + std::abs(per_y) * picture.height - 0.01);
    return round_up(std::max(static_cast<int>(pixels), 1), keeps_size ? 1 : spacing);
  };
  const ComponentLayout& chroma = in.components[std::min(1, in.count - 1)];
  return {0, 0, extent(map.xx(), map.xy(), chroma.x.spacing),
          extent(map.yx(), map.yy(), chroma.y.spacing * (in.interlaced ? 2 : 1))};
}

}  // namespace cudafft
