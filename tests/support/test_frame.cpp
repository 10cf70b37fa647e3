#include "tests/support/test_frame.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <random>

namespace cudafft::test {

TestFrame::TestFrame(Device& device, const std::string& format_name, int width, int height, int alignment)
    : format_(format(format_name)) {
  constexpr uint8_t kJunk = 0xb5;
  frame.layout = format_.layout(width, height);
  for (int plane = 0; plane < layout().count; ++plane) {
    int pitch = 0;
    int rows = 0;
    for (int i = 0; i < layout().count; ++i) {
      if (format_.places[i].plane != plane) continue;
      const ComponentLayout& component = layout().components[i];
      pitch = std::max(pitch, round_up(component.width * component.step, alignment));
      rows = component.height;
    }
    planes_.emplace_back(device).upload(std::vector<uint8_t>(static_cast<size_t>(pitch) * rows, kJunk));
    for (int i = 0; i < layout().count; ++i) {
      if (format_.places[i].plane != plane) continue;
      frame.data[i] = planes_.back().data() + format_.places[i].offset;
      frame.pitch[i] = pitch;
    }
  }
}

Component TestFrame::in_copy(int component, std::vector<uint8_t>& plane) const {
  plane = planes_[format_.places[component].plane].download();
  Component view = frame.component(component);
  view.data = plane.data() + format_.places[component].offset;
  return view;
}

void TestFrame::write(int component, const Picture& picture) {
  std::vector<uint8_t> plane;
  const Component view = in_copy(component, plane);
  for (int y = 0; y < view.height; ++y) {
    for (int x = 0; x < view.width; ++x) {
      view.store_code(x, y, std::lround(std::clamp<double>(picture(x, y), 0, view.max_value())));
    }
  }
  planes_[format_.places[component].plane].upload(plane);
}

Picture TestFrame::read(int component) const {
  std::vector<uint8_t> plane;
  const Component view = in_copy(component, plane);
  return {view.width, view.height, [&](int x, int y) { return view.load(x, y); }};
}

void TestFrame::randomize(unsigned seed, bool random_alpha) {
  for (int i = 0; i < layout().count; ++i) {
    const ComponentLayout& component = layout().components[i];
    const bool opaque = component.role == Role::padding || (component.role == Role::alpha && !random_alpha);
    write(i, opaque ? Picture(component.width, component.height, component.max_value())
                    : random_picture(component.width, component.height, component.max_value(), 4 * seed + i));
  }
}

void TestFrame::fill_with_random_bytes(unsigned seed) {
  std::mt19937_64 random(seed);
  for (Buffer<uint8_t>& plane : planes_) {
    std::vector<uint8_t> bytes(plane.size());
    for (size_t at = 0; at < bytes.size(); at += sizeof(uint64_t)) {
      const uint64_t word = random();
      std::memcpy(&bytes[at], &word, std::min(sizeof word, bytes.size() - at));
    }
    plane.upload(bytes);
  }
}

}  // namespace cudafft::test
