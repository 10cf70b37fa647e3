// Convolution by its definition, with mirrored edges.
#pragma once

#include <cmath>
#include <vector>

#include "tests/reference/picture.hpp"

namespace cudafft::test {

// Anchored at (width / 2, height / 2), as scipy.ndimage.convolve is.
inline Picture convolved(const Picture& picture, const Picture& kernel) {
  return {picture.width, picture.height, [&](int x, int y) {
            double sum = 0;
            for (int j = 0; j < kernel.height; ++j) {
              for (int i = 0; i < kernel.width; ++i) {
                sum += kernel(i, j) * picture.mirrored(x + kernel.width / 2 - i, y + kernel.height / 2 - j);
              }
            }
            return sum;
          }};
}

inline Picture gaussian_row(double sigma) {
  const int reach = static_cast<int>(8 * sigma) + 1;
  Picture row(2 * reach + 1, 1,
              [&](int x, int) { return x == reach ? 1 : std::exp(-0.5 * std::pow((x - reach) / sigma, 2)); });
  double sum = 0;
  for (const double weight : row.values) sum += weight;
  for (double& weight : row.values) weight /= sum;
  return row;
}

inline Picture blurred(const Picture& picture, double sigma_x, double sigma_y) {
  return convolved(convolved(picture, gaussian_row(sigma_x)), gaussian_row(sigma_y).transposed());
}

}  // namespace cudafft::test
