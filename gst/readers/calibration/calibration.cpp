#include "gst/readers/calibration/calibration.hpp"

#include <algorithm>
#include <memory>
#include <tuple>
#include <utility>

#include "gst/readers/calibration/camera_fields.hpp"
#include "gst/readers/text.hpp"

namespace cudafft {
namespace {

constexpr size_t kMostEyes = 64;

std::string contents_of(const std::string& path) {
  InputFile file(path);
  Tree::check_size(file.size);
  return read_bytes(file.stream, file.size);
}

// A ROS message says which part of the sensor its pictures show.
std::optional<Rect> region_of(const Fields& camera) {
  const Fields roi = camera.under("roi");
  if (!roi.has("xoffset")) return std::nullopt;
  const Rect region{pixels(roi.require("xoffset")), pixels(roi.require("yoffset")),
                    pixels(roi.require("width")), pixels(roi.require("height"))};
  return region.width > 0 && region.height > 0 ? std::optional(region) : std::nullopt;
}

// Scripts put color_distortion beside color_intrinsics.
void add_distortion_beside(Fields& camera) {
  const std::string name = plain(camera.name);
  const size_t at = name.find("intrinsic");
  const Field* beside =
      at != std::string::npos && at > 0 ? camera.parent->find(name.substr(0, at) + "distortion") : nullptr;
  if (beside == nullptr || camera.has("k1") || camera.has(spelling::kCoefficients)) return;
  if (beside->holds_several_numbers()) {
    camera.fields.push_back({"distortion", beside->key, beside->node});
  } else {
    std::ranges::move(fields_of(*beside->node).fields, std::back_inserter(camera.fields));
  }
}

// Rectified eyes have one focal length, and one principal row, or column if one is above the other.
bool are_rectified_together(const Calibration& a, const Calibration& b) {
  if (!a.projection || !b.projection) return !a.projection && !b.projection;
  const auto agree = [&](int i) { return std::abs(a.projection->m[i] - b.projection->m[i]) < 0.01; };
  return agree(4) && (agree(5) || agree(2));
}

// Rows agree only under one projection. Where the file has none, it is the mean of the lenses' own.
void join(Calibration& own, std::vector<Calibration> partners) {
  own.is_eye = true;
  if (!own.projection) {
    Matrix3 mean = own.lens.pinhole();
    for (int i = 0; i < 6; ++i) {
      for (const Calibration& partner : partners) mean.m[i] += partner.lens.pinhole().m[i];
      mean.m[i] /= static_cast<double>(partners.size() + 1);
    }
    own.projection = mean;
  }
  own.partners = std::move(partners);
}

// A file, with those that the user names beside it.
class Reader {
 public:
  Reader(std::string_view bytes, const std::string& origin, const CalibrationChoice& choice)
      : choice_(choice), origin_(origin), tree_(bytes), cameras_(std::make_unique<Cameras>(tree_.root())) {
    if (!choice.coefficients_file.empty()) naming(choice.coefficients_file, [&] { load_coefficients(); });
    if (!choice.partner.empty() && choice.partner != origin && cameras_->named(choice.partner).empty())
      naming("partner " + choice.partner, [&] { load_partner(); });
  }

  Calibration read() const {
    std::vector<Calibration> modes;
    const std::vector<const Fields*> chosen = cameras_->choose(choice_.camera);
    for (const Fields* camera : chosen) {
      add_modes(eye_of(*camera), modes);
      if (chosen.size() > 1 && modes.back().width == 0)
        malformed(quoted_excerpt(camera->name), " has no width and height");
    }
    Calibration calibration = modes[0];
    if (modes.size() > 1) calibration.modes = std::move(modes);
    return choice_.picture ? with_size(calibration, choice_.picture->width, choice_.picture->height)
                           : calibration;
  }

 private:
  void load_coefficients() {
    const Node& root = coefficients_tree_.emplace(contents_of(choice_.coefficients_file)).root();
    const Fields file = fields_of(root);
    const Field* list = file.find(spelling::kCoefficients);
    if (file.has(spelling::kCameraMatrix) && list == nullptr)
      malformed("it holds no list of coefficients, but a camera matrix, which goes in calibration");
    if (list == nullptr && file.fields.size() == 1 && root.is_map()) list = file.fields.data();
    if (list == nullptr && root.is_map()) malformed("it holds no list of coefficients");
    coefficients_ = {"distortioncoefficients", "coefficients-file", list != nullptr ? list->node : &root};
    coefficients_->numbers();
    coefficients_->node->is_read = false;
  }

  // OpenCV's stereo sample keeps R, T and the rectification in a file of their own, which holds no camera.
  void load_partner() {
    const Node& root = partner_tree_.emplace(contents_of(choice_.partner)).root();
    if (!partners_.emplace(root).all().empty()) return;
    partners_.reset();
    merged_ = tree_.root();
    merged_.entries.insert(merged_.entries.end(), root.entries.begin(), root.entries.end());
    cameras_ = std::make_unique<Cameras>(merged_);
  }

  // What is set for a camera holds in each of its modes.
  static void add_modes(Calibration calibration, std::vector<Calibration>& modes) {
    const std::vector<Calibration> crops = std::exchange(calibration.modes, {});
    if (crops.empty()) modes.push_back(calibration);
    for (const Calibration& crop : crops) {
      Calibration& mode = modes.emplace_back(calibration);
      std::tie(mode.lens, mode.width, mode.height, mode.region) =
          std::tie(crop.lens, crop.width, crop.height, crop.region);
    }
  }

  Calibration calibration_of(Fields camera, const std::optional<Field>& coefficients = {}) const {
    add_distortion_beside(camera);
    if (coefficients) camera.fields.insert(camera.fields.begin(), *coefficients);
    Calibration calibration =
        camera_of(camera, model_of(camera, choice_.model), choice_.picture && !camera.stream);
    if (coefficients && !coefficients->node->is_read) malformed("its camera takes no coefficients-file");
    read_rectification(camera, calibration);
    calibration.region = region_of(camera);
    calibration.origin = origin_;
    return calibration;
  }

  const Fields* partner_of(const Fields& camera) const {
    if (partners_)
      return naming("partner " + choice_.partner,
                    [&] { return partners_->choose(partners_->all().size() > 1 ? choice_.camera : "")[0]; });
    if (!partner_tree_ && !choice_.partner.empty() && choice_.partner != origin_ &&
        zed_mode_of(camera) == nullptr)
      return cameras_->choose(choice_.partner)[0];
    return cameras_->other_eye(camera);
  }

  // The file's other cameras that were rectified with this one.
  void join_rig(const Fields& camera, Calibration& own) const {
    if (Calibration alone; cameras_->all().size() > kMostEyes || !read_rectification(camera, alone)) return;
    std::vector<const Fields*> others;
    bool is_rig = own.is_eye;
    for (const Fields* other : cameras_->all()) {
      Calibration theirs;
      if (other == &camera || !read_rectification(*other, theirs) || !are_rectified_together(own, theirs))
        continue;
      others.push_back(other);
      is_rig = is_rig || theirs.is_eye;
    }
    if (!is_rig || others.empty()) return;
    std::vector<Calibration> partners;
    partners.reserve(others.size());
    for (const Fields* other : others) partners.push_back(calibration_of(*other));
    join(own, std::move(partners));
  }

  Calibration eye_of(const Fields& camera) const {
    Calibration own = calibration_of(camera, coefficients_);
    const Fields* other = choice_.rectify || !choice_.partner.empty() ? partner_of(camera) : nullptr;
    if (other == nullptr) {
      join_rig(camera, own);
      if (choice_.rectify && !own.is_eye)
        throw Error(Error::Kind::settings,
                    "rectify needs the other eye: set partner to its file, or to its name in this one");
      return own;
    }
    Calibration partner = naming("partner", [&] { return calibration_of(*other); });
    const std::optional<Pose> pose =
        choice_.rectify ? pose_between(camera, *cameras_, *other, partners_ ? *partners_ : *cameras_)
                        : std::nullopt;
    if (pose) {
      rectify(own, partner, *pose);
    } else if (!(own.is_eye || partner.is_eye) || !are_rectified_together(own, partner)) {
      throw Error(Error::Kind::settings, "it and its partner were not rectified as a pair",
                  choice_.rectify ? ", and there is no R and T, T_cn_cnm1 or the like to do so from"
                                  : ": set rectify=true");
    }
    join(own, {partner});
    return own;
  }

  const CalibrationChoice& choice_;
  const std::string& origin_;
  Tree tree_;
  std::optional<Tree> coefficients_tree_;
  std::optional<Tree> partner_tree_;
  Node merged_;
  std::unique_ptr<Cameras> cameras_;
  std::optional<Cameras> partners_;
  std::optional<Field> coefficients_;
};

}  // namespace

Calibration parse_calibration(std::string_view bytes, const std::string& origin,
                              const CalibrationChoice& choice) {
  return naming(origin, [&] { return Reader(bytes, origin, choice).read(); });
}

Calibration read_calibration(const std::string& path, const CalibrationChoice& choice) {
  return parse_calibration(naming(path, [&] { return contents_of(path); }), path, choice);
}

}  // namespace cudafft
