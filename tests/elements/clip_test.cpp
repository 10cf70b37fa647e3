// A real clip, from the GPU's decoder.
#include <gst/cuda/gstcuda.h>

#include <algorithm>

#include "tests/elements/subjects.hpp"

namespace cudafft::test {
namespace {

constexpr int kWidth = 480;
constexpr int kHeight = 560;
constexpr int kFrames = 867;

std::string decoder() {
  return "filesrc location=" + outside_data("pictures/clip_smallcar.mp4") +
         " ! qtdemux ! h264parse ! nvh264dec ! identity eos-after=" + std::to_string(how_many(21, -1));
}

std::vector<Subject> clip_subjects() {
  std::vector<Subject> all = subjects(kWidth, kHeight);
  all[kMatcher].element = "cudatemplatematch template-region=<200,200,64,64>";
  return all;
}

std::vector<uint8_t> bytes_of(const Video& frame) {
  std::vector<uint8_t> bytes(frame.info.size);
  gst_buffer_extract(frame.buffer.get(), 0, bytes.data(), bytes.size());
  return bytes;
}

TEST_CASE("gpu: a decoded clip goes through all five elements in CUDA memory" * needs_outside_data()) {
  std::string description = decoder();
  for (int place = 0; const Subject& subject : clip_subjects())
    description += " ! " + subject.element + " name=" + std::to_string(place++);
  Pipeline pipeline(description + " ! video/x-raw(memory:CUDAMemory),width=400 ! fakesink name=5", "cuda");
  std::array<int, 2> frames{};  // on the host, and on the GPU
  for (const char* name : {"0", "1", "2", "3", "4", "5"}) {
    gst_pad_add_probe(
        own(gst_element_get_static_pad(pipeline.element(name).get(), "sink")).get(),
        GST_PAD_PROBE_TYPE_BUFFER,
        [](GstPad*, GstPadProbeInfo* info, gpointer count) {
          GstMemory* memory = gst_buffer_peek_memory(GST_PAD_PROBE_INFO_BUFFER(info), 0);
          ++static_cast<int*>(count)[gst_is_cuda_memory(memory) &&
                                     !GST_MEMORY_FLAG_IS_SET(memory, GST_CUDA_MEMORY_TRANSFER_NEED_UPLOAD)];
          return GST_PAD_PROBE_OK;
        },
        frames.data(), nullptr);
  }
  const Outcome outcome = pipeline.run();
  CHECK(outcome.error() == "");
  const auto matched = std::ranges::count_if(outcome.messages, [](const auto& message) {
    return gst_structure_has_name(message.get(), "template_match");
  });
  CHECK(matched >= how_many(20, kFrames));
  CHECK(frames[0] == 0);
  CHECK(frames[1] == 6 * matched);
}

TEST_CASE("gpu: on a decoded clip each element gives the CPU's picture, within one level" *
          needs_outside_data()) {
  const Outcome clip = Pipeline(decoder() + " ! video/x-raw ! appsink name=out", "cuda").run();
  REQUIRE(clip.frames.size() >= how_many(20, kFrames));
  std::vector<Subject> all = clip_subjects();
  all[kMatcher].element += " display=true";
  for (const Subject& subject : all) {
    const auto gpu = subject.harness("cuda");
    const auto cpu = subject.harness("cpu");
    int largest = 0;
    int samples_beyond = 0;
    for (const Video& frame : clip.frames) {
      const std::vector<uint8_t> one = bytes_of(gpu->process(frame));
      const std::vector<uint8_t> other = bytes_of(cpu->process(frame));
      for (size_t i = 0; i < one.size(); ++i) {
        largest = std::max(largest, std::abs(one[i] - other[i]));
        samples_beyond += std::abs(one[i] - other[i]) > 1;
      }
    }
    INFO(subject.element, ": ", samples_beyond, " samples differ by more");
    CHECK(largest <= 1);
  }
}

}  // namespace
}  // namespace cudafft::test
