#pragma once

#include <string>
#include <vector>

#include "cuda/runtime/buffer.hpp"
#include "tests/reference/picture.hpp"
#include "tests/support/formats.hpp"

namespace cudafft::test {

// A frame that owns its pixels in a device's memory, each plane in an allocation of its own. Every byte
// starts as junk, so that a sample that a filter forgets, or row padding that it reads, shows.
class TestFrame {
 public:
  // Rows are padded to a multiple of `alignment` bytes.
  TestFrame(Device& device, const std::string& format_name, int width, int height, int alignment = 4);

  // Tests may change the layout's siting, range, matrix and pixel aspect.
  Frame frame;

  const Layout& layout() const { return frame.layout; }
  // In code values; they are rounded and saturated.
  void write(int component, const Picture& picture);
  Picture read(int component) const;
  // Fills each component with uniform noise; alpha is opaque unless `random_alpha`.
  void randomize(unsigned seed, bool random_alpha = false);
  // The quick way to noise, for benchmarks: unused bits and row padding are random too.
  void fill_with_random_bytes(unsigned seed);

 private:
  Component in_copy(int component, std::vector<uint8_t>& plane) const;

  const Format& format_;
  std::vector<Buffer<uint8_t>> planes_;
};

}  // namespace cudafft::test
