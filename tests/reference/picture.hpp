// A plane of float64 values, for references to compute with.
#pragma once

#include <cstddef>
#include <functional>
#include <vector>

namespace cudafft::test {

struct Picture {
  int width = 0;
  int height = 0;
  std::vector<double> values;

  Picture() = default;
  Picture(int columns, int rows, double value = 0);
  Picture(int columns, int rows, const std::function<double(int x, int y)>& value);

  double& operator()(int x, int y) { return values[static_cast<size_t>(y) * width + x]; }
  double operator()(int x, int y) const { return values[static_cast<size_t>(y) * width + x]; }
  // Anywhere, with the edges mirrored: c b a | a b c.
  double mirrored(int x, int y) const;
  Picture transposed() const;
  Picture clipped(double low, double high) const;
};

// Uniform whole numbers from 0 to `max_value`.
Picture random_picture(int width, int height, int max_value, unsigned seed);

// Which samples a comparison counts. It is an error to count none.
using Mask = std::function<bool(int x, int y)>;

// NaN anywhere gives infinity.
double max_difference(const Picture& a, const Picture& b, const Mask& mask = {});
double psnr(const Picture& a, const Picture& b, double peak = 255, const Mask& mask = {});

}  // namespace cudafft::test
