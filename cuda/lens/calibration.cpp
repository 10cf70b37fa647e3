#include "cuda/lens/calibration.hpp"

#include <algorithm>

#include "cuda/lens/cameras.hpp"
#include "cuda/lens/lens_fields.hpp"
#include "cuda/lens/spellings.hpp"
#include "cuda/lens/text.hpp"

namespace cudafft {
namespace {

int pixels(const Field& field, double value) {
  if (value < 0 || value > 1e6 || value != std::floor(value))
    malformed(field.place(), " holds ", value, ", which is not a number of pixels");
  return static_cast<int>(value);
}

int pixels(const Field* field) { return field == nullptr ? 0 : pixels(*field, field->number()); }

// Returns whether `scope` states a size. `index` is the camera's place in a list, for a list of sizes.
bool read_size(const Fields& scope, int index, Calibration& calibration) {
  const Field* width = scope.find(spelling::kWidth);
  const Field* height = scope.find(spelling::kHeight);
  const Field* shape = scope.find(spelling::kHeightFirstSize);
  const Field* size = scope.find(spelling::kSize);
  if (width != nullptr && height != nullptr) {
    calibration.width = pixels(width);
    calibration.height = pixels(height);
    return true;
  }
  const Field* pair = size != nullptr ? size : shape;
  if (pair == nullptr || pair->is_empty()) return false;
  if (pair->node->is_map() && fields_of(*pair->node).find("data") == nullptr)
    return read_size(fields_of(*pair->node), -1, calibration);
  Node respelled = *pair->node;
  std::ranges::replace(respelled.text, 'x', ' ');  // 1280x720
  // A lone word, such as "HD", or a lone number is no size.
  if (respelled.entries.empty() && respelled.text.find_first_of(" \t\n,") == std::string::npos) return false;
  const std::vector<double> values = Field{"", pair->key, &respelled}.numbers();
  const size_t first = pair == size && values.size() > 3 && index >= 0 ? 2 * index : 0;
  if (values.size() < first + 2) malformed(pair->place(), " must hold a width and a height");
  calibration.width = pixels(*pair, values[first + (pair == size ? 0 : 1)]);
  calibration.height = pixels(*pair, values[first + (pair == size ? 1 : 0)]);
  return true;
}

// The left 3x3. Nothing for zeros, which is how ROS says that there is none.
std::optional<Matrix3> square_of(const Field* field) {
  if (field == nullptr) return std::nullopt;
  const std::vector<double> values = field->numbers();
  if (std::ranges::all_of(values, [](double value) { return value == 0; })) return std::nullopt;
  if (values.size() != 9 && values.size() != 12)
    malformed(field->place(), " holds ", values.size(), " numbers, not 9 or 12");
  Matrix3 matrix;
  for (size_t i = 0; i < 9; ++i) matrix.m[i] = values[i / 3 * (values.size() / 3) + i % 3];
  return matrix;
}

void read_rectification(const Fields& camera, Calibration& calibration) {
  const Field* rectification = camera.find(spelling::kRectification);
  const Field* projection = camera.find(spelling::kProjection);
  // Scripts also use R and P for a camera's pose. They rectify only as a pair whose P is a camera matrix.
  if (const Field* letter = camera.find("p");
      projection == nullptr && letter != nullptr && !parse_number(letter->node->text)) {
    const std::vector<double> p = letter->numbers();
    const size_t row = p.size() / 3;
    if ((p.size() == 9 || p.size() == 12) && p[row] == 0 && p[2 * row] == 0 && p[2 * row + 1] == 0)
      projection = letter;
  }
  calibration.projection = square_of(projection);
  if (calibration.projection) {
    check_camera_matrix(*calibration.projection, projection->place().c_str());
    if (rectification == nullptr) rectification = camera.find("r");
  }
  calibration.rectification = square_of(rectification).value_or(Matrix3{});
  if (!(std::abs(calibration.rectification.determinant() - 1) < 0.05))
    malformed(rectification->place(), " is not a rotation");
}

// A ROS message says which part of the sensor its pictures show.
std::optional<Rect> region_of(const Fields& camera) {
  const Field* roi = camera.find("roi");
  if (roi == nullptr) return std::nullopt;
  const Fields part = fields_of(*roi->node);
  if (part.find("xoffset") == nullptr) return std::nullopt;
  const Rect region{pixels(part.find("xoffset")), pixels(part.find("yoffset")), pixels(part.find("width")),
                    pixels(part.find("height"))};
  if (region.width == 0 || region.height == 0) return std::nullopt;
  return region;
}

void check_size(size_t bytes) {
  if (bytes > kMaxCalibrationBytes)
    malformed("a calibration may be ", kMaxCalibrationBytes >> 20, " MB at most");
}

}  // namespace

Calibration parse_calibration(std::string_view text, const std::string& origin,
                              const CalibrationChoice& choice) {
  return naming(origin, [&] {
    check_size(text.size());
    const Tree tree(text);
    const Cameras cameras(tree.root());
    const Fields& camera = cameras.choose(choice.camera);
    Calibration calibration{lens_of(camera, choice.model)};
    for (const Fields* scope = &camera; scope != nullptr && !read_size(*scope, camera.index, calibration);)
      scope = scope->parent;
    if (calibration.width == 0 || calibration.height == 0) calibration.width = calibration.height = 0;
    read_rectification(camera, calibration);
    calibration.region = region_of(camera);
    calibration.origin = origin;
    return calibration;
  });
}

Calibration read_calibration(const std::string& path, const CalibrationChoice& choice) {
  const std::string bytes = naming(path, [&] {
    InputFile file(path);
    check_size(file.size);
    return read_bytes(file.stream, file.size);
  });
  return parse_calibration(bytes, path, choice);
}

}  // namespace cudafft
