#include "gst/readers/calibration/cameras.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "gst/readers/text.hpp"

namespace cudafft {
namespace {

constexpr size_t kMaxAffixedCameras = 64;

bool has_key(const Fields& scope, Spellings keys) {
  return std::ranges::any_of(scope.fields, [&](const Field& field) { return is_among(field.name, keys); });
}

bool is_camera(const Fields& scope) {
  return has_key(scope, spelling::kFocalX) || has_key(scope, spelling::kFamilyMarks) ||
         std::ranges::any_of(scope.fields, [](const Field& field) {
           return is_among(field.name, spelling::kCameraMatrix) && field.holds_several_numbers();
         });
}

// Beside a camera that is stated otherwise, such keys are notes, and may be in millimetres.
bool has_focal_length_and_centre(const Fields& scope) {
  return has_key(scope, spelling::kFocal) &&
         (has_key(scope, spelling::kCentreX) || has_key(scope, spelling::kCentre) ||
          has_key(scope, "projection class"));
}

void respell(Field& field) {
  const bool is_list = field.holds_several_numbers();
  for (const auto& [theirs, ours] :
       is_list ? std::span<const spelling::Synonym>(spelling::kListSynonyms) : spelling::kSynonyms) {
    if (is_among(field.name, theirs)) field.name = ours;
  }
}

std::string alias_of(const Fields& camera) {
  constexpr int kMostSockets = 16;
  if (camera.has("modelparameters"))
    return mentions(plain(text_of(camera.find("purpose"))), "depth") ? "depth" : "color";
  if (camera.parent == nullptr) return camera.alias;
  if (camera.parent->name == "cameraData" && camera.index < kMostSockets) {
    const Fields pair = camera.file().under("stereorectificationdata");
    const bool is_stated = pair.number_or("leftcamerasocket", -1) >= 0;
    if (camera.name == (is_stated ? text_of(pair.find("leftcamerasocket")) : "1")) return "left";
    if (camera.name == (is_stated ? text_of(pair.find("rightcamerasocket")) : "2")) return "right";
    return camera.name == "0" ? "rgb" : "";
  }
  return camera.parent->name == "sensor" ? text_of(camera.parent->find("id")) : camera.alias;
}

// The "left" of LEFT_CAM_HD, the "Color" of "Color 640x480", or the map that "640x480" is a key of.
std::optional<std::string> stream_of(const Fields& camera) {
  if (zed_mode_of(camera) != nullptr) return plain(camera.name).substr(0, plain(camera.name).find("cam"));
  const size_t x = camera.name.find_last_not_of(kDigits);
  if (x == std::string::npos || x < 3 || camera.name[x] != 'x' || x + 3 >= camera.name.size())
    return std::nullopt;
  const size_t end = camera.name.find_last_not_of(kDigits, x - 1) + 1;
  if (x - end < 3) return std::nullopt;
  return end == 0 ? camera.parent->name.substr(0, 64)
                  : std::string(trimmed(camera.name.substr(0, end), " _-"));
}

// Scripts also give the matrix's numbers by name, in a map of their own.
bool repeats_parent(const Fields& scope) {
  constexpr size_t kMostKeys = 256;  // each of which would be searched for each map
  if (scope.parent == nullptr || scope.parent->fields.size() > kMostKeys || !scope.has("fx")) return false;
  const Field* matrix =
      scope.parent->has(spelling::kCoefficients) ? camera_matrix_of(*scope.parent) : nullptr;
  const std::vector<double> m = matrix != nullptr ? matrix->any_numbers() : std::vector<double>();
  const auto agrees = [&](Spellings key, double value) {
    return std::abs(parse_number(text_of(scope.find(key))).value_or(0) - value) < 0.01;
  };
  return m.size() == 9 && agrees("fx", m[0]) && agrees("cx", m[2]);
}

// The "1" of M1, or the "left" of left_camera_matrix; empty for any other key. With `takes_any`, also the
// "rgb" of mtx_rgb.
std::string affix_of(const Field& field, bool takes_any) {
  const std::string_view name = field.name;
  for (Spellings rest = spelling::kCameraMatrix; !rest.empty();) {
    const std::string_view word = take_until(rest, " ");
    const std::string_view affix = name.starts_with(word) ? name.substr(word.size())
                                   : name.ends_with(word) ? name.substr(0, name.size() - word.size())
                                                          : "";
    if (affix.empty()) continue;
    const bool is_known =
        affix.find_first_not_of(kDigits) == std::string_view::npos || is_among(affix, spelling::kSides);
    if (takes_any ? field.looks_like_camera_matrix() : is_known && field.holds_several_numbers())
      return std::string(affix);
  }
  return {};
}

}  // namespace

const Field* camera_matrix_of(const Fields& camera) {
  for (Spellings rest = spelling::kCameraMatrix; !rest.empty();) {
    const Field* field = camera.find(take_until(rest, " "));
    if (field != nullptr && field->holds_several_numbers()) return field;
  }
  return nullptr;
}

const spelling::ZedMode* zed_mode_of(const Fields& camera) {
  const std::string name =
      camera.name.starts_with("cam") ? "" : plain(camera.name);  // a script's cam_hd is no ZED
  for (const spelling::ZedMode& mode : spelling::kZedModes) {
    if (name.ends_with(mode.name) &&
        is_among(name.substr(0, name.size() - mode.name.size()), "leftcam rightcam cam"))
      return &mode;
  }
  return nullptr;
}

Cameras::Cameras(const Node& root) {
  search(root, open(nullptr, ""));
  if (std::ranges::none_of(scopes_, is_camera)) split_by_affix(scopes_.front(), true);
  const auto counts = std::ranges::any_of(scopes_, is_camera) ? is_camera : has_focal_length_and_centre;
  for (Fields& scope : scopes_) {
    if (!counts(scope) || repeats_parent(scope)) continue;
    // Metashape lists a sensor's first guess before the result.
    if (!cameras_.empty() && cameras_.back()->parent == scope.parent &&
        text_of(cameras_.back()->find("class")) == "initial")
      cameras_.pop_back();
    scope.alias = alias_of(scope);
    scope.stream = stream_of(scope);
    cameras_.push_back(&scope);
  }
  settle_rectified_camera();
  if (cameras_.size() == 2) share_out_rectification();
  find_notes();
}

void Cameras::find_notes() {
  constexpr size_t kMostNotes = 16;
  std::set<const Fields*> taken;
  for (const Fields* camera : cameras_) {
    while (camera != nullptr && taken.insert(camera).second) camera = camera->parent;
  }
  Fields& file = scopes_.front();
  for (const Fields& scope : scopes_) {
    const std::string name = plain(scope.name);
    if (scope.parent == &file && !taken.contains(&scope) && file.notes.size() < kMostNotes &&
        mentions(name, spelling::kNoteWords) && !mentions(name, spelling::kOtherSizeWords))
      file.notes.push_back(&scope);
  }
}

// Beside ORB-SLAM's LEFT and RIGHT, or stella_vslam's StereoRectifier, Camera is the rectified camera.
void Cameras::settle_rectified_camera() {
  const auto rectified = std::ranges::find(cameras_, "Camera", &Fields::name);
  const auto eyes = std::ranges::find_if(
      scopes_, [](const Fields& scope) { return scope.name == "LEFT" || scope.name == "StereoRectifier"; });
  if (rectified == cameras_.end() || eyes == scopes_.end() || (*rectified)->parent != &scopes_.front())
    return;
  eyes->parent = *rectified;
  if (cameras_.size() > 1) cameras_.erase(rectified);
}

// R1, R2, P1 and P2 belong to the two eyes, whatever those are called and wherever they stand.
void Cameras::share_out_rectification() {
  for (const auto& [first, second] : {std::pair{"1", "2"}, {"left", "right"}}) {
    const auto holder =
        std::ranges::find_if(scopes_, [r1 = "r" + std::string(first), r2 = "r" + std::string(second)](
                                          const Fields& scope) { return scope.has(r1) && scope.has(r2); });
    if (holder == scopes_.end()) continue;
    for (Fields& camera : scopes_) {
      if (std::ranges::count(cameras_, &camera) == 0 || &camera == &*holder) continue;
      for (const std::string letter : {"r", "p", "t"}) {
        const Field* field = holder->find(letter + (is_second(camera) ? second : first));
        if (field == nullptr) continue;
        // With a translation for each eye they are poses. Otherwise an eye's own R may be its pose.
        const bool rectifies = letter == "r" && !holder->has("t" + std::string(second));
        camera.fields.insert(camera.fields.begin(), {rectifies ? "rect" : letter, field->key, field->node});
      }
    }
    return;
  }
}

Fields& Cameras::open(const Fields* parent, std::string_view name) {
  return scopes_.emplace_back(Fields{std::string(name), {}, parent});
}

void Cameras::search(const Node& node, Fields& scope) {
  if (node.is_map()) {
    scope.may_be_cut = node.may_be_cut;
    gather(node, scope);
    split_by_prefix(scope);
    split_by_affix(scope);
    return;
  }
  for (size_t i = 0; i < node.entries.size(); ++i) {
    const Node& value = *node.entries[i].value;
    const bool is_pair =
        !value.is_map() && value.entries.size() == 2 && value.entries[0].value->entries.empty();
    const Node& inner = is_pair ? *value.entries[1].value : value;
    if (!holds_maps(inner)) continue;
    Fields& item = open(&scope, is_pair ? value.entries[0].value->text : std::to_string(i));
    item.index = static_cast<int>(i);
    search(inner, item);
  }
}

void Cameras::gather(const Node& map, Fields& scope) {
  for (Field& field : fields_of(map).fields) {
    const Node& value = *field.node;
    const bool is_group =
        is_among(field.name, spelling::kKeyGroups) || is_among(field.name, spelling::kCameraMatrix) ||
        is_among(field.name, spelling::kCoefficients) || mentions(field.name, spelling::kKeyGroupWords);
    if (is_group && value.is_map() && !is_matrix(value)) {
      const size_t first = scope.fields.size();
      gather(value, scope);
      for (const auto& [group, theirs, ours] : spelling::kGroupedKeys) {
        if (!mentions(field.name, group)) continue;
        for (Field& inner : std::span(scope.fields).subspan(first)) {
          if (is_among(inner.name, theirs)) inner.name = ours;
        }
      }
      continue;
    }
    if (holds_maps(value)) search(value, open(&scope, field.key));
    respell(field);
    scope.fields.push_back(std::move(field));
  }
}

// ORB-SLAM's Camera1.fx and LEFT.K, and RealSense Viewer's rectified.0.fx. Camera.* holds for all.
void Cameras::split_by_prefix(const Fields& whole) {
  std::map<std::string_view, Fields*> parts;
  for (const Field& field : whole.fields) {
    const size_t dot = field.key.rfind('.');
    if (dot == std::string_view::npos) continue;
    Fields*& part = parts[field.key.substr(0, dot)];
    if (part == nullptr) part = &open(&whole, field.key.substr(0, dot));
    part->may_be_cut = whole.may_be_cut;
    part->fields.push_back({plain(field.key.substr(dot + 1)), field.key, field.node});
  }
  if (const auto common = parts.find("Camera"); common != parts.end()) {
    for (const auto& [name, part] : parts) {
      if (part != common->second) part->parent = common->second;
    }
  }
  if (const auto pair = parts.find("StereoRectifier"); pair != parts.end()) split_by_affix(*pair->second);
}

// OpenCV's M1, D1, R1 and P1, and their kin.
void Cameras::split_by_affix(const Fields& whole, bool takes_any) {
  std::vector<std::string> seen;
  for (const Field& matrix : whole.fields) {
    const std::string affix = affix_of(matrix, takes_any);
    if (affix.empty() || std::ranges::count(seen, affix) > 0) continue;
    if (seen.size() == kMaxAffixedCameras)
      malformed("it numbers more than ", kMaxAffixedCameras, " camera matrices");
    seen.push_back(affix);
    Fields& part = open(&whole, matrix.key);
    part.may_be_cut = whole.may_be_cut;
    part.alias = affix == "l" ? "left" : affix == "r" ? "right" : takes_any ? affix : "";
    for (const Field& field : whole.fields) {
      const std::string& name = field.name;
      // One script may write both K_left and rect_l.
      const std::string end =
          is_among(affix, "left right") && !name.ends_with(affix) ? affix.substr(0, 1) : affix;
      if (name.ends_with(end))
        part.fields.push_back({name.substr(0, name.size() - end.size()), field.key, field.node});
      if (name.starts_with(affix)) part.fields.push_back({name.substr(affix.size()), field.key, field.node});
    }
  }
}

}  // namespace cudafft
