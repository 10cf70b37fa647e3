// The size of the calibrated picture.
#include <algorithm>

#include "gst/readers/calibration/camera_fields.hpp"
#include "gst/readers/text.hpp"

namespace cudafft {
namespace {

Rect swapped(const Rect& picture) { return {0, 0, picture.height, picture.width}; }

Rect picture_by_key(const Fields& scope) {
  const Field* width = scope.find(spelling::kWidth);
  const Field* height = scope.find(spelling::kHeight);
  return width != nullptr && height != nullptr ? Rect{0, 0, pixels(*width), pixels(*height)} : Rect{};
}

// `index` is the camera's place in a list, for a list of sizes.
Rect picture_in(const Field* pair, int index) {
  if (pair == nullptr || pair->is_empty()) return {};
  if (pair->node->is_map() && !is_matrix(*pair->node)) return picture_by_key(fields_of(*pair->node));
  Node respelled = *pair->node;
  std::ranges::replace(respelled.text, 'x', ' ');  // 1280x720
  // A lone word, such as "HD", or a lone number is no size.
  if (respelled.entries.empty() && respelled.text.find_first_of(" \t\n,") == std::string::npos) return {};
  const std::vector<double> values = Field{"", pair->key, &respelled}.numbers();
  const size_t first = values.size() > 3 && index >= 0 ? 2 * index : 0;
  if (values.size() < first + 2) malformed(pair->place(), " must hold a width and a height");
  pair->node->is_read = true;
  return {0, 0, pixels(*pair, values[first]), pixels(*pair, values[first + 1])};
}

// And not a chessboard.
bool is_picture(const Rect& picture, Point centre) {
  return picture.width > 0 && picture.height > 0 &&
         (picture.width >= centre.x / 4 || picture.height >= centre.y / 4);
}

// Scripts are loose about which side comes first: the principal point tells.
Rect upright(const Rect& picture, Point centre) {
  const double stated = off_centre(centre, picture.width, picture.height);
  const double turned = off_centre(centre, picture.height, picture.width);
  return stated > kMostOffCentre && turned < stated && (turned <= kMostOffCentre || stated > 0.25)
             ? swapped(picture)
             : picture;
}

// A key of an unknown name is the size if the principal point is in its middle, and an error if it might be.
Rect picture_by_look(const Fields& scope, const Field& field, Point centre) {
  const bool is_side = mentions(field.name, "width height") || is_among(field.name, "w h cols rows");
  if (field.node->is_read || field.is_empty() || mentions(field.name, spelling::kOtherSizeWords) ||
      !(is_side || mentions(field.name, spelling::kSizeWords)))
    return {};
  std::vector<double> values = field.any_numbers();
  if (const size_t at = field.name.find("width"); at != std::string::npos && values.size() == 1) {
    if (const Field* height = scope.find(std::string(field.name).replace(at, 5, "height")))
      values.push_back(height->number());
  }
  const bool is_word = values.empty() && field.node->entries.empty() && mentions(field.name, "resolution");
  const bool is_large = !values.empty() && values.size() <= 3 && (is_side || values.size() > 1) &&
                        values[0] > std::max(std::min(centre.x, centre.y), 16.0);
  if (!is_word && !is_large) return {};
  if (values.size() > 1) {
    const Rect picture = upright({0, 0, pixels(field, values[0]), pixels(field, values[1])}, centre);
    if (is_central(centre, picture.width, picture.height)) return picture;
  }
  malformed(field.place(),
            " may state the calibrated size, but gives no width and height that suit the lens: set "
            "calibration-size");
}

Rect picture_around(const Fields& camera, Point centre) {
  for (const Fields* scope = &camera; scope != nullptr; scope = scope->parent) {
    Rect picture = picture_by_key(*scope);
    if (is_picture(picture, centre)) return picture;
    const Field* pair = scope->find(spelling::kSize);
    // KITTI's S is a size, but other files' may be a skew.
    if (pair != nullptr && pair->name == "s" && pair->key.size() == 1) pair = nullptr;
    picture = picture_in(pair, camera.index);
    if (pair != nullptr && pair->key == "ImageSize" && scope->has("radialdistortion mappingcoefficients"))
      picture = swapped(picture);  // MATLAB's
    if (!is_picture(picture, centre))
      picture = swapped(picture_in(scope->find(spelling::kHeightFirstSize), -1));
    if (is_picture(picture, centre)) return upright(picture, centre);
  }
  // Widths first, since each looks for its height.
  for (const bool is_width : {true, false}) {
    for (const Fields* scope = &camera; scope != nullptr; scope = scope->parent) {
      for (const Field& field : scope->fields) {
        if (mentions(field.name, "width") != is_width) continue;
        if (const Rect picture = picture_by_look(*scope, field, centre); picture.width > 0) return picture;
      }
    }
  }
  return {};
}

}  // namespace

int pixels(const Field& field, double value) {
  if (value < 0 || value > 1e6 || value != std::floor(value))
    malformed(field.place(), " holds ", value, ", which is not a number of pixels");
  return static_cast<int>(value);
}

Rect picture_of(const Fields& camera, Point centre) {
  if (const Rect picture = picture_around(camera, centre); picture.width > 0) return picture;
  // Elsewhere a size may be anything's, so only one that suits the lens counts.
  for (const Fields* note : camera.file().notes) try {
      const Rect picture = picture_around(*note, centre);
      if (is_central(centre, picture.width, picture.height)) return picture;
    } catch (const Error&) {
      continue;
    }
  return {};
}

}  // namespace cudafft
