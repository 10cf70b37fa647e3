#include "cuda/filters/match/pattern.hpp"

#include <algorithm>

#include "cuda/filters/match/luma.hpp"
#include "cuda/runtime/error.hpp"

namespace cudafft {

TemplatePicture cut_template(Device& device, const Frame& frame, const Rect& region) {
  Buffer<uint8_t> scratch(device);
  const Component source = luma_of(device, frame, region, scratch);
  Component copy = source;
  copy.pitch = source.width * source.step;
  std::vector<uint8_t> bytes(static_cast<size_t>(copy.pitch) * source.height);
  copy.data = bytes.data();
  const size_t row_bytes = copy.pitch - source.step + (source.is_wide() ? 2 : 1);
  device.copy_rows(copy.data, copy.pitch, source.data, source.pitch, row_bytes, source.height);
  device.synchronize();

  const double black = frame.layout.black(0);
  const double white = frame.layout.code_value(0, 1, 1, 1);
  TemplatePicture picture{"", region.width, region.height, {}};
  picture.pixels.reserve(static_cast<size_t>(region.width) * region.height);
  for (int y = 0; y < region.height; ++y) {
    for (int x = 0; x < region.width; ++x) {
      const auto grey = static_cast<float>((copy.load(x, y) - black) / (white - black));
      picture.pixels.push_back({grey, grey, grey, 1});
    }
  }
  return picture;
}

Pattern::Pattern(const TemplatePicture& picture, const Layout& stream)
    : name(picture.name), width(picture.width), height(picture.height) {
  float most_opaque = 0;
  for (const auto& pixel : picture.pixels) most_opaque = std::max(most_opaque, pixel.alpha);
  if (most_opaque == 0) throw Error(Error::Kind::settings, picture.name, " is wholly transparent");

  const LumaWeights weights(stream);
  codes.reserve(picture.pixels.size());
  for (const auto& pixel : picture.pixels) {
    if (pixel.alpha < most_opaque / 2) {
      codes.push_back(kMasked);
      continue;
    }
    const auto code_of = [&](int component) {
      return quantize(static_cast<float>(stream.code_value(component, pixel.red, pixel.green, pixel.blue)),
                      stream.components[component].max_value());
    };
    const Sum code = stream.is_rgb() ? weights.luma(code_of(0), code_of(1), code_of(2)) : code_of(0);
    codes.push_back(static_cast<int>(code));
    sums = {sums.count + 1, sums.sum + code, sums.squares + code * code};
  }
}

}  // namespace cudafft
