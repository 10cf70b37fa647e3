#include "tests/elements/video.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "tests/support/testing.hpp"

namespace cudafft::test {
namespace {

class MappedComponent {
 public:
  MappedComponent(const Video& video, int component, GstMapFlags access) : component_(component) {
    REQUIRE(gst_video_frame_map(&frame_, &video.info, video.buffer.get(), access));
  }
  MappedComponent(const MappedComponent&) = delete;
  ~MappedComponent() { gst_video_frame_unmap(&frame_); }

  int width() const { return GST_VIDEO_FRAME_COMP_WIDTH(&frame_, component_); }
  int height() const { return GST_VIDEO_FRAME_COMP_HEIGHT(&frame_, component_); }
  int max_value() const { return (1 << GST_VIDEO_FRAME_COMP_DEPTH(&frame_, component_)) - 1; }

  unsigned load(int x, int y) const {
    return (max_value() > 255 ? GST_READ_UINT16_LE(address(x, y)) : *address(x, y)) >> shift();
  }

  void store(int x, int y, double value) const {
    const uint16_t word = std::lround(std::clamp<double>(value, 0, max_value())) << shift();
    std::memcpy(address(x, y), &word, max_value() > 255 ? 2 : 1);
  }

 private:
  int shift() const { return frame_.info.finfo->shift[component_]; }
  uint8_t* address(int x, int y) const {
    // GStreamer's table puts V one byte after U in P010 and P016, where it lies two after.
    const bool is_misplaced = max_value() > 255 && GST_VIDEO_FRAME_COMP_POFFSET(&frame_, component_) == 1;
    return GST_VIDEO_FRAME_COMP_DATA(&frame_, component_) + is_misplaced +
           y * GST_VIDEO_FRAME_COMP_STRIDE(&frame_, component_) +
           x * GST_VIDEO_FRAME_COMP_PSTRIDE(&frame_, component_);
  }

  GstVideoFrame frame_{};
  int component_;
};

GstMemory* zeros(size_t bytes) {
  void* data = g_malloc0(bytes);
  return gst_memory_new_wrapped(GstMemoryFlags{}, data, bytes, 0, bytes, data, g_free);
}

}  // namespace

const std::vector<std::string>& video_formats() {
  static const std::vector<std::string> kAll = {
      "GRAY8", "GRAY16_LE", "NV12",      "NV21",    "NV16",      "I420",      "YV12", "Y42B", "Y444", "YUY2",
      "UYVY",  "VUYA",      "P010_10LE", "P016_LE", "I420_10LE", "Y444_16LE", "RGB",  "BGR",  "RGBP", "GBR",
      "RGBA",  "BGRA",      "ARGB",      "ABGR",    "RGBx",      "BGRx",      "xRGB", "xBGR"};
  return kAll;
}

std::string video_caps(const std::string& format, int width, int height, const std::string& more) {
  return "video/x-raw,format=" + format + ",width=" + std::to_string(width) +
         ",height=" + std::to_string(height) + ",framerate=25/1" + (more.empty() ? "" : "," + more);
}

std::string in_cuda_memory(const std::string& caps) {
  return std::string(caps).insert(std::strlen("video/x-raw"), "(memory:CUDAMemory)");
}

Video::Video(const std::string& caps_text, int row_alignment)
    : Video(own(gst_buffer_new()), own(gst_caps_from_string(caps_text.c_str())).get()) {
  if (row_alignment == 0) {
    gst_buffer_append_memory(buffer.get(), zeros(info.size));
    return;
  }
  GstVideoInfo padded = info;
  for (guint plane = 0; plane < GST_VIDEO_INFO_N_PLANES(&info); ++plane) {
    gint component[GST_VIDEO_MAX_COMPONENTS];
    gst_video_format_info_component(info.finfo, plane, component);
    padded.stride[plane] = (info.stride[plane] + row_alignment - 1) / row_alignment * row_alignment;
    padded.offset[plane] = gst_buffer_get_size(buffer.get());
    gst_buffer_append_memory(buffer.get(), zeros(size_t{1} * padded.stride[plane] *
                                                 GST_VIDEO_INFO_COMP_HEIGHT(&info, component[0])));
  }
  gst_buffer_add_video_meta_full(buffer.get(), GST_VIDEO_FRAME_FLAG_NONE, info.finfo->format, info.width,
                                 info.height, info.finfo->n_planes, padded.offset, padded.stride);
}

Video::Video(Ref<GstBuffer> frame, GstCaps* frame_caps)
    : buffer(std::move(frame)), caps(gst_caps_ref(frame_caps)) {
  REQUIRE(gst_video_info_from_caps(&info, frame_caps));
}

Picture Video::read(int component) const {
  const MappedComponent mapped(*this, component, GST_MAP_READ);
  return {mapped.width(), mapped.height(), [&](int x, int y) { return mapped.load(x, y); }};
}

Video& Video::write(int component, const std::function<double(int, int)>& value) {
  const MappedComponent mapped(*this, component, GST_MAP_READWRITE);
  for (int y = 0; y < mapped.height(); ++y) {
    for (int x = 0; x < mapped.width(); ++x) mapped.store(x, y, value(x, y));
  }
  return *this;
}

Video& Video::write(int component, const Picture& picture) {
  return write(component, std::function<double(int, int)>(std::cref(picture)));
}

Video& Video::randomize(unsigned seed) {
  for (int i = 0; i < components(); ++i) {
    const int width = GST_VIDEO_INFO_COMP_WIDTH(&info, i);
    const int height = GST_VIDEO_INFO_COMP_HEIGHT(&info, i);
    const int most = (1 << GST_VIDEO_INFO_COMP_DEPTH(&info, i)) - 1;
    write(i, i == GST_VIDEO_COMP_A ? Picture(width, height, most)
                                   : random_picture(width, height, most, 4 * seed + i));
  }
  return *this;
}

double Video::max_difference(const Video& other) const {
  if (info.width != other.info.width || info.height != other.info.height) return HUGE_VAL;
  double most = 0;
  for (int i = 0; i < components(); ++i) most = std::max(most, test::max_difference(read(i), other.read(i)));
  return most;
}

std::string Video::field(const char* name) const {
  const GValue* value = gst_structure_get_value(gst_caps_get_structure(caps.get(), 0), name);
  if (value == nullptr) return "";
  return G_VALUE_HOLDS_STRING(value) ? g_value_get_string(value) : own(gst_value_serialize(value)).get();
}

bool Video::is_in_cuda_memory() const {
  return gst_caps_features_contains(gst_caps_get_features(caps.get(), 0), "memory:CUDAMemory");
}

}  // namespace cudafft::test
