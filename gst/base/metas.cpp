#include "gst/base/metas.hpp"

#include <algorithm>
#include <cmath>

#if CUDAFFT_WITH_ANALYTICS
#include <gst/analytics/analytics.h>
#endif

namespace cudafft {
namespace {

// Boxes and pointers count from a picture's outer corner, the mapping from its first pixel's centre.
std::optional<Point> map_from_corner(const std::function<std::optional<Point>(Point)>& map, double x,
                                     double y) {
  const std::optional<Point> point = map({x - 0.5, y - 0.5});
  if (!point || !std::isfinite(point->x + point->y)) return std::nullopt;
  return Point{point->x + 0.5, point->y + 0.5};
}

class Move {
 public:
  Move(const PointMapping& mapping, const Rect& crop, const Layout& out)
      : mapping_(mapping), crop_(crop), out_(out) {}

  std::optional<Point> point(double x, double y) const {
    return map_from_corner(mapping_.to_output, x - crop_.x, y - crop_.y);
  }

  // The bounds of what the output shows of a box: empty if it shows nothing.
  Rect box(double x, double y, double width, double height) const {
    constexpr int kSteps = 8;  // a lens bends a box's sides
    const Point from{std::max<double>(x, crop_.x), std::max<double>(y, crop_.y)};
    const Point to{std::min<double>(x + width, crop_.x + crop_.width),
                   std::min<double>(y + height, crop_.y + crop_.height)};
    if (from.x >= to.x || from.y >= to.y) return {};
    Point least{HUGE_VAL, HUGE_VAL};
    Point most{-HUGE_VAL, -HUGE_VAL};
    for (int row = 0; row <= kSteps; ++row) {
      for (int column = 0; column <= kSteps; ++column) {
        const auto moved = point(std::lerp(from.x, to.x, 1.0 * column / kSteps),
                                 std::lerp(from.y, to.y, 1.0 * row / kSteps));
        if (!moved) continue;
        least = {std::min(least.x, moved->x), std::min(least.y, moved->y)};
        most = {std::max(most.x, moved->x), std::max(most.y, moved->y)};
      }
    }
    if (most.x <= 0 || most.y <= 0 || least.x >= out_.width || least.y >= out_.height) return {};
    const auto whole = [](double value, int low, int high) {
      return static_cast<int>(std::lround(std::clamp<double>(value, low, high)));
    };
    const int left = whole(least.x, 0, out_.width - 1);
    const int top = whole(least.y, 0, out_.height - 1);
    return {left, top, whole(most.x, left + 1, out_.width) - left, whole(most.y, top + 1, out_.height) - top};
  }

  // Whether the whole input is simply stretched over the whole output.
  bool is_stretch(const Layout& in) const {
    return std::ranges::all_of(std::array<Point, 4>{{{0, 0}, {1, 0}, {1, 1}, {0.25, 0.5}}}, [&](Point part) {
      const auto moved = point(part.x * in.width, part.y * in.height);
      return moved && std::hypot(moved->x - part.x * out_.width, moved->y - part.y * out_.height) < 1e-3;
    });
  }

 private:
  const PointMapping& mapping_;
  const Rect& crop_;
  const Layout& out_;
};

void transform_meta(GstBuffer* to, GstMeta* meta, GstBuffer* from, GQuark kind, void* details) {
  if (meta->info->transform_func != nullptr) meta->info->transform_func(to, meta, from, kind, details);
}

void copy_meta(GstBuffer* to, GstMeta* meta, GstBuffer* from) {
  GstMetaTransformCopy whole{FALSE, 0, static_cast<gsize>(-1)};
  transform_meta(to, meta, from, g_quark_from_static_string("gst-copy"), &whole);
}

void move_region(GstBuffer* to, const GstVideoRegionOfInterestMeta& region, const Move& move) {
  const Rect box = move.box(region.x, region.y, region.w, region.h);
  if (box.width == 0) return;
  GstVideoRegionOfInterestMeta* moved = gst_buffer_add_video_region_of_interest_meta_id(
      to, region.roi_type, box.x, box.y, box.width, box.height);
  moved->id = region.id;
  moved->parent_id = region.parent_id;
  for (const GList* item = region.params; item != nullptr; item = item->next) {
    gst_video_region_of_interest_meta_add_param(moved,
                                                gst_structure_copy(static_cast<GstStructure*>(item->data)));
  }
}

#if CUDAFFT_WITH_ANALYTICS
// The library has no call that moves a detection, so its record is edited, once it is seen to read as this.
struct DetectionRecord {
  GQuark type;
  Rect box;
  float clockwise_radians;  // from GStreamer 1.26
};

// A tilted box keeps its tilt: its centre and its two axes are mapped.
void move_tilted(DetectionRecord& record, const Move& move) {
  const Rect box = record.box;
  const double cosine = std::cos(record.clockwise_radians) / 2;
  const double sine = std::sin(record.clockwise_radians) / 2;
  const Point middle{box.x + box.width / 2.0, box.y + box.height / 2.0};
  const auto centre = move.point(middle.x, middle.y);
  const auto right = move.point(middle.x + box.width * cosine, middle.y + box.width * sine);
  const auto below = move.point(middle.x - box.height * sine, middle.y + box.height * cosine);
  record.box = {};
  if (!centre || !right || !below) return;
  const double half_width = std::hypot(right->x - centre->x, right->y - centre->y);
  const double half_height = std::hypot(below->x - centre->x, below->y - centre->y);
  const auto whole = [](double value) { return static_cast<int>(std::lround(value)); };
  record.box = {whole(centre->x - half_width), whole(centre->y - half_height), whole(2 * half_width),
                whole(2 * half_height)};
  record.clockwise_radians =
      std::fmod(std::atan2(right->y - centre->y, right->x - centre->x) + 2 * G_PI, 2 * G_PI);
}

void move_detections(GstBuffer* buffer, const Move& move) {
  GstAnalyticsRelationMeta* meta = gst_buffer_get_analytics_relation_meta(buffer);
  GstAnalyticsODMtd detection;
  gpointer state = nullptr;
  while (meta != nullptr &&
         gst_analytics_relation_meta_iterate(meta, &state, gst_analytics_od_mtd_get_mtd_type(), &detection)) {
    Rect box;
    float tilt = 0;
#if GST_CHECK_VERSION(1, 26, 0)
    gst_analytics_od_mtd_get_oriented_location(&detection, &box.x, &box.y, &box.width, &box.height, &tilt,
                                               nullptr);
#else
    gst_analytics_od_mtd_get_location(&detection, &box.x, &box.y, &box.width, &box.height, nullptr);
#endif
    auto& record =
        *static_cast<DetectionRecord*>(gst_analytics_relation_meta_get_mtd_data(meta, detection.id));
    if (record.box != box) continue;
    if (tilt == 0) {
      record.box = move.box(box.x, box.y, box.width, box.height);
    } else if (record.clockwise_radians == tilt) {
      move_tilted(record, move);
    }
  }
}
#endif

}  // namespace

void carry_metas(GstBuffer* to, const Format& to_format, GstBuffer* from, const Format& from_format,
                 const Rect& crop, bool keep_crop, const PointMapping& mapping) {
  gst_buffer_copy_into(
      to, from, static_cast<GstBufferCopyFlags>(GST_BUFFER_COPY_FLAGS | GST_BUFFER_COPY_TIMESTAMPS), 0, -1);
  const PointMapping unmoved{[](Point point) { return point; }, {}};
  const bool moved = mapping.to_output || crop.x != 0 || crop.y != 0;
  const Move move(mapping.to_output ? mapping : unmoved, crop, to_format.layout);
  gpointer state = nullptr;
  while (GstMeta* meta = gst_buffer_iterate_meta(from, &state)) {
    const GType api = meta->info->api;
    const auto tagged = [api](const char* tag) {
      return gst_meta_api_type_has_tag(api, g_quark_from_static_string(tag));
    };
    if (tagged(GST_META_TAG_MEMORY_STR) || tagged(GST_META_TAG_MEMORY_REFERENCE_STR)) continue;
    if (api == GST_VIDEO_CROP_META_API_TYPE && !keep_crop) continue;
    if (moved && api == GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE) {
      move_region(to, *reinterpret_cast<GstVideoRegionOfInterestMeta*>(meta), move);
#if CUDAFFT_WITH_ANALYTICS
    } else if (moved && api == GST_ANALYTICS_RELATION_META_API_TYPE) {
      copy_meta(to, meta, from);
      move_detections(to, move);
#endif
    } else if (!moved ||
               !(tagged(GST_META_TAG_VIDEO_SIZE_STR) || tagged(GST_META_TAG_VIDEO_ORIENTATION_STR))) {
      copy_meta(to, meta, from);
    } else if (move.is_stretch(from_format.layout)) {
      GstVideoInfo infos[] = {from_format.info, to_format.info};
      GstVideoMetaTransform sizes{&infos[0], &infos[1]};
      transform_meta(to, meta, from, gst_video_meta_transform_scale_get_quark(), &sizes);
    }
  }
}

GstEvent* carry_navigation(GstEvent* event, const PointMapping& mapping, Point origin) {
  Point pointer;
  if (!mapping.to_input || !gst_navigation_event_get_coordinates(event, &pointer.x, &pointer.y)) return event;
  // The event goes on even where the output shows nothing of the input, lest a button stay down.
  const Point source = map_from_corner(mapping.to_input, pointer.x, pointer.y).value_or(Point{-1, -1});
  event = gst_event_make_writable(event);
  gst_navigation_event_set_coordinates(event, source.x + origin.x, source.y + origin.y);
  return event;
}

}  // namespace cudafft
