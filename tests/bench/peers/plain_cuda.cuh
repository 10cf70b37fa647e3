// What the peers are made of: plain kernels and reused cuFFT plans, on the benchmark's stream.
#pragma once

#include <cufft.h>

#include <stdexcept>
#include <vector>

#include "tests/bench/bench.hpp"

namespace cudafft::bench {

inline cudaStream_t stream_of(Device& device) { return static_cast<cudaStream_t>(device.stream()); }

// For the status of a call to CUDA, cuFFT or NPP.
inline void require(int status) {
  if (status != 0) throw std::runtime_error("a peer's call failed with status " + std::to_string(status));
}

template <class F>
__global__ void at_every_point(int columns, int rows, F f) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x < columns && y < rows) f(x, y);
}

template <class F>
void for_grid(Device& device, int columns, int rows, F f) {
  const dim3 threads(64, 4);
  const dim3 blocks(divide_up(columns, threads.x), divide_up(rows, threads.y));
  at_every_point<<<blocks, threads, 0, stream_of(device)>>>(columns, rows, f);
  require(cudaGetLastError());
}

// Four samples a thread; the width is a multiple of 4.
inline void widen(Device& device, const Component& from, float* to) {
  for_grid(device, from.width / 4, from.height, [=] __device__(int x, int y) {
    const uchar4 v = *reinterpret_cast<const uchar4*>(from.data + y * from.pitch + 4 * x);
    reinterpret_cast<float4*>(to + y * from.width)[x] = make_float4(v.x, v.y, v.z, v.w);
  });
}

inline void narrow(Device& device, const float* from, const Component& to, float scale) {
  for_grid(device, to.width / 4, to.height, [=] __device__(int x, int y) {
    const float4 v = reinterpret_cast<const float4*>(from + y * to.width)[x];
    *reinterpret_cast<uchar4*>(to.data + y * to.pitch + 4 * x) =
        make_uchar4(quantize(v.x * scale, 255), quantize(v.y * scale, 255), quantize(v.z * scale, 255),
                    quantize(v.w * scale, 255));
  });
}

// A batch of real transforms and their inverses. With a `stride`, the transforms are interleaved.
class RealFft {
 public:
  RealFft(Device& device, std::vector<int> sides, int batch = 1, int stride = 1) {
    int* embedding = stride == 1 ? nullptr : sides.data();
    for (const int i : {0, 1}) {
      require(cufftPlanMany(&plans_[i], static_cast<int>(sides.size()), sides.data(), embedding, stride, 1,
                            embedding, stride, 1, i == 0 ? CUFFT_R2C : CUFFT_C2R, batch));
      require(cufftSetStream(plans_[i], stream_of(device)));
    }
  }
  RealFft(const RealFft&) = delete;
  ~RealFft() {
    for (const cufftHandle plan : plans_) cufftDestroy(plan);
  }

  void forward(float* samples, float2* bins) const { require(cufftExecR2C(plans_[0], samples, bins)); }
  void inverse(float2* bins, float* samples) const { require(cufftExecC2R(plans_[1], bins, samples)); }

 private:
  cufftHandle plans_[2] = {};
};

}  // namespace cudafft::bench
