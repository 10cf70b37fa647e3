// What sets some tools' files apart, beyond the names of their keys: units, pixel origins and video modes.
#include <algorithm>

#include "gst/readers/calibration/camera_fields.hpp"
#include "gst/readers/text.hpp"

namespace cudafft {
namespace {

Calibration sized(const Lens& lens, const Rect& picture) { return {lens, picture.width, picture.height}; }

Rect required_picture(const Fields& camera) {
  const Rect picture = picture_of(camera, {});
  if (picture.width == 0) malformed("it has no width and height, which its principal point depends on");
  return picture;
}

Point middle_of(const Rect& picture) { return {(picture.width - 1) / 2.0, (picture.height - 1) / 2.0}; }

// From shares of the picture's sides, counted from its outer corner, to pixels.
Matrix3 from_shares(const Rect& picture) {
  return Matrix3::camera(picture.width, picture.height, -0.5, -0.5);
}

// MATLAB counts pixels from 1. Other tools with two lists count from 0, and have neither its spelling, nor
// its transposed matrix, nor its height before the width.
bool is_matlab(const Fields& camera) {
  if (!camera.has(spelling::kRadial) || camera.has(spelling::kCoefficients))
    return is_matlab_fisheye_kb(camera);
  const Field* matrix = camera_matrix_of(camera);
  const std::vector<double> m = matrix != nullptr ? matrix->numbers() : std::vector<double>();
  const Field* size = camera.spelled("imageSize");
  const std::vector<double> sides = size != nullptr ? size->any_numbers() : std::vector<double>();
  const Point centre = m.size() == 9       ? Point{m[2], m[5]}
                       : matrix == nullptr ? matrix_by_key(camera)({0, 0})
                                           : Point{1, 1};
  return camera.spelled("RadialDistortion") != nullptr || centre.x == 0 ||
         (sides.size() == 2 && (sides[0] - sides[1]) * (centre.x - centre.y) < 0);
}

Calibration matlab(const Fields& camera, const StatedModel& stated) {
  return {lens_of(camera, stated).followed_by(Matrix3::translation(-1, -1))};
}

// Scaramuzza's polynomial. MATLAB leaves out a1, which is 0; py-OCamCalib keeps it, and counts pixels from 0.
Calibration matlab_fisheye(const Fields& camera, const StatedModel& stated) {
  const bool is_own = camera.has("mappingcoefficients");
  std::vector<double> a =
      is_own ? camera.numbers("mappingcoefficients", 4) : camera.require("taylorcoefficient").numbers();
  if (is_own) a.insert(a.begin() + 1, 0);
  const double first = is_own ? 1 : 0;
  const std::vector<double> centre = camera.numbers("distortioncenter", 2);
  const std::vector<double> s = camera.has("stretchmatrix") || camera.may_be_cut
                                    ? camera.numbers("stretchmatrix", 4)
                                    : std::vector<double>{1, 0, 0, 1};
  return {{stated.model, Matrix3::affine(s[0], s[1], centre[0] - first, s[2], s[3], centre[1] - first), a}};
}

// OCamCalib's polynomial, whose z runs backwards; but unlike there, x runs across.
Calibration camodocal_scaramuzza(const Fields& camera, const StatedModel& stated) {
  std::vector<double> a = terms(camera.under("polyparameters"), "p0 p1 p2 p3 p4 p5 p6 p7 p8 p9");
  for (double& term : a) term = -term;
  const auto value = [&](Spellings key) { return camera.require(key).number(); };
  return {
      {stated.model, Matrix3::affine(value("ac"), value("ad"), value("cx"), value("ae"), 1, value("cy")), a}};
}

// cx, cy, fx, fy as shares of the sensor, which some modes crop; k1 to k6; a centre of distortion; p2, p1.
Calibration azure_kinect(const Fields& camera, const StatedModel& stated) {
  const std::vector<double> v = camera.numbers("modelparameters", 14);
  if (v[10] != 0 || v[11] != 0)
    malformed(camera.require("modelparameters").place(),
              " has a centre of distortion, which is not supported");
  const Rect sensor{0, 0, pixels(camera.require("sensorwidth")), pixels(camera.require("sensorheight"))};
  const bool is_depth = camera.alias == "depth";
  // Early units state only the 16:9 middle of their 4:3 sensor.
  const int height = is_depth ? sensor.height : sensor.width * 3 / 4;
  const Matrix3 matrix = Matrix3::translation(0, (height - sensor.height) / 2.0) * from_shares(sensor) *
                         Matrix3::camera(v[2], v[3], v[0], v[1]);
  Calibration whole{
      {stated.model, matrix, {v[4], v[5], v[13], v[12], v[6], v[7], v[8], v[9]}}, sensor.width, height};
  Calibration cropped = whole;
  cropped.region = is_depth ? Rect{192, 180, 640, 576} : Rect{0, height / 8, sensor.width, height * 3 / 4};
  whole.modes = {whole, cropped};
  return whole;
}

// As in the ZED SDK, [LEFT_DISTO] replaces a section's shorter fit. k1 to k4 alone are a fisheye's.
Calibration zed(const Fields& camera, const StatedModel& stated) {
  Fields all = camera;
  const Fields shared = camera.parent->under(camera.stream.value_or("") + "disto");
  if (!shared.fields.empty() && shared.fields.back().node->may_be_cut) shared.require("k4");
  if (any_nonzero(terms(shared, "k1 k2 k3 k4"))) {
    std::erase_if(all.fields,
                  [](const Field& field) { return is_among(field.name, "k1 k2 k3 k4 k5 k6 p1 p2"); });
    all.fields.insert(all.fields.end(), shared.fields.begin(), shared.fields.end());
  }
  const bool may_be_fisheye = stated.model == Model::automatic && all.has("k1") && !all.has("k5 p1");
  if (may_be_fisheye && all.fields.back().node->may_be_cut)
    malformed(all.fields.back().place(),
              " ends the file: unless it is cut short, set model to brown or fisheye");
  const bool is_fisheye = may_be_fisheye && all.has("k4");
  const spelling::ZedMode& mode = *zed_mode_of(camera);
  return {lens_of(all, is_fisheye ? StatedModel{Model::fisheye} : stated), mode.width, mode.height};
}

// fx, fy, cx, cy, then as many of OpenCV's coefficients as the model's name says.
Calibration mrcal(const Fields& camera, const StatedModel& stated) {
  const Field& field = camera.require("intrinsics");
  const std::vector<double> v = field.numbers();
  if (v.size() < 4)
    malformed(field.place(), " holds ", v.size(), " numbers, not fx, fy, cx, cy and the coefficients");
  return {{stated.model, Matrix3::camera(v[0], v[1], v[2], v[3]), {v.begin() + 4, v.end()}}};
}

// It leaves out what is 0. cx and cy are from the picture's middle; b1 and b2 stretch and skew x. PhotoScan
// gave fx and fy, counted from the corner; and until it had p3, its p1 and p2 were OpenCV's.
Calibration agisoft(const Fields& camera, const StatedModel& stated) {
  const Rect picture = required_picture(camera);
  const Point middle = middle_of(picture);
  if (const Field* field = camera.find("corrections"))
    malformed(field->place(), " is not supported: remove it to do without");
  const bool is_old = camera.has("fx");
  const double f = camera.require(is_old ? "fy" : "f").number();
  const Matrix3 matrix =
      is_old ? Matrix3::translation(-0.5, -0.5) * matrix_by_key(camera)
             : Matrix3::camera(f + camera.number_or("b1", 0), f, middle.x + camera.number_or("cx", 0),
                               middle.y + camera.number_or("cy", 0), camera.number_or("b2", 0));
  std::vector<double> k =
      terms(camera, is_old && !camera.has("p3") ? "k1 k2 k3 k4 p2 p1" : "k1 k2 k3 k4 p1 p2 p3 p4");
  k.resize(8);
  check_terms_were_read(camera);
  return sized({stated.model == Model::fisheye ? Model::agisoft_fisheye : stated.model, matrix, k}, picture);
}

Calibration woodscape(const Fields& camera, const StatedModel& stated) {
  const Rect picture = required_picture(camera);
  const Point middle = middle_of(picture);
  const Matrix3 matrix = Matrix3::camera(1, camera.require("aspectratio").number(),
                                         middle.x + camera.require("cxoffset").number(),
                                         middle.y + camera.require("cyoffset").number());
  camera.require("k4");
  const std::vector<double> k = terms(camera, "k1 k2 k3 k4 k5 k6 k7 k8 k9");
  check_terms_were_read(camera);
  return sized({stated.model == Model::automatic ? Model::polynomial : stated.model, matrix, k}, picture);
}

// Its ATAN camera is in shares of the picture.
Calibration vikit_atan(const Fields& camera, const StatedModel& stated) {
  const Rect picture = required_picture(camera);
  return sized(lens_of(camera, stated).followed_by(from_shares(picture)), picture);
}

// It calibrates frames that it has stretched, and by default puts the principal point at half their size.
Calibration gyroflow(const Fields& camera, const StatedModel& stated) {
  if (camera.flag("issuperview").value_or(false) || camera.number_or("distortionmodelid", 0) != 0)
    malformed("'is_superview' or 'distortion_model_id' asks for a lens model that is not supported");
  const Lens lens = lens_of(camera, stated);
  const Matrix3& k = lens.camera();
  const Rect picture = required_picture(camera);
  const Point centre = camera.flag("asymmetrical").value_or(false)
                           ? k({0, 0})
                           : Point{picture.width / 2.0, picture.height / 2.0};
  const auto factor = [&](Spellings key) {
    return camera.number_or(key, 1) > 0.01 ? camera.number_or(key, 1) : 1;
  };
  const Point stretch{factor("inputhorizontalstretch"), factor("inputverticalstretch")};
  const Matrix3 matrix =
      Matrix3::camera(k.xx() / factor("crop"), k.yy() / factor("crop"), centre.x, centre.y);
  const Calibration whole = sized({lens.model(), matrix, lens.coefficients()}, picture);
  Calibration squeezed{whole.lens.followed_by(Matrix3::camera(1 / stretch.x, 1 / stretch.y, 0, 0)),
                       static_cast<int>(std::lround(picture.width / stretch.x)),
                       static_cast<int>(std::lround(picture.height / stretch.y))};
  if (stretch.x != stretch.y) squeezed.modes = {squeezed, whole};
  return squeezed;
}

Calibration common(const Fields& camera, const StatedModel& stated) { return {lens_of(camera, stated)}; }

auto family_of(const Fields& camera, Model model) {
  if (camera.has("modelparameters")) return azure_kinect;
  if (camera.has("mappingcoefficients taylorcoefficient")) return matlab_fisheye;
  if (camera.has("polyparameters")) return camodocal_scaramuzza;
  if (camera.has("cxoffset")) return woodscape;
  if (camera.has("imagersize") && camera.has("lensmodel distortionmodel")) return mrcal;
  if (camera.has("camfx") && model == Model::fov) return vikit_atan;
  if (is_matlab(camera)) return matlab;
  if (camera.has("projection class f") && camera_matrix_of(camera) == nullptr &&
      (model == Model::agisoft || model == Model::agisoft_fisheye ||
       (model == Model::fisheye && camera.has("f") &&
        (camera.has("projection class") || camera.name == "calibration"))))
    return agisoft;
  return zed_mode_of(camera) != nullptr ? zed : is_gyroflow(camera) ? gyroflow : common;
}

}  // namespace

Calibration camera_of(const Fields& camera, const StatedModel& stated, bool is_size_given) {
  Calibration calibration = family_of(camera, stated.model)(camera, stated);
  const Matrix3 pinhole = calibration.lens.pinhole();
  if (calibration.width == 0 && !is_size_given)
    calibration = sized(calibration.lens, picture_of(camera, pinhole({0, 0})));
  if (pinhole.xx() < calibration.width / 100.0)
    malformed("its focal length is ", pinhole.xx(), " for a picture ", calibration.width,
              " wide: it must be in pixels");
  if (std::hypot(pinhole.x0(), pinhole.y0()) < calibration.width / 20.0)
    malformed("its principal point is (", pinhole.x0(), ", ", pinhole.y0(),
              "): count it from the picture's corner, or if it is Metashape's, set model=agisoft");
  return calibration;
}

}  // namespace cudafft
