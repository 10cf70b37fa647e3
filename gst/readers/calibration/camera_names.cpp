// Chooses among a file's cameras by the names that users know them by.
#include <algorithm>
#include <functional>

#include "gst/readers/calibration/cameras.hpp"
#include "gst/readers/text.hpp"

namespace cudafft {
namespace {

constexpr size_t kMostModes = 64;

std::string side_name(const Fields& camera) {
  return plain(camera.alias.empty() ? camera.name : camera.alias);
}

std::string own_name(const Fields& camera) {
  return camera.alias.empty() ? text_of(camera.find(spelling::kCameraName)) : camera.alias;
}

// "cam1" is also "1", "narrow_stereo/left" and "K_left" also "left", and DepthAI's socket 1 also CAM_B.
bool answers_to(const Fields& camera, const std::string& wanted) {
  const std::string name = plain(camera.stream.value_or(camera.name));
  const std::string own = plain(own_name(camera));
  if (own == wanted || name == wanted || (name.empty() && wanted == "0")) return true;
  if (wanted.find_first_not_of(kDigits) == std::string::npos) {
    const std::string numbered =
        name.find_last_not_of(kDigits) + 1 < name.size() ? name : plain(camera.alias);
    const std::string digits = numbered.substr(numbered.find_last_not_of(kDigits) + 1);
    return !digits.empty() && parse_number(digits) == parse_number(wanted);
  }
  if (camera.parent != nullptr && camera.parent->name == "cameraData" && name.size() == 1)
    return wanted == std::string("cam") + static_cast<char>(name[0] - '0' + 'a') ||
           (own == "rgb" && wanted == "color");
  return name.ends_with("/" + wanted) ||
         (is_among(wanted, "left right color rgb depth") && name.find(wanted) != std::string::npos);
}

// A NeRF scene or an Open3D trajectory may repeat its one camera, or part of it, in every frame.
bool are_one(const std::vector<const Fields*>& cameras) {
  const Fields& first = *cameras[0];
  const auto is_frame = [](const Fields* one) { return one->index >= 0 && one->has("flx classname"); };
  if (!std::all_of(cameras.begin() + 1, cameras.end(), is_frame)) return false;
  for (Spellings keys =
           "flx fly cx cy w h k1 k2 k3 k4 p1 p2 distortionparams cameramodel isfisheye intrinsicmatrix width "
           "height";
       !keys.empty();) {
    const std::string_view key = take_until(keys, " ");
    const Field* expected = first.inherit(key);
    const Field* scenes = first.index < 0 ? expected : first.parent->inherit(key);
    for (const Fields* camera : cameras) {
      const Field* own = camera->has(key) ? camera->find(key) : scenes;
      if (own != expected && (own == nullptr || expected == nullptr || !is_same(*own->node, *expected->node)))
        return false;
    }
  }
  return true;
}

// The first few that differ, for a message.
template <class Items, class Name>
std::string listed(const Items& items, Name name_of) {
  constexpr size_t kMostNames = 16;
  std::string names;
  size_t count = 0;
  for (const auto& item : items) {
    const std::string name = quoted_excerpt(name_of(item));
    if (names.find(name) != std::string::npos) continue;
    if (++count > kMostNames) return names + " and more";
    names += (count == 1 ? "" : ", ") + name;
  }
  return names;
}

std::string names_of(const std::vector<const Fields*>& cameras) {
  return listed(cameras, [](const Fields* camera) {
    const bool has_better =
        camera->name.empty() || (!camera->alias.empty() && !mentions(plain(camera->name), camera->alias));
    const std::string name = has_better ? own_name(*camera) : camera->stream.value_or(camera->name);
    return name.empty() ? "0" : name;
  });
}

[[noreturn]] void refuse_for_lack_of_camera(const std::deque<Fields>& scopes) {
  for (const Fields& scope : scopes) {
    for (const Field& field : scope.fields) {
      if (field.node->text == kPickled)
        malformed(field.place(),
                  " is a pickled Python object, which is never loaded: save plain arrays, with "
                  "numpy.savez(file, K=K, D=D)");
      if (is_among(plain(field.node->text), spelling::kUnsupportedModels))
        malformed(field.place(), " is ", quoted_excerpt(field.node->text),
                  ", which is no supported lens model");
    }
  }
  const Fields& file = scopes.front();
  const char* cure = file.has("p0 p2 prect00 prect02")
                         ? ". KITTI's P alone is for pictures that are corrected already"
                     : file.has("mapx map1 leftmapx") ? ". Save each map as .npy, and set map-x and map-y"
                     : file.fields.size() == 1 && file.has("arr0 coefficients")
                         ? ". Coefficients alone go in coefficients-file, and the 3x3 matrix in calibration"
                         : "";
  malformed("it holds no camera: there is no camera_matrix, K, intrinsics, fx or the like with numbers in it",
            file.fields.empty() ? "" : ", only ",
            listed(file.fields, [](const Field& field) { return field.key; }), cure);
}

}  // namespace

std::vector<const Fields*> Cameras::named(const std::string& name) const {
  const std::string wanted = plain(name);
  std::vector<const Fields*> matches;
  std::ranges::copy_if(cameras_, std::back_inserter(matches),
                       [&](const Fields* camera) { return plain(camera->name) == wanted; });
  if (matches.empty()) {
    std::ranges::copy_if(cameras_, std::back_inserter(matches),
                         [&](const Fields* camera) { return answers_to(*camera, wanted); });
  }
  return matches;
}

std::vector<const Fields*> Cameras::choose(const std::string& name) const {
  if (cameras_.empty()) refuse_for_lack_of_camera(scopes_);
  std::vector<const Fields*> matches = name.empty() ? cameras_ : named(name);
  const auto is_zed = [](const Fields* one) { return zed_mode_of(*one) != nullptr; };
  // A ZED's file may also have a section for a mode that we do not know.
  if (!name.empty() && std::ranges::any_of(matches, is_zed)) std::erase_if(matches, std::not_fn(is_zed));
  const auto is_mode = [&](const Fields* one) { return one->stream && one->stream == matches[0]->stream; };
  if (!matches.empty() && matches.size() <= kMostModes && std::ranges::all_of(matches, is_mode))
    return matches;
  if (matches.size() == 1 || (name.empty() && are_one(matches))) return {matches[0]};
  if (name.empty())
    throw Error(Error::Kind::settings, "it holds several cameras: set camera to one of ", names_of(cameras_));
  throw Error(Error::Kind::settings, "camera is ", quoted_excerpt(name), ", which names ",
              matches.empty() ? "none" : "several", " of its cameras: ", names_of(cameras_));
}

const Fields* Cameras::other_eye(const Fields& camera) const {
  std::string name = side_name(camera);
  if (const size_t at = name.find("left"); at != std::string::npos) {
    name.replace(at, 4, "right");
  } else if (mentions(name, "right")) {
    name.replace(name.find("right"), 5, "left");
  }
  const auto other = std::ranges::find_if(cameras_, [&](const Fields* one) {
    return one != &camera &&
           (side_name(*one) == name || (cameras_.size() == 2 && zed_mode_of(camera) == nullptr));
  });
  return other == cameras_.end() ? nullptr : *other;
}

bool Cameras::is_second(const Fields& camera) const {
  const std::string name = side_name(camera);
  return mentions(name, "left right") ? mentions(name, "right") : &camera != cameras_[0];
}

}  // namespace cudafft
