// What one camera's keys say. All of these throw rather than pass over a key that would change their answer.
#pragma once

#include "cuda/geometry/stereo.hpp"
#include "gst/readers/calibration/cameras.hpp"

namespace cudafft {

// model_fields.cpp
struct StatedModel {
  Model model = Model::automatic;  // where only the number of coefficients can tell
  bool is_named = false;           // by the file, if only as "pinhole"
  size_t terms = 0;                // how many distortion terms the name promises
};

// The model that the keys name or imply, unless one is `chosen`.
StatedModel model_of(const Fields& camera, Model chosen);
bool is_gyroflow(const Fields& camera);
bool is_matlab_fisheye_kb(const Fields& camera);

// lens_fields.cpp: the keys that most tools share.
Lens lens_of(const Fields& camera, const StatedModel& stated);
// From fx, fy, cx and cy.
Matrix3 matrix_by_key(const Fields& camera);
// The values of `keys`, up to the last that the camera has, with zeros for those that it lacks.
std::vector<double> terms(const Fields& camera, Spellings keys);
void check_terms_were_read(const Fields& camera);

// size_fields.cpp. `value`, which `field` holds, must be a whole number.
int pixels(const Field& field, double value);
inline int pixels(const Field& field) { return pixels(field, field.number()); }
// The calibrated picture, or an empty one if the file states none. `centre` is the principal point.
Rect picture_of(const Fields& camera, Point centre);

// families.cpp: the lens and size. Where `is_size_given`, the file's is read only if the lens depends on it.
Calibration camera_of(const Fields& camera, const StatedModel& stated, bool is_size_given);

// rig_fields.cpp. Fills in the rectification and the projection, and returns whether the camera has either.
bool read_rectification(const Fields& camera, Calibration& calibration);
// From the frame of `camera` to that of `other`, if the files say. Each is among the `Cameras` after it.
std::optional<Pose> pose_between(const Fields& camera, const Cameras& cameras, const Fields& other,
                                 const Cameras& others);

}  // namespace cudafft
