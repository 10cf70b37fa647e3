// Where a rotation takes things, in frame coordinates.
#pragma once

#include "cuda/filters/rotate/rotate.hpp"

namespace cudafft {

// (x, y) goes to (xx x + xy y + x0, yx x + yy y + y0).
struct Affine {
  double xx = 1, xy = 0, x0 = 0;
  double yx = 0, yy = 1, y0 = 0;

  Point operator()(const Point& p) const { return {xx * p.x + xy * p.y + x0, yx * p.x + yy * p.y + y0}; }
  Affine inverse() const;
  // This map applied to what `first` gives.
  Affine after(const Affine& first) const;
};

// Takes a position in the output to the position in the input that it shows.
Affine source_of_rotation(const Layout& in, const Layout& out, const RotateSettings& settings);

// The least frame that holds the whole rotated picture, as a rectangle at the origin.
Rect rotated_bounds(int width, int height, double pixel_aspect, double angle);

}  // namespace cudafft
