#include "tests/support/formats.hpp"

#include <stdexcept>

namespace cudafft::test {

Layout Format::layout(int width, int height) const {
  Layout layout;
  layout.width = width;
  layout.height = height;
  layout.count = static_cast<int>(roles.size());
  layout.full_range = layout.count == 1 || roles[0] == Role::red;
  for (int i = 0; i < layout.count; ++i) {
    const bool chroma = roles[i] == Role::cb || roles[i] == Role::cr;
    const int across = chroma ? chroma_spacing_x : 1;
    const int down = chroma ? chroma_spacing_y : 1;
    layout.components[i] = {
        roles[i],    divide_up(width, across), divide_up(height, down), places[i].step, depth, shift,
        {across, 0}, {down, (down - 1) / 2.F}};
  }
  return layout;
}

const std::vector<Format>& formats() {
  using enum Role;
  static const std::vector<Format> kAll = {
      {"GRAY8", {luma}, {{0, 0, 1}}},
      {"GRAY16_LE", {luma}, {{0, 0, 2}}, 1, 1, 16},
      {"NV12", {luma, cb, cr}, {{0, 0, 1}, {1, 0, 2}, {1, 1, 2}}, 2, 2},
      {"NV21", {luma, cb, cr}, {{0, 0, 1}, {1, 1, 2}, {1, 0, 2}}, 2, 2},
      {"NV16", {luma, cb, cr}, {{0, 0, 1}, {1, 0, 2}, {1, 1, 2}}, 2, 1},
      {"I420", {luma, cb, cr}, {{0, 0, 1}, {1, 0, 1}, {2, 0, 1}}, 2, 2},
      {"Y444", {luma, cb, cr}, {{0, 0, 1}, {1, 0, 1}, {2, 0, 1}}},
      {"YUY2", {luma, cb, cr}, {{0, 0, 2}, {0, 1, 4}, {0, 3, 4}}, 2, 1},
      {"VUYA", {luma, cb, cr, alpha}, {{0, 2, 4}, {0, 1, 4}, {0, 0, 4}, {0, 3, 4}}},
      {"P010_10LE", {luma, cb, cr}, {{0, 0, 2}, {1, 0, 4}, {1, 2, 4}}, 2, 2, 10, 6},
      {"I420_10LE", {luma, cb, cr}, {{0, 0, 2}, {1, 0, 2}, {2, 0, 2}}, 2, 2, 10},
      {"Y444_16LE", {luma, cb, cr}, {{0, 0, 2}, {1, 0, 2}, {2, 0, 2}}, 1, 1, 16},
      {"RGB", {red, green, blue}, {{0, 0, 3}, {0, 1, 3}, {0, 2, 3}}},
      {"GBR", {red, green, blue}, {{2, 0, 1}, {0, 0, 1}, {1, 0, 1}}},
      {"RGBA", {red, green, blue, alpha}, {{0, 0, 4}, {0, 1, 4}, {0, 2, 4}, {0, 3, 4}}},
      {"xBGR", {red, green, blue, padding}, {{0, 3, 4}, {0, 2, 4}, {0, 1, 4}, {0, 0, 4}}},
  };
  return kAll;
}

const Format& format(const std::string& name) {
  for (const Format& candidate : formats()) {
    if (candidate.name == name) return candidate;
  }
  throw std::logic_error("no such format: " + name);
}

}  // namespace cudafft::test
