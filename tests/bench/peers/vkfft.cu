// VkFFT's fused convolution behind C functions, for strong_peers.py. VkFFT is all headers, so build this with
//   nvcc -shared -Xcompiler -fPIC -I VkFFT/vkFFT vkfft.cu -o libvkfft_peer.so -lcuda -lnvrtc
#define VKFFT_BACKEND 1
#include <vkFFT.h>

#include <memory>

// VkFFT keeps pointers to its arguments.
struct Convolution {
  CUdevice device = 0;
  cudaStream_t stream = nullptr;
  void* picture = nullptr;
  void* spectrum = nullptr;
  pfUINT bytes = 0;
  VkFFTApplication application{};
};

// Plans to multiply the transform of `picture` by `spectrum`, in place. The rows of both are `pitch` floats
// apart. Gives null on failure; a plan lasts as long as the process.
extern "C" Convolution* plan_convolution(int width, int height, int pitch, void* picture, void* spectrum,
                                         cudaStream_t stream, int coalesced_bytes) {
  auto plan = std::make_unique<Convolution>();
  if (cuCtxGetDevice(&plan->device) != CUDA_SUCCESS) return nullptr;
  plan->stream = stream;
  plan->picture = picture;
  plan->spectrum = spectrum;
  plan->bytes = sizeof(float) * pitch * height;

  VkFFTConfiguration settings{};
  settings.FFTdim = 2;
  settings.size[0] = width;
  settings.size[1] = height;
  settings.bufferStride[0] = pitch / 2;
  settings.performR2C = 1;
  settings.performConvolution = 1;
  settings.normalize = 1;
  settings.coalescedMemory = coalesced_bytes;
  settings.device = &plan->device;
  settings.stream = &plan->stream;
  settings.num_streams = 1;
  settings.buffer = &plan->picture;
  settings.kernel = &plan->spectrum;
  settings.bufferSize = settings.kernelSize = &plan->bytes;
  return initializeVkFFT(&plan->application, settings) == VKFFT_SUCCESS ? plan.release() : nullptr;
}

extern "C" int convolve(Convolution* plan) {
  VkFFTLaunchParams unchanged{};
  return VkFFTAppend(&plan->application, -1, &unchanged);
}
