// Finds the cameras in a calibration file, however it nests or names them.
#pragma once

#include <deque>

#include "gst/readers/calibration/spellings.hpp"

namespace cudafft {

// Null where the camera gives its focal lengths and centre key by key.
const Field* camera_matrix_of(const Fields& camera);

// What a ZED's section is for: the "hd" of LEFT_CAM_HD. Null for any other camera.
const spelling::ZedMode* zed_mode_of(const Fields& camera);

class Cameras {
 public:
  // The tree must outlive this.
  explicit Cameras(const Node& root);
  Cameras(const Cameras&) = delete;
  Cameras& operator=(const Cameras&) = delete;

  const std::vector<const Fields*>& all() const { return cameras_; }
  const std::deque<Fields>& scopes() const { return scopes_; }
  // Those that answer to `name`.
  std::vector<const Fields*> named(const std::string& name) const;
  // One camera, in each of its video modes. Throws, with a list of the cameras, unless `name` leaves one.
  std::vector<const Fields*> choose(const std::string& name) const;
  // The other of two; or right for left, and left for right. Null if there is none.
  const Fields* other_eye(const Fields& camera) const;
  // Whether it is the right one of two, or else the later.
  bool is_second(const Fields& camera) const;

 private:
  Fields& open(const Fields* parent, std::string_view name);
  void search(const Node& node, Fields& scope);
  void gather(const Node& map, Fields& scope);
  void split_by_prefix(const Fields& whole);
  void split_by_affix(const Fields& whole, bool takes_any = false);
  void settle_rectified_camera();
  void share_out_rectification();
  void find_notes();

  std::deque<Fields> scopes_;
  std::vector<const Fields*> cameras_;
};

}  // namespace cudafft
