// A kernel that faults spoils CUDA for the whole process, so this case is a program of its own.
#include "tests/elements/producer.hpp"

namespace cudafft::test {

GPU_TEST("a kernel that faults is one error, and no frame is pushed") {
  constexpr int kWidth = 70;
  constexpr int kHeight = 46;
  Video frame(video_caps("NV12", kWidth, kHeight));
  frame.randomize(1);
  const Producer producer;
  const Video good = producer.upload(frame);
  const Video bad(own(gst_buffer_copy(good.buffer.get())), good.caps.get());
  constexpr CUdeviceptr kNowhere = 0x1000;
  gst_buffer_replace_all_memory(
      bad.buffer.get(),
      gst_cuda_allocator_alloc_wrapped(nullptr, producer.context.get(), nullptr, &cuda_memory(good)->info,
                                       kNowhere, nullptr, [](gpointer) {}));
  Harness harness("cudafftrotate degrees=10", "cuda", "video/x-raw");
  harness.process(good);
  CHECK(harness.refusal(bad).c_str() == contains("illegal memory access"));
  const Outcome later =
      Pipeline(moving_source(kWidth, kHeight, 1) + " ! cudafftrotate degrees=5 ! appsink name=out", "cuda")
          .run();
  CHECK(later.frames.empty());
  CHECK(later.error().c_str() == contains("illegal memory access"));
}

}  // namespace cudafft::test
