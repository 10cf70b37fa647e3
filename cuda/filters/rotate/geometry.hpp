// Where a rotation takes things, in frame coordinates.
#pragma once

#include "cuda/filters/rotate/settings.hpp"
#include "cuda/geometry/matrix3.hpp"

namespace cudafft {

// Whether rows become columns.
bool is_transposing(Orientation direction);

// Whether nothing but the direction moves the picture.
bool keeps_place(const RotateSettings& settings);

// Takes a position in the output to the position in the input that it shows.
Matrix3 source_of_rotation(const Layout& in, const Layout& out, const RotateSettings& settings);

// The output's size, as a rectangle at the origin. For `expand` it is the least that holds the whole picture
// in whole chroma samples.
Rect rotated_bounds(const Layout& in, const RotateSettings& settings);

// Where `source` turns the whole frame by 180 degrees, reversed chroma planes may be off their sites. If they
// are so only along the rows, this is how many samples on each must be read. Otherwise it is 0.
double chroma_shift_of_half_turn(const Layout& in, const Layout& out, const Matrix3& source);

}  // namespace cudafft
