#pragma once

#include <nppdefs.h>
#include <nppi_geometry_transforms.h>

#include "tests/bench/peers/plain_cuda.cuh"

namespace cudafft::bench {

inline NppStreamContext npp_context(Device& device) {
  cudaDeviceProp gpu{};
  require(cudaGetDeviceProperties(&gpu, 0));
  NppStreamContext context{};
  context.hStream = stream_of(device);
  context.nMultiProcessorCount = gpu.multiProcessorCount;
  context.nMaxThreadsPerMultiProcessor = gpu.maxThreadsPerMultiProcessor;
  context.nMaxThreadsPerBlock = gpu.maxThreadsPerBlock;
  context.nSharedMemPerBlock = gpu.sharedMemPerBlock;
  context.nCudaDevAttrComputeCapabilityMajor = gpu.major;
  context.nCudaDevAttrComputeCapabilityMinor = gpu.minor;
  return context;
}

}  // namespace cudafft::bench
