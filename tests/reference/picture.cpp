#include "tests/reference/picture.hpp"

#include <algorithm>
#include <cmath>
#include <random>
#include <stdexcept>

namespace cudafft::test {
namespace {

std::vector<double> differences(const Picture& a, const Picture& b, const Mask& mask) {
  if (a.width != b.width || a.height != b.height) throw std::logic_error("the pictures differ in size");
  std::vector<double> found;
  for (int y = 0; y < a.height; ++y) {
    for (int x = 0; x < a.width; ++x) {
      const double difference = std::abs(a(x, y) - b(x, y));
      if (!mask || mask(x, y)) found.push_back(std::isnan(difference) ? HUGE_VAL : difference);
    }
  }
  if (found.empty()) throw std::logic_error("no sample was compared");
  return found;
}

int reflect(int index, int size) {
  const int phase = (index % (2 * size) + 2 * size) % (2 * size);
  return std::min(phase, 2 * size - 1 - phase);
}

}  // namespace

Picture::Picture(int columns, int rows, double value)
    : width(columns), height(rows), values(static_cast<size_t>(columns) * rows, value) {}

Picture::Picture(int columns, int rows, const std::function<double(int, int)>& value)
    : Picture(columns, rows) {
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x) (*this)(x, y) = value(x, y);
  }
}

double Picture::mirrored(int x, int y) const { return (*this)(reflect(x, width), reflect(y, height)); }

Picture Picture::transposed() const {
  return {height, width, [&](int x, int y) { return (*this)(y, x); }};
}

Picture Picture::clipped(double low, double high) const {
  return {width, height, [&](int x, int y) { return std::clamp((*this)(x, y), low, high); }};
}

Picture random_picture(int width, int height, int max_value, unsigned seed) {
  std::mt19937 random(seed);
  return {width, height, [&](int, int) { return random() % (max_value + 1); }};
}

double max_difference(const Picture& a, const Picture& b, const Mask& mask) {
  const std::vector<double> found = differences(a, b, mask);
  return *std::max_element(found.begin(), found.end());
}

double psnr(const Picture& a, const Picture& b, double peak, const Mask& mask) {
  const std::vector<double> found = differences(a, b, mask);
  double sum = 0;
  for (const double difference : found) sum += difference * difference;
  return 10 * std::log10(peak * peak * found.size() / sum);
}

}  // namespace cudafft::test
