#include "gst/elements/template_match_picture.hpp"

#include <gst/video/video.h>

#include <filesystem>
#include <fstream>
#include <limits>

#include "cuda/runtime/error.hpp"
#include "gst/base/ref.hpp"

namespace cudafft {
namespace {

constexpr GstClockTime kPatience = 30 * GST_SECOND;

// Grey and RGB pictures pass the converter untouched, as its matrices would round them.
constexpr const char* kDecoder =
    "filesrc name=file ! decodebin name=decoder force-sw-decoders=true ! videoconvert ! "
    "video/x-raw,format={RGBA,RGB,ARGB64,RGBA64_BE,GRAY8,GRAY16_LE,GRAY16_BE} ! fakesink name=sink";

[[noreturn]] void refuse(const std::string& path, const auto&... why) {
  throw Error(Error::Kind::file, "cannot read the template ", path, ": ", why...);
}

struct Stop {
  void operator()(GstElement* pipeline) const {
    gst_element_set_state(pipeline, GST_STATE_NULL);
    gst_object_unref(pipeline);
  }
};

// Decoders state the size before they decode, so a picture past the limit costs no time or memory.
GstPadProbeReturn check_size(GstPad* pad, GstPadProbeInfo* probe, gpointer /*unused*/) {
  GstEvent* event = GST_PAD_PROBE_INFO_EVENT(probe);
  if (GST_EVENT_TYPE(event) != GST_EVENT_CAPS) return GST_PAD_PROBE_OK;
  GstCaps* caps = nullptr;
  gst_event_parse_caps(event, &caps);
  int width = 0;
  int height = 0;
  gst_structure_get(gst_caps_get_structure(caps, 0), "width", G_TYPE_INT, &width, "height", G_TYPE_INT,
                    &height, nullptr);
  if (width <= kMaxFrameSide && height <= kMaxFrameSide) return GST_PAD_PROBE_OK;
  GST_ELEMENT_ERROR(GST_PAD_PARENT(pad), STREAM, FORMAT,
                    ("it is %dx%d, and the limit is %dx%d", width, height, kMaxFrameSide, kMaxFrameSide),
                    (nullptr));
  GST_PAD_PROBE_INFO_FLOW_RETURN(probe) = GST_FLOW_NOT_NEGOTIATED;
  gst_event_unref(event);
  return GST_PAD_PROBE_HANDLED;
}

void watch_decoder(GstBin* /*bin*/, GstElement* added, gpointer /*unused*/) {
  if (const auto pad = own(gst_element_get_static_pad(added, "src"))) {
    gst_pad_add_probe(pad.get(), GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM, check_size, nullptr, nullptr);
  }
}

Ref<GstSample> decode(const std::string& path) {
  GError* error = nullptr;
  const std::unique_ptr<GstElement, Stop> pipeline(
      gst_parse_launch_full(kDecoder, nullptr, GST_PARSE_FLAG_FATAL_ERRORS, &error));
  if (!pipeline) refuse(path, own(error)->message);
  gst_object_ref_sink(pipeline.get());
  const auto part = [&](const char* name) { return own(gst_bin_get_by_name(GST_BIN(pipeline.get()), name)); };
  g_object_set(part("file").get(), "location", path.c_str(), nullptr);
  g_signal_connect(part("decoder").get(), "element-added", G_CALLBACK(watch_decoder), nullptr);
  gst_element_set_state(pipeline.get(), GST_STATE_PAUSED);
  const auto outcome = own(
      gst_bus_timed_pop_filtered(own(gst_element_get_bus(pipeline.get())).get(), kPatience,
                                 static_cast<GstMessageType>(GST_MESSAGE_ASYNC_DONE | GST_MESSAGE_ERROR)));
  if (!outcome) refuse(path, "decoding it took over ", kPatience / GST_SECOND, " seconds");
  if (GST_MESSAGE_TYPE(outcome.get()) == GST_MESSAGE_ERROR) {
    gst_message_parse_error(outcome.get(), &error, nullptr);
    refuse(path, "it is no picture that this GStreamer decodes (", own(error)->message, ")");
  }
  GstSample* sample = nullptr;
  g_object_get(part("sink").get(), "last-sample", &sample, nullptr);
  if (sample == nullptr) refuse(path, "it holds no whole picture");
  return own(sample);
}

// Every format unpacks to alpha and three channels of `Channel`; grey fills the first of them.
template <class Channel>
void unpack(const GstVideoFrame& frame, TemplatePicture& picture) {
  const GstVideoFormatInfo* format = frame.info.finfo;
  const int next = GST_VIDEO_FORMAT_INFO_IS_GRAY(format) ? 0 : 1;
  const float white = std::numeric_limits<Channel>::max();
  std::vector<Channel> row(4 * static_cast<size_t>(picture.width));
  for (int y = 0; y < picture.height; ++y) {
    format->unpack_func(format, GST_VIDEO_PACK_FLAG_NONE, row.data(), frame.data, frame.info.stride, 0, y,
                        picture.width);
    for (int x = 0; x < picture.width; ++x) {
      const Channel* pixel = &row[4 * x];
      picture.pixels[static_cast<size_t>(y) * picture.width + x] = {
          pixel[1] / white, pixel[1 + next] / white, pixel[1 + 2 * next] / white, pixel[0] / white};
    }
  }
}

// What pngdec calls ARGB64 starts one word into its buffer, and so ends one word past it. The order is RGBA,
// except that older versions put the filler of a file with no alpha first. False for any other file.
bool unpack_deep_png(const std::string& path, const GstVideoFrame& frame, TemplatePicture& picture) {
  constexpr int kColourTypeAt = 25;
  constexpr char kRgb = 2;
  std::string header(kColourTypeAt + 1, '\0');
  std::ifstream(path, std::ios::binary).read(header.data(), std::ssize(header));
  if (GST_VIDEO_FRAME_FORMAT(&frame) != GST_VIDEO_FORMAT_ARGB64 || !header.starts_with("\x89PNG"))
    return false;
  const size_t count = picture.pixels.size();
  if (frame.map[0].maxsize < 8 * count + 2) refuse(path, "pngdec lost a part of it; save it with 8 bits");
  const uint16_t* words = static_cast<const uint16_t*>(frame.data[0]) + 1;
  const bool opaque = header[kColourTypeAt] == kRgb;
  int red = 0;
  for (size_t i = 0; opaque && i < count; ++i) red |= static_cast<int>(words[4 * i + 3] != UINT16_MAX);
  for (size_t i = 0; i < count; ++i) {
    const auto channel = [&](int index) { return words[4 * i + index] / float{UINT16_MAX}; };
    picture.pixels[i] = {channel(red), channel(red + 1), channel(red + 2), opaque ? 1 : channel(3)};
  }
  return true;
}

}  // namespace

TemplatePicture read_template(const std::string& path) {
  std::error_code why;
  // Opening a pipe or a device could block for ever.
  if (!std::filesystem::is_regular_file(path, why)) refuse(path, why ? why.message() : "it is not a file");
  const Ref<GstSample> sample = decode(path);
  GstVideoInfo info;
  GstVideoFrame frame;
  if (!gst_video_info_from_caps(&info, gst_sample_get_caps(sample.get())) ||
      !gst_video_frame_map(&frame, &info, gst_sample_get_buffer(sample.get()), GST_MAP_READ)) {
    refuse(path, "its decoder gave no usable picture");
  }
  const std::unique_ptr<GstVideoFrame, decltype(&gst_video_frame_unmap)> mapping(&frame,
                                                                                 gst_video_frame_unmap);
  TemplatePicture picture{"the template " + path, info.width, info.height, {}};
  picture.pixels.resize(static_cast<size_t>(info.width) * info.height);
  if (GST_VIDEO_INFO_COMP_DEPTH(&info, 0) == 8) {
    unpack<uint8_t>(frame, picture);
  } else if (!unpack_deep_png(path, frame, picture)) {
    unpack<uint16_t>(frame, picture);
  }
  return picture;
}

}  // namespace cudafft
