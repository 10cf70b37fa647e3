// The lens model that a camera's keys name or imply.
#include <algorithm>

#include "gst/readers/calibration/camera_fields.hpp"
#include "gst/readers/text.hpp"

namespace cudafft {
namespace {

using Row = const spelling::ModelNames*;

// A script may write an enum: "distortion.kannala_brandt4", "<distortion.ftheta: 3>".
std::string word_of(const Field& field) {
  std::string_view text = field.node->text;
  text = trimmed(take_until(text, ":"), ". ");
  return plain(text.substr(text.rfind('.') + 1));
}

Row row_named(std::string_view word, Spellings prefixes = spelling::kModelPrefixes) {
  const Row row =
      std::ranges::find_if(spelling::kModels, [&](const auto& one) { return is_among(word, one.names); });
  if (row != std::end(spelling::kModels)) return row;
  while (!prefixes.empty()) {
    const std::string_view prefix = take_until(prefixes, " ");
    if (word.starts_with(prefix)) return row_named(word.substr(prefix.size()), prefixes);
  }
  return nullptr;
}

Row row_of(const Field& field, const Fields& camera) {
  std::string word = word_of(field);
  // RealSense and DepthAI also number their models.
  Spellings numbered =
      camera.has("ppx") ? "none modifiedbrownconrady inversebrownconrady ftheta brownconrady kannalabrandt4"
      : field.name == "cameratype" && camera.has("distortioncoeff") ? "opencv fisheye"
                                                                    : "";
  for (int number = 0; !numbered.empty(); ++number) {
    if (const std::string_view name = take_until(numbered, " "); word == std::to_string(number)) word = name;
  }
  return row_named(word);
}

[[noreturn]] void refuse_word(const Field& field) {
  malformed(field.place(), " is ", quoted_excerpt(field.node->text),
            ", which names no supported lens model; if the lens has a supported one, set model");
}

// Two names agree if the later in the table says nothing more, or is the distortion of the earlier's
// projection.
Row agreed(Row first, Row second, const Field& field) {
  if (first == nullptr) return second;
  const Model early = std::min(first, second)->model;
  const Model late = std::max(first, second)->model;
  if (early != late && late != Model::automatic && late != Model::pinhole &&
      (early != Model::unified || late != Model::brown))
    malformed(field.place(), ": the file names both the ", name_of(early), " and the ", name_of(late),
              " model; set model");
  return std::min(first, second);
}

bool has_tangential(const Fields& camera) {
  const Field* p1 = camera.find("p1");
  return p1 != nullptr && parse_number(p1->node->text) && !camera.has(spelling::kCornerBasedFocal);
}

// From the keys that state a model without naming it.
Model flagged_model(const Fields& camera) {
  const Field* list = camera.find(spelling::kCoefficients);
  if (is_gyroflow(camera) || is_matlab_fisheye_kb(camera) ||
      (list != nullptr && (list->key.ends_with("_FE") || mentions(plain(list->key), "fisheye"))))
    return Model::fisheye;
  if (camera.has("mappingcoefficients taylorcoefficient")) return Model::scaramuzza;
  if (camera.has("xi")) return camera.has("alpha") ? Model::double_sphere : Model::unified;
  const std::optional<bool> flag = camera.flag(spelling::kFisheyeFlags);
  // Some flags ask for a fisheye's mask, not its model; p1 is surer.
  return !flag ? Model::automatic : *flag && !has_tangential(camera) ? Model::fisheye : Model::brown;
}

// The keys of tools that use Brown's model unless they say otherwise: NeRF, MATLAB, OpenCalib, stella_vslam.
bool suggests_brown(const Fields& camera) {
  return has_tangential(camera) || camera.has(spelling::kCornerBasedFocal) ||
         camera.has(spelling::kTangential) || camera.has("camdist") ||
         (camera.parent != nullptr && camera.parent->name == "StereoRectifier");
}

// A model's name under a key that we do not know, or outside the camera, must be the model that we take.
void check_not_contradicted(Model model, const Fields& scope, bool is_camera) {
  for (const Field& field : scope.fields) {
    const bool was_heard =
        is_among(field.name, spelling::kModelKeys) || is_among(field.name, spelling::kLooseModelKeys);
    const Row row = mentions(field.name, "model type method") && !(is_camera && was_heard)
                        ? row_named(word_of(field))
                        : nullptr;
    if (row != nullptr && row->model != model && row->model != Model::automatic &&
        row->model != Model::pinhole && (row->model != Model::brown || model != Model::automatic))
      malformed(field.place(), " is ", quoted_excerpt(field.node->text),
                "; if that is the lens's model, set model=", name_of(row->model));
  }
}

}  // namespace

// cameraIntrinsicsKB has these keys, in this spelling, and no name for its model.
bool is_matlab_fisheye_kb(const Fields& camera) {
  const Field* list = camera.spelled("DistortionCoefficients");
  return list != nullptr && list->any_numbers().size() == 4 && camera.spelled("PrincipalPoint") != nullptr &&
         camera.spelled("ImageSize") != nullptr;
}

bool is_gyroflow(const Fields& camera) { return camera.name == "fisheye_params"; }

StatedModel model_of(const Fields& camera, Model chosen) {
  if (chosen != Model::automatic) return {chosen};
  Row best = nullptr;
  size_t terms = 0;
  const Field* unknown = nullptr;
  for (const Spellings group : {spelling::kModelKeys, spelling::kLooseModelKeys}) {
    const bool is_loose = group != spelling::kModelKeys;
    // Gyroflow's camera_model is always a product's.
    for (Spellings keys = is_loose && is_gyroflow(camera) ? "" : group; !keys.empty();) {
      const std::string_view key = take_until(keys, " ");
      const Field* field = camera.inherit(key);
      if (field == nullptr || field->node->text.empty()) continue;
      // "Kannala Brandt 4" is a name; "array([0.1, 0])" is not.
      const std::string text = plain(field->node->text);
      const bool holds_numbers = text[0] < 'a' || text[0] > 'z' || mentions(text, "(");
      if (is_loose &&
          (is_among(text, spelling::kIdleWords) || (is_among(key, "projection distortion") && holds_numbers)))
        continue;
      if (const Row row = row_of(*field, camera)) {
        best = agreed(best, row, *field);
        terms = std::max(terms, row->terms);
      } else if (!is_loose || is_among(word_of(*field), spelling::kUnsupportedModels)) {
        refuse_word(*field);
      } else if (key != "type" || camera.has(key)) {  // further out, it is the type of a document
        unknown = field;
      }
    }
  }
  Model model = best != nullptr ? best->model : Model::automatic;
  if (model == Model::automatic) model = flagged_model(camera);
  if (model == Model::automatic && unknown != nullptr) refuse_word(*unknown);
  if (model == Model::automatic && suggests_brown(camera)) model = Model::brown;
  if (model == Model::brown && camera.has("ppx") && camera.has("coeffs"))
    terms = 5;  // RealSense always has five
  check_not_contradicted(model, camera, true);
  for (const Fields* note : camera.file().notes) check_not_contradicted(model, *note, false);
  return {model, best != nullptr, terms};
}

}  // namespace cudafft
