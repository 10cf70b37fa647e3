// What a file says of a camera's place among others: its rectification, and its pose.
#include <algorithm>

#include "gst/readers/calibration/camera_fields.hpp"
#include "gst/readers/text.hpp"

namespace cudafft {
namespace {

// The left 3x3. Nothing for zeros, which is how ROS says that there is none.
std::optional<Matrix3> square_of(const Field* field) {
  // "projection: perspective" is no matrix, and a map of R1, R2 and so on was shared out among the eyes.
  if (field == nullptr || (holds_maps(*field->node) && !is_matrix(*field->node)) ||
      (field->node->entries.empty() && field->node->text.find_first_of("0123456789") == std::string::npos))
    return std::nullopt;
  const std::vector<double> values = field->numbers();
  if (values.size() != 9 && values.size() != 12 && !values.empty())
    malformed(field->place(), " holds ", values.size(), " numbers, not 9 or 12");
  if (!any_nonzero(values)) return std::nullopt;
  return Matrix3::from_rows(values.data(), values.size() / 3);
}

Matrix3 checked_rotation(const Matrix3& matrix, const Field& field) {
  if (!(std::abs(matrix.determinant() - 1) < 0.05)) malformed(field.place(), " is not a rotation");
  return matrix;
}

// Scripts also use P for a camera's matrix times its pose.
const Field* projection_of(const Fields& camera) {
  if (const Field* field = camera.find(spelling::kProjection)) return field;
  const Field* field = camera.find(spelling::kLooseProjection);
  if (field == nullptr || (parse_number(field->node->text) && !field->node->may_be_cut)) return nullptr;
  const std::vector<double> p = field->any_numbers();
  const size_t row = p.size() / 3;
  const bool is_camera =
      (p.size() == 9 || p.size() == 12) && p[row] == 0 && p[2 * row] == 0 && p[2 * row + 1] == 0;
  return is_camera || (field->node->may_be_cut && p.size() < 12) ? field : nullptr;
}

// With no projection, R may be a pose: then it has a translation or KITTI's S beside it, or turns further
// than any stereo rig.
const Field* rectification_of(const Fields& camera, bool has_projection) {
  if (const Field* field = camera.find(spelling::kRectification)) return field;
  const Field* field = camera.find("rect r");
  if (field == nullptr || has_projection) return field;
  const auto is_translation = [](const Field& one) {
    return is_among(one.name, spelling::kTranslation) || is_among(one.name, "tvec tvecs c position s") ||
           (one.name.starts_with('t') && one.any_numbers().size() == 3);
  };
  if (field->name == "r" && std::ranges::any_of(camera.fields, is_translation)) return nullptr;
  const std::vector<double> r = field->any_numbers();
  return (r.size() == 9 && r[8] > 0.7) || (field->node->may_be_cut && r.size() < 9) ? field : nullptr;
}

void check_no_rectification(const Fields& scope) {
  for (const Field& field : scope.fields) {
    if (field.node->is_read || !mentions(field.name, "rect") || mentions(field.name, "correct direct"))
      continue;
    const std::vector<double> r = field.any_numbers();
    if (r.size() == 9 && std::abs(Matrix3::from_rows(r.data()).determinant() - 1) < 0.05 &&
        Matrix3::from_rows(r.data()) != Matrix3{})
      malformed(field.place(),
                " may be a rectification: if so, put it beside the camera matrix as rectification_matrix, or "
                "else remove it");
  }
}

Ray ray_of(const Fields& scope, Spellings keys) {
  const Fields parts = scope.under(keys);
  const std::vector<double> v = parts.has("z") ? terms(parts, "x y z") : scope.numbers(keys, 3);
  return {v[0], v[1], v[2]};
}

// A rotation, as a matrix or a vector, and a translation.
std::optional<Pose> pose_by_parts(const Fields& scope) {
  if (scope.has("rotationofcamera2")) {  // MATLAB's, for row vectors
    return Pose{Matrix3::from_rows(scope.numbers("rotationofcamera2", 9).data()).transposed(),
                ray_of(scope, "translationofcamera2")};
  }
  const Field* rotation = scope.find(spelling::kRotation);
  if (rotation == nullptr || rotation->is_empty() || !scope.has(spelling::kTranslation)) return std::nullopt;
  const Matrix3 turn = rotation->numbers().size() == 3
                           ? rotation_by(ray_of(scope, spelling::kRotation))
                           : Matrix3::from_rows(scope.numbers(spelling::kRotation, 9).data());
  return Pose{checked_rotation(turn, *rotation), ray_of(scope, spelling::kTranslation)};
}

// A 3x4 or 4x4 matrix; or Basalt's position and quaternion, one for each camera.
Pose pose_in(const Field& field, int index = -1) {
  if (!field.node->is_map() && holds_maps(*field.node) && index >= 0 &&
      index < std::ssize(field.node->entries)) {
    std::vector<double> v = terms(fields_of(*field.node->entries[index].value), "px py pz qx qy qz qw");
    v.resize(7);
    const double sine = std::hypot(v[3], v[4], v[5]);
    const double scale = sine > 0 ? 2 * std::atan2(sine, v[6]) / sine : 0;
    return {rotation_by({v[3] * scale, v[4] * scale, v[5] * scale}), {v[0], v[1], v[2]}};
  }
  const std::vector<double> v = field.numbers();
  if (v.size() != 12 && v.size() != 16)
    malformed(field.place(), " holds ", v.size(), " numbers, not 12 or 16");
  return {checked_rotation(Matrix3::from_rows(v.data(), 4), field), {v[3], v[7], v[11]}};
}

// From the rig's frame to the camera's. Nothing for a camera whose own frame is the rig's.
std::optional<Pose> pose_of(const Fields& camera, const Cameras& cameras, int links = 0) {
  const auto after = [&](const Pose& link, const std::vector<const Fields*>& from) {
    if (from.size() != 1 || links > 64) malformed("the poses of its cameras form no chain");
    return link * pose_of(*from[0], cameras, links + 1).value_or(Pose{});
  };
  if (const Field* field = camera.find("tcamimu")) return pose_in(*field);
  if (const Field* field = camera.inherit("tbs timucam")) return pose_in(*field, camera.index).inverse();
  if (const Field* field = camera.find("tcncnm1")) {  // Kalibr's, from the camera before
    const auto own = std::ranges::find(cameras.all(), &camera);
    return after(pose_in(*field), {own == cameras.all().begin() ? own : own - 1, own});
  }
  if (const spelling::ZedMode* mode = zed_mode_of(camera); mode != nullptr && cameras.is_second(camera)) {
    const Fields stereo = camera.parent->under("stereo");
    const auto value = [&](const std::string& key) {
      return stereo.number_or(key + std::string(mode->name) + " " + key, 0);
    };
    return Pose{rotation_by({value("rx"), value("cv"), value("rz")}),
                {-stereo.require("baseline").number(), value("ty"), value("tz")}};
  }
  if (camera.has("imagersize") && camera.has("rtcamref extrinsics")) {  // mrcal's
    const std::vector<double> v = camera.numbers("rtcamref extrinsics", 6);
    return Pose{rotation_by({v[0], v[1], v[2]}), {v[3], v[4], v[5]}};
  }
  const Fields inner = camera.under("rt extrinsics");
  const std::optional<Pose> pose = pose_by_parts(inner.fields.empty() ? camera : inner);
  const Field* socket = inner.find("tocamerasocket");  // DepthAI's leads to another camera
  return pose && socket != nullptr ? after(pose->inverse(), cameras.named(socket->node->text)) : pose;
}

// From the first of two cameras to the second, where it stands apart from both.
std::optional<Pose> pose_of_pair(const Cameras& cameras) {
  for (const Fields& scope : cameras.scopes()) {
    if (const Field* field = scope.find("tc1c2 tlr")) return pose_in(*field).inverse();  // ORB-SLAM's
    const Fields* outer = &scope;
    while (outer != nullptr && std::ranges::count(cameras.all(), outer) == 0) outer = outer->parent;
    if (const std::optional<Pose> pose = outer == nullptr ? pose_by_parts(scope) : std::nullopt) return pose;
  }
  return std::nullopt;
}

}  // namespace

bool read_rectification(const Fields& camera, Calibration& calibration) {
  const Field* projection = projection_of(camera);
  calibration.projection = square_of(projection);
  if (calibration.projection) {
    check_camera_matrix(*calibration.projection, projection->place().c_str());
    const std::vector<double> p = projection->numbers();
    calibration.is_eye = p.size() == 12 && (p[3] != 0 || p[7] != 0);
    if (const Field* size = camera.find("srect")) {  // KITTI's
      const std::vector<double> sides = camera.numbers("srect", 2);
      if (sides[0] * sides[1] > 0)
        calibration.projected = Rect{0, 0, pixels(*size, sides[0]), pixels(*size, sides[1])};
    }
  } else if (camera.parent != nullptr && camera.parent->name == "StereoRectifier" &&
             camera.parent->parent->has("fx")) {
    camera.require("r");
    calibration.projection = matrix_by_key(*camera.parent->parent);
    check_camera_matrix(*calibration.projection, "Camera");
  }
  const Field* rectification = rectification_of(camera, calibration.projection.has_value());
  const std::optional<Matrix3> turn = square_of(rectification);
  if (turn) calibration.rectification = checked_rotation(*turn, *rectification);
  calibration.is_eye = calibration.is_eye || calibration.rectification != Matrix3{};
  if (!turn) check_no_rectification(camera);
  if (!turn && camera.parent != nullptr) check_no_rectification(*camera.parent);
  return turn || calibration.projection;
}

std::optional<Pose> pose_between(const Fields& camera, const Cameras& cameras, const Fields& other,
                                 const Cameras& others) {
  const std::optional<Pose> own = pose_of(camera, cameras);
  const std::optional<Pose> theirs = pose_of(other, others);
  if (own || theirs) return theirs.value_or(Pose{}) * own.value_or(Pose{}).inverse();
  const std::optional<Pose> pose =
      &cameras == &others && cameras.all().size() == 2 ? pose_of_pair(cameras) : std::nullopt;
  return pose && cameras.is_second(camera) ? pose->inverse() : pose;
}

}  // namespace cudafft
