// A lens from the keys that most tools share.
#include <algorithm>

#include "gst/readers/calibration/camera_fields.hpp"
#include "gst/readers/text.hpp"

namespace cudafft {
namespace {

bool is_spherical(Model model) {
  return model == Model::unified || model == Model::double_sphere || model == Model::eucm;
}

bool is_corner_based(const Fields& camera) { return camera.has(spelling::kCornerBasedFocal); }

// A NeRF frame takes from the scene whatever it does not say itself.
const Field* term(const Fields& camera, Spellings key) {
  return is_corner_based(camera) ? camera.inherit(key) : camera.find(key);
}

double required_term(const Fields& camera, Spellings key) {
  const Field* field = term(camera, key);
  return (field != nullptr ? *field : camera.require(key)).number();
}

// Terms that come in groups, of which a file that ends among them has lost the rest.
void check_groups(const Fields& camera, Spellings group, Spellings required) {
  const Field& last = camera.fields.back();
  if (!last.node->may_be_cut || !is_among(last.name, group) || is_corner_based(camera)) return;
  while (!required.empty()) camera.require(take_until(required, " "));
}

std::vector<double> coefficients_by_key(const Fields& camera, Model& model) {
  if (model == Model::fov) return {required_term(camera, "omega k1 w")};
  if (model == Model::fisheye) {
    if (any_nonzero(terms(camera, "p1 p2")))
      malformed("the fisheye model has no p1 and p2, but they are given");
    // CamOdoCal and VINS count from k2.
    const Spellings keys = term(camera, "k1") == nullptr ? "k2 k3 k4 k5" : "k1 k2 k3 k4";
    check_groups(camera, keys, keys);
    return terms(camera, keys);
  }
  if (model == Model::agisoft || model == Model::agisoft_fisheye)
    return terms(camera, "k1 k2 k3 k4 p1 p2 p3 p4");
  if (model == Model::polynomial) return terms(camera, "k1 k2 k3 k4 k5 k6 k7 k8 k9");
  check_groups(camera, "p1", "p2");
  check_groups(camera, "k5", "k6");
  if (any_nonzero(terms(camera, "k4")) && term(camera, "k5") == nullptr) {
    if (model == Model::automatic)
      malformed("k1 to k4 alone may be a fisheye's or Brown's: set model=fisheye or model=brown");
    if (is_corner_based(camera)) malformed("a fourth radial term, k4, is not supported");
  }
  std::vector<double> values = terms(camera, "k1 k2 p1 p2 k3 k4 k5 k6 s1 s2 s3 s4 taux tauy");
  if (values.empty()) return values;
  if (model == Model::automatic) model = Model::brown;
  while (!is_length_of_coefficients(values.size())) values.push_back(0);
  return values;
}

// The parameters that come before the distortion's.
std::vector<double> sphere_by_key(const Fields& camera, Model model) {
  if (!is_spherical(model) || term(camera, model == Model::eucm ? "alpha" : "xi") == nullptr) return {};
  if (model == Model::unified) return {required_term(camera, "xi")};
  if (model == Model::double_sphere) return {required_term(camera, "xi"), required_term(camera, "alpha")};
  // Without beta it is Basalt's "ucm".
  return {required_term(camera, "alpha"),
          term(camera, "beta") == nullptr ? 1 : required_term(camera, "beta")};
}

// Nerfstudio lists k1, k2, k3, k4, p1, p2, under any model.
std::vector<double> coefficients_by_list(const Fields& camera, const Field& list, const StatedModel& stated) {
  std::vector<double> k = list.numbers();
  const bool may_have_none =
      stated.model == Model::pinhole || (is_spherical(stated.model) && stated.terms == 0);
  if (k.empty() && !may_have_none)
    malformed(list.place(), " is empty; for a lens without distortion, set model=pinhole");
  const size_t least = stated.terms > 0 || stated.model == Model::fov || may_have_none ? stated.terms : 4;
  if (list.node->may_be_cut && k.size() < least)
    malformed(list.place(), " ends the file after ", k.size(), " of ", least, " numbers: is it cut short?");
  if (k.size() == 1 && stated.model == Model::fisheye && stated.is_named)
    malformed(
        list.place(),
        " holds one number, as SVO's and maplab's fisheye does: set model=fov if so, or else model=fisheye");
  if (k.size() != 6 || stated.model != Model::brown || !is_corner_based(camera)) return k;
  if (k[3] != 0) malformed(list.place(), ": a fourth radial term, k4, is not supported");
  return {k[0], k[1], k[4], k[5], k[2]};
}

// MATLAB's two lists: two, three or six radial terms, and two tangential.
std::vector<double> coefficients_by_kind(const Fields& camera, const Field& radial, Model& model) {
  std::vector<double> k = radial.numbers();
  if (model == Model::fisheye) return k;
  if (k.size() != 2 && k.size() != 3 && k.size() != 6)
    malformed(radial.place(), " holds ", k.size(), " numbers, not 2, 3 or 6");
  const std::vector<double> p = camera.has(spelling::kTangential) || camera.may_be_cut
                                    ? camera.numbers(spelling::kTangential, 2)
                                    : std::vector<double>(2);
  k.insert(k.begin() + 2, p.begin(), p.end());
  if (model == Model::automatic) model = Model::brown;
  return k;
}

// Kalibr puts the model's own parameters first: they go to `sphere`.
Matrix3 matrix_by_list(const Fields& camera, const Field& field, Model model, std::vector<double>& sphere) {
  std::vector<double> values = field.numbers();
  const size_t leading = model == Model::unified ? 1 : is_spherical(model) ? 2 : 0;
  if (leading > 0 && values.size() == leading + 4) {
    sphere.assign(values.begin(), values.begin() + leading);
    values.erase(values.begin(), values.begin() + leading);
  }
  const bool is_padded = values.size() == 16 && values[15] == 1;
  Matrix3 matrix =
      is_padded ? Matrix3::from_rows(values.data(), 4) : camera_matrix_from(values, field.place().c_str());
  if (matrix.m[8] == 0 && camera.has("srect")) matrix.m[8] = 1;  // KITTI-360's
  if (matrix.x0() == 0 && matrix.y0() == 0 && matrix.m[6] != 0) {
    const bool is_open3d = field.key == "intrinsic_matrix" && camera.has("width");
    if (camera.has(spelling::kCoefficients) && !camera.has(spelling::kRadial) && !is_open3d)
      malformed(field.place(),
                " is transposed, as both MATLAB's and Open3D's are, which count pixels from 1 and "
                "from 0: transpose it, and if it is MATLAB's take 1 from cx and cy");
    matrix = matrix.transposed();
  }
  check_camera_matrix(matrix, field.place().c_str(), model);
  return matrix;
}

bool hints_at_distortion(const Field& field) {
  return mentions(field.name, "distort radial tangen coef") || field.name.starts_with("dist") ||
         field.name.ends_with("dist") || field.name == "k1";
}

// Open3D and camera makers' scripts leave out a distortion that there is not. So does a file that was cut
// short, or a bare matrix, and going on would pass the picture through as if it had been corrected.
void check_is_pinhole(const Fields& camera, const StatedModel& stated) {
  const bool is_whole = camera.may_be_cut ? stated.is_named && !camera.fields.back().node->is_read
                                          : stated.is_named || camera.inherit(spelling::kWidth) != nullptr ||
                                                camera.inherit(spelling::kSize) != nullptr;
  for (const Fields* scope = &camera; scope != nullptr; scope = scope->parent) {
    for (const Field& field : scope->fields) {
      const bool is_suspect =
          hints_at_distortion(field) ||
          (scope == &camera && std::ranges::any_of(fields_of(*field.node).fields, hints_at_distortion));
      const bool is_near =
          (scope == &camera || scope == camera.parent) && !mentions(field.name, "roi quat rot");
      if (field.node->is_read || (!is_suspect && !is_near)) continue;
      const std::vector<double> values = field.any_numbers();
      const bool is_list = is_length_of_coefficients(values.size()) && values.size() != 12;  // or a 3x4 pose
      if ((is_suspect && field.node->is_map() && values.empty()) ||
          (any_nonzero(values) && (is_suspect || is_list)))
        malformed(field.place(),
                  " may be the lens's distortion, in an unknown form: put OpenCV's coefficients beside the "
                  "camera matrix as 'dist', or set model=pinhole");
    }
  }
  if (stated.model != Model::automatic || !is_whole) {
    malformed(
        "it has no distortion_coefficients, dist, D, k1 or the like: set coefficients-file if they are in "
        "another file, or model=pinhole if there are none");
  }
}

}  // namespace

std::vector<double> terms(const Fields& camera, Spellings keys) {
  std::vector<double> values;
  for (size_t place = 1; !keys.empty(); ++place) {
    if (const Field* field = term(camera, take_until(keys, " "))) {
      values.resize(place);
      values.back() = field->number();
    }
  }
  return values;
}

void check_terms_were_read(const Fields& camera) {
  for (const Field& field : camera.fields) {
    const std::string& name = field.name;
    const bool is_term = (name.size() == 2 && mentions(name.substr(0, 1), "k p s b d") && name[1] >= '0' &&
                          name[1] <= '9' && !field.holds_several_numbers()) ||
                         is_among(name, "codx cody taux tauy distortioncoefficients") ||
                         name.starts_with("camd") || name.starts_with("tangential") ||
                         name.starts_with("thinprism");
    if (is_term && !field.node->is_read && any_nonzero(field.any_numbers()))
      malformed(field.place(), " is not zero, but the lens's model has no such term");
  }
}

Matrix3 matrix_by_key(const Fields& camera) {
  std::vector<double> focal;
  if (camera.has(spelling::kFocalX)) {
    focal = {required_term(camera, spelling::kFocalX)};
    if (!is_corner_based(camera) || term(camera, spelling::kFocalY) != nullptr)
      focal.push_back(required_term(camera, spelling::kFocalY));
  } else {
    const Field& both = camera.require(spelling::kFocal);
    focal = both.holds_several_numbers()
                ? camera.numbers(spelling::kFocal, 2)
                : std::vector{both.number(), both.number() * camera.number_or("aspectratio", 1)};
  }
  const std::vector<double> centre =
      camera.has(spelling::kCentre) && !camera.has(spelling::kCentreX)
          ? camera.numbers(spelling::kCentre, 2)
          : std::vector{required_term(camera, spelling::kCentreX), required_term(camera, spelling::kCentreY)};
  const double shift = is_corner_based(camera) ? 0.5 : 0;
  const Field* skew = term(camera, "skew");
  return Matrix3::camera(focal.front(), focal.back(), centre[0] - shift, centre[1] - shift,
                         skew == nullptr ? 0 : skew->number());
}

Lens lens_of(const Fields& camera, const StatedModel& stated) {
  Model model = stated.model;
  std::vector<double> coefficients = sphere_by_key(camera, model);
  const Field* nine = camera_matrix_of(camera);
  const Matrix3 matrix =
      nine != nullptr ? matrix_by_list(camera, *nine, model, coefficients) : matrix_by_key(camera);

  const Field* list = camera.find(spelling::kCoefficients);
  // "distortion: radtan" names a model, and "dist: 0.5" may be a distance.
  if (list != nullptr && list->node->entries.empty() && !list->holds_several_numbers() && camera.has("k1"))
    list = nullptr;
  const Field* radial = camera.find(spelling::kRadial);
  const std::vector<double> distortion = list != nullptr     ? coefficients_by_list(camera, *list, stated)
                                         : radial != nullptr ? coefficients_by_kind(camera, *radial, model)
                                                             : coefficients_by_key(camera, model);
  if (list == nullptr) check_terms_were_read(camera);
  if (list == nullptr && distortion.empty() && (coefficients.empty() || stated.terms > 0) &&
      !is_corner_based(camera) && model != Model::pinhole)
    check_is_pinhole(camera, stated);
  coefficients.insert(coefficients.end(), distortion.begin(), distortion.end());
  if (list == nullptr) return {model, matrix, coefficients};
  return naming(list->place(), [&] { return Lens(model, matrix, coefficients); });
}

}  // namespace cudafft
