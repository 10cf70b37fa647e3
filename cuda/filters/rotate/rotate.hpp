// Rotation: by the warp, or by three Fourier shears where the settings ask for those.
#pragma once

#include <memory>
#include <optional>

#include "cuda/filters/rotate/settings.hpp"
#include "cuda/pixel/frame.hpp"
#include "cuda/runtime/device.hpp"

namespace cudafft {

struct RowFilter;
class ShearRotator;
class Warp;

// Throws if the settings cannot be used.
void check_settings(const RotateSettings& settings);

class Rotate {
 public:
  Rotate(Device& device, const Layout& in, const Layout& out, const RotateSettings& settings);
  ~Rotate();

  void run(const Frame& in, const Frame& out, const RotateSettings& settings);

 private:
  void configure(const RotateSettings& settings);
  void aim_warp(const RotateSettings& settings, bool only_reorders);

  Device& device_;
  Layout in_;
  Layout out_;
  std::optional<RotateSettings> settings_;
  // Each is made when it is first needed.
  std::unique_ptr<Warp> warp_;
  std::unique_ptr<ShearRotator> shears_;
  bool by_shears_ = false;
  std::unique_ptr<RowFilter> chroma_shift_;  // follows the warp, in a half turn
};

}  // namespace cudafft
