// What travels beside the pixels.
#include "tests/elements/subjects.hpp"

#if CUDAFFT_WITH_ANALYTICS
#include <gst/analytics/analytics.h>
#endif

namespace cudafft::test {
namespace {

using Box = std::array<int, 4>;

void add_box(const Video& frame, const Box& box) {
  GstVideoRegionOfInterestMeta* region = gst_buffer_add_video_region_of_interest_meta(
      frame.buffer.get(), "face", box[0], box[1], box[2], box[3]);
  region->id = 7;
  gst_video_region_of_interest_meta_add_param(region, gst_structure_new_empty("detail"));
#if CUDAFFT_WITH_ANALYTICS
  GstAnalyticsODMtd detection;  // GStreamer 1.24 needs somewhere to put it
  gst_analytics_relation_meta_add_od_mtd(gst_buffer_add_analytics_relation_meta(frame.buffer.get()),
                                         region->roi_type, box[0], box[1], box[2], box[3], 0.5, &detection);
#endif
}

// Where both kinds of meta say that the box is: zeros if it is gone.
Box box_of(const Video& frame) {
  Box box{};
  if (GstVideoRegionOfInterestMeta* region =
          gst_buffer_get_video_region_of_interest_meta_id(frame.buffer.get(), 7)) {
    CHECK(gst_video_region_of_interest_meta_get_param(region, "detail") != nullptr);
    box = {static_cast<int>(region->x), static_cast<int>(region->y), static_cast<int>(region->w),
           static_cast<int>(region->h)};
  }
#if CUDAFFT_WITH_ANALYTICS
  GstAnalyticsRelationMeta* analytics = gst_buffer_get_analytics_relation_meta(frame.buffer.get());
  GstAnalyticsODMtd detection;
  REQUIRE((analytics != nullptr && gst_analytics_relation_meta_get_od_mtd(analytics, 0, &detection)));
  Box detected{};
  float confidence = 0;
  gst_analytics_od_mtd_get_location(&detection, &detected[0], &detected[1], &detected[2], &detected[3],
                                    &confidence);
  CHECK(detected == box);
  CHECK(confidence == 0.5);
#endif
  return box;
}

void add_crop(const Video& frame, const Box& box) {
  GstVideoCropMeta* crop = gst_buffer_add_video_crop_meta(frame.buffer.get());
  std::tie(crop->x, crop->y, crop->width, crop->height) = std::tuple_cat(box);
}

std::array<double, 2> pointer_upstream(const Harness& harness, double x, double y) {
  gst_harness_push_upstream_event(harness.get(),
                                  gst_navigation_event_new_mouse_move(x, y, GST_NAVIGATION_MODIFIER_NONE));
  std::array<double, 2> pointer{};
  while (const Ref<GstEvent> event{gst_harness_try_pull_upstream_event(harness.get())}) {
    if (event->type == GST_EVENT_NAVIGATION)
      gst_navigation_event_get_coordinates(event.get(), &pointer[0], &pointer[1]);
  }
  return pointer;
}

TEST_CASE("boxes and the pointer follow the picture") {
  struct Case {
    const char* element;
    const char* output;
    Box box;                       // what (8, 4, 16, 10) of 64x32 becomes
    std::array<double, 2> corner;  // and where its top left corner goes
  };
  for (const Case& move :
       {Case{"cudafftscale", "video/x-raw,width=128,height=16", {16, 2, 32, 5}, {16, 2}},
        Case{"cudafftscale", "video/x-raw,width=32,height=32,pixel-aspect-ratio=1/1", {4, 10, 8, 5}, {4, 10}},
        Case{"cudafftrotate degrees=90 fit=expand", "", {4, 40, 10, 16}, {4, 56}},
        Case{"cudafftrotate shift-x=-12 shift-y=3", "", {0, 7, 12, 10}, {-4, 7}},
        Case{"cudafftrotate shift-x=-30", "", {}, {-22, 4}},
        Case{"cudafftdenoise method=gaussian", "", {8, 4, 16, 10}, {8, 4}}}) {
    INFO(std::string(move.element), " ", std::string(move.output));
    Harness harness(move.element, "cpu", move.output);
    const Video in(video_caps("NV12", 64, 32));
    add_box(in, {8, 4, 16, 10});
    CHECK(box_of(harness.process(in)) == move.box);
    const auto pointer = pointer_upstream(harness, move.corner[0], move.corner[1]);
    CHECK(pointer[0] == doctest::Approx(8));
    CHECK(pointer[1] == doctest::Approx(4));
  }
}

#if CUDAFFT_WITH_ANALYTICS && GST_CHECK_VERSION(1, 26, 0)
TEST_CASE("a tilted detection turns with the picture") {
  const Video in(video_caps("GRAY8", 64, 64));
  gst_analytics_relation_meta_add_oriented_od_mtd(gst_buffer_add_analytics_relation_meta(in.buffer.get()), 1,
                                                  38, 28, 20, 8, 2, 1, nullptr);
  const Video out = Harness("cudafftrotate degrees=90", "cpu").process(in);
  GstAnalyticsODMtd detection;
  REQUIRE(gst_analytics_relation_meta_get_od_mtd(gst_buffer_get_analytics_relation_meta(out.buffer.get()), 0,
                                                 &detection));
  Box box{};
  float clockwise = 0;
  gst_analytics_od_mtd_get_oriented_location(&detection, &box[0], &box[1], &box[2], &box[3], &clockwise,
                                             nullptr);
  CHECK(box == Box{22, 12, 20, 8});
  CHECK(clockwise == doctest::Approx(2 - G_PI / 2));
}

// Whether a frame's mask marks a pixel.
bool is_masked(const Video& frame, int x, int y) {
  GstAnalyticsSegmentationMtd entry;
  gpointer state = nullptr;
  REQUIRE(gst_analytics_relation_meta_iterate(gst_buffer_get_analytics_relation_meta(frame.buffer.get()),
                                              &state, gst_analytics_segmentation_mtd_get_mtd_type(), &entry));
  int left = 0;
  int top = 0;
  guint width = 0;
  guint height = 0;
  const Ref<GstBuffer> mask(gst_analytics_segmentation_mtd_get_mask(&entry, &left, &top, &width, &height));
  const GstVideoMeta* layout = gst_buffer_get_video_meta(mask.get());
  const double across = (x + 0.5 - left) / width;
  const double down = (y + 0.5 - top) / height;
  if (across < 0 || across >= 1 || down < 0 || down >= 1) return false;
  uint8_t id = 0;
  gst_buffer_extract(mask.get(),
                     static_cast<gsize>(down * layout->height) * layout->stride[0] +
                         static_cast<gsize>(across * layout->width),
                     &id, 1);
  return id == 9;
}

TEST_CASE("a segmentation mask stays on its object") {
  // An L in the box (16, 8, 48, 32), with a mask of half its resolution.
  const auto is_object = [](int x, int y) {
    return x >= 16 && x < 64 && y >= 8 && y < 40 && (x < 32 || y >= 24);
  };
  for (const Subject& subject :
       std::vector<Subject>{{"cudafftscale", ",width=192,height=128"},
                            {"cudafftscale", ",width=192,height=192,pixel-aspect-ratio=1/1"},
                            {"cudafftrotate shift-x=-24 shift-y=6", ""},
                            {"cudafftrotate degrees=180", ""},
                            {"cudafftrotate degrees=25", ""},
                            {"cudaundistort camera-matrix=<60,60,48,32> coefficients=<-0.3,0,0,0,0>", ""},
                            {"cudafftdenoise method=gaussian", ""}}) {
    INFO(subject.element, subject.output_fields);
    const auto harness = subject.harness("cpu");
    Video in(video_caps("GRAY8", 96, 64));
    harness->process(in.write(0, [&](int x, int y) { return is_object(x, y) ? 200 : 0; }));
    Video mask(video_caps("GRAY8", 24, 16), 4);
    mask.write(0, [&](int x, int y) { return is_object(16 + 2 * x, 8 + 2 * y) ? 9 : 0; });
    guint id = 9;
    gst_analytics_relation_meta_add_segmentation_mtd(gst_buffer_add_analytics_relation_meta(in.buffer.get()),
                                                     mask.buffer.release(), GST_SEGMENTATION_TYPE_INSTANCE, 1,
                                                     &id, 16, 8, 48, 32, nullptr);
    const Video out = harness->process(in);
    const Picture shown = out.read(0);
    int object = 0;
    int wrong = 0;
    for (int y = 0; y < shown.height; ++y) {
      for (int x = 0; x < shown.width; ++x) {
        object += shown(x, y) > 100;
        wrong += (shown(x, y) > 100) != is_masked(out, x, y);
      }
    }
    CHECK(wrong < object / 10);
  }
}
#endif

#if GST_CHECK_VERSION(1, 26, 0)
TEST_CASE("an overlay is scaled with the picture, and from GStreamer 1.28 follows it into borders") {
  const auto place_after = [](const std::string& caps) {
    const Video in(video_caps("NV12", 64, 32));
    const Video logo(video_caps("BGRA", 8, 8), 4);
    GstVideoOverlayRectangle* rectangle = gst_video_overlay_rectangle_new_raw(
        logo.buffer.get(), 8, 4, 16, 10, GST_VIDEO_OVERLAY_FORMAT_FLAG_NONE);
    GstVideoOverlayComposition* overlay = gst_video_overlay_composition_new(rectangle);
    gst_buffer_add_video_overlay_composition_meta(in.buffer.get(), overlay);
    gst_video_overlay_composition_unref(overlay);
    gst_video_overlay_rectangle_unref(rectangle);
    const Video out = Harness("cudafftscale", "cpu", caps).process(in);
    Box box{};
    if (const auto* meta = gst_buffer_get_video_overlay_composition_meta(out.buffer.get())) {
      gst_video_overlay_rectangle_get_render_rectangle(
          gst_video_overlay_composition_get_rectangle(meta->overlay, 0), &box[0], &box[1],
          reinterpret_cast<guint*>(&box[2]), reinterpret_cast<guint*>(&box[3]));
    }
    return box;
  };
  CHECK(place_after("video/x-raw,width=128,height=16") == Box{16, 2, 32, 5});
  CHECK(place_after("video/x-raw,width=32,height=32,pixel-aspect-ratio=1/1") ==
        (GST_CHECK_VERSION(1, 28, 0) ? Box{4, 10, 8, 5} : Box{}));
}
#endif

TEST_CASE("the matcher keeps the detections of a buffer that others hold too") {
  Harness harness("cudatemplatematch template-region=<0,0,8,8>", "cpu");
  Video in(video_caps("NV12", 64, 32));
  harness.process(in.randomize(1));
  add_box(in, {8, 4, 16, 10});
  REQUIRE(gst_harness_push(harness.get(), gst_buffer_ref(in.buffer.get())) == GST_FLOW_OK);
  CHECK(box_of(harness.pull()) == Box{8, 4, 16, 10});
}

TEST_CASE("timestamps, flags and metas that say nothing of geometry are kept") {
  for (const Subject& subject : subjects(40, 30)) {
    CAPTURE(subject.element);
    Video in(video_caps("I420", 40, 30));
    GstBuffer* buffer = in.randomize(1).buffer.get();
    GST_BUFFER_PTS(buffer) = 1234;
    GST_BUFFER_DURATION(buffer) = 56;
    GST_BUFFER_OFFSET(buffer) = 7;
    GST_BUFFER_FLAG_SET(buffer, GST_BUFFER_FLAG_MARKER | GST_BUFFER_FLAG_DISCONT);
    gst_buffer_add_reference_timestamp_meta(buffer, own(gst_caps_new_empty_simple("timestamp/x-ntp")).get(),
                                            99, 1);
    const Video out = subject.harness("cpu")->process(in);
    CHECK(GST_BUFFER_PTS(out.buffer.get()) == 1234);
    CHECK(GST_BUFFER_DURATION(out.buffer.get()) == 56);
    CHECK(GST_BUFFER_OFFSET(out.buffer.get()) == 7);
    CHECK(GST_BUFFER_FLAGS(out.buffer.get()) % GST_BUFFER_FLAG_TAG_MEMORY ==
          (GST_BUFFER_FLAG_MARKER | GST_BUFFER_FLAG_DISCONT));
    CHECK(gst_buffer_get_reference_timestamp_meta(out.buffer.get(), nullptr) != nullptr);
  }
}

BACKEND_TEST("a crop meta gives what cropping first does") {
  for (const char* format : {"NV12", "I420_10LE", "YUY2", "RGB"}) {
    Video whole(video_caps(format, 64, 48), 16);
    add_crop(whole.randomize(2), {12, 6, 40, 30});
    Video part(video_caps(format, 40, 30));
    for (int i = 0; i < part.components(); ++i) {
      const Picture picture = whole.read(i);
      part.write(
          i, [&](int x, int y) { return picture(x + 12 * picture.width / 64, y + 6 * picture.height / 48); });
    }
    // As videocrop sends it: the caps have the crop's size.
    const Video cropped(std::move(whole.buffer), part.caps.get());
    std::vector<Subject> all = subjects(40, 30);
    all.push_back({"cudafftrotate", ""});
    for (const Subject& subject : all) {
      INFO(subject.element, " ", std::string(format));
      const Video out = subject.harness(backend)->process(cropped);
      CHECK(out.max_difference(subject.harness(backend)->process(part)) == 0);
      CHECK(gst_buffer_get_video_crop_meta(out.buffer.get()) == nullptr);
    }
  }
}

BACKEND_TEST("cudafftscale stretches a crop that is smaller than the caps, from an odd place") {
  Video in(video_caps("P016_LE", 128, 32, "chroma-site=mpeg2"));
  in.write(0, [](int x, int) { return 256 * x; }).write(1, [](int x, int) { return 512 * x; });
  add_crop(in, {33, 1, 64, 16});
  add_box(in, {41, 3, 10, 4});
  Harness harness("cudafftscale", backend);
  const Video out = harness.process(in);
  // Both ramps tell the position in the input.
  const auto shown = [](int spacing) {
    return [spacing](int x, int) { return 256 * (33 + (spacing * x + 0.5) / 2 - 0.5); };
  };
  CHECK(max_difference(out.read(0), Picture(128, 32, shown(1)),
                       [](int x, int) { return x > 24 && x < 104; }) < 8);
  CHECK(max_difference(out.read(1), Picture(64, 16, shown(2)), [](int x, int) { return x > 20 && x < 44; }) <
        8);
  CHECK(box_of(out) == Box{16, 4, 20, 8});
  CHECK(pointer_upstream(harness, 16, 4) == std::array<double, 2>{41, 3});
}

TEST_CASE("a crop meta outside its frame is an error") {
  const Video in(video_caps("NV12", 64, 48));
  add_crop(in, {40, 0, 32, 48});
  CHECK(Harness("cudafftscale", "cpu").refusal(in).c_str() == contains("crop meta (32x48 at 40,0)"));
}

}  // namespace
}  // namespace cudafft::test
