// Frames in CUDA memory, as they come from outside the plugin.
#pragma once

#include <cuda_runtime_api.h>
#include <gst/cuda/gstcuda.h>

#include <thread>

#include "tests/elements/subjects.hpp"

namespace cudafft::test {

// A context, and a stream in it, as an application or a decoder has them.
class Producer {
 public:
  Producer() {
    REQUIRE(gst_cuda_load_library());
    gst_cuda_memory_init_once();
    context.reset(gst_cuda_context_new(0));
    stream.reset(gst_cuda_stream_new(context.get()));
  }

  void give_context(GstElement* element) const {
    gst_element_set_context(element, own(gst_context_new_cuda_context(context.get())).get());
  }

  Video upload(const Video& frame, bool with_stream = true) const {
    const Ref<GstCaps> caps(
        gst_caps_from_string(in_cuda_memory(own(gst_caps_to_string(frame.caps.get())).get()).c_str()));
    GstMemory* memory =
        gst_cuda_allocator_alloc(nullptr, context.get(), with_stream ? stream.get() : nullptr, &frame.info);
    GstVideoInfo& info = GST_CUDA_MEMORY_CAST(memory)->info;
    Video copy(own(gst_buffer_new()), caps.get());
    gst_buffer_append_memory(copy.buffer.get(), memory);
    gst_buffer_add_video_meta_full(copy.buffer.get(), GST_VIDEO_FRAME_FLAG_NONE, info.finfo->format,
                                   info.width, info.height, info.finfo->n_planes, info.offset, info.stride);
    for (int i = 0; i < frame.components(); ++i) copy.write(i, frame.read(i));
    return copy;
  }

  // Queues `work` on a stream behind a pause, so that whoever does not wait for that stream comes first.
  void after_a_pause(cudaStream_t on, const std::function<void()>& work) const {
    gst_cuda_context_push(context.get());
    cudaLaunchHostFunc(
        on, [](void*) { std::this_thread::sleep_for(std::chrono::milliseconds(30)); }, nullptr);
    work();
    gst_cuda_context_pop(nullptr);
  }

  Ref<GstCudaContext> context;
  Ref<GstCudaStream> stream;
};

inline GstCudaMemory* cuda_memory(const Video& frame) {
  GstMemory* memory = gst_buffer_peek_memory(frame.buffer.get(), 0);
  REQUIRE(gst_is_cuda_memory(memory));
  return GST_CUDA_MEMORY_CAST(memory);
}

}  // namespace cudafft::test
