#include "cuda/filters/rotate/rotate.hpp"

#include <algorithm>
#include <cmath>

#include "cuda/filters/rotate/chroma_shift.hpp"
#include "cuda/filters/rotate/geometry.hpp"
#include "cuda/filters/rotate/shear_rotator.hpp"
#include "cuda/runtime/error.hpp"
#include "cuda/warp/warp.hpp"

namespace cudafft {
namespace {

constexpr double kMaxShift = 1e6;
constexpr double kMaxPixelAspect = 16;

void check_range(const char* name, double value, double least, double most) {
  if (std::isnan(value) || value < least || value > most)
    throw Error(Error::Kind::settings, name, "=", value, ": it must be from ", least, " to ", most);
}

}  // namespace

void check_settings(const RotateSettings& settings) {
  if (!std::isfinite(settings.angle)) throw Error(Error::Kind::settings, "the angle is not a finite number");
  check_range("shift-x", settings.shift_x, -kMaxShift, kMaxShift);
  check_range("shift-y", settings.shift_y, -kMaxShift, kMaxShift);
  check_range("pivot-x", settings.pivot_x, -kMaxPivot, kMaxPivot);
  check_range("pivot-y", settings.pivot_y, -kMaxPivot, kMaxPivot);
  check_range("zoom", settings.zoom, 1 / kMaxZoom, kMaxZoom);
  check_range("rolloff", settings.rolloff, 0, 1);
  const bool asks_for_shears = settings.oversample >= 1 && settings.oversample <= 2;
  if (settings.oversample != 0 && !asks_for_shears)
    throw Error(Error::Kind::settings, "oversample=", settings.oversample, ": it must be 0, or from 1 to 2");
}

Rotate::Rotate(Device& device, const Layout& in, const Layout& out, const RotateSettings& settings)
    : device_(device), in_(in), out_(out) {
  configure(settings);
}

Rotate::~Rotate() = default;

void Rotate::configure(const RotateSettings& settings) {
  if (settings == settings_) return;
  check_settings(settings);
  if (std::max(in_.pixel_aspect, 1 / in_.pixel_aspect) > kMaxPixelAspect) {
    throw Error(Error::Kind::settings, "a pixel aspect ratio of ", in_.pixel_aspect,
                " is beyond the limit of ", kMaxPixelAspect, " to 1");
  }
  settings_.reset();  // so that a failure is not taken for a plan
  const bool only_reorders = settings.direction != Orientation::identity && keeps_place(settings);
  by_shears_ = settings.interpolation == Interpolation::fourier &&
               (settings.oversample >= 1 || settings.rolloff == 0) && settings.zoom == 1 &&
               settings.fit != Fit::fill && !only_reorders;
  if (by_shears_) {
    if (!shears_) shears_ = std::make_unique<ShearRotator>(device_, in_, out_, settings);
    by_shears_ = shears_->configure(settings);
  }
  if (!by_shears_) aim_warp(settings, only_reorders);
  settings_ = settings;
}

void Rotate::aim_warp(const RotateSettings& settings, bool only_reorders) {
  if (!warp_) warp_ = std::make_unique<Warp>(device_, in_, out_);
  const Matrix3 source = source_of_rotation(in_, out_, settings);
  const Sampling sampling{settings.interpolation, settings.edge, settings.rolloff};
  chroma_shift_.reset();
  if (!only_reorders) {
    warp_->reserve(sampling);
    const double shift = chroma_shift_of_half_turn(in_, out_, source);
    if (shift != 0 && settings.interpolation == Interpolation::fourier &&
        settings.rolloff >= kLeastDirectRolloff && !in_.has_alpha()) {
      chroma_shift_ = std::make_unique<RowFilter>(
          shifting_filter(shift, {1, settings.rolloff}, in_.components[1].codec().bytes, settings.edge));
    }
  }
  warp_->aim(source, sampling,
             only_reorders || chroma_shift_ ? Warp::Chroma::reordered : Warp::Chroma::sited);
}

void Rotate::run(const Frame& in, const Frame& out, const RotateSettings& settings) {
  configure(settings);
  if (by_shears_) return shears_->run(in, out, settings.background);
  warp_->run(in, out, settings.background);
  if (chroma_shift_) filter_chroma_rows(device_, out, *chroma_shift_);
}

}  // namespace cudafft
