#include "cuda/lens/position_map.hpp"
#include "cuda/lens/view.hpp"
#include "cuda/passes/warp/warp_fit.hpp"
#include "cuda/passes/warp/warp_kernel.hpp"
#include "cuda/runtime/gpu_block.cuh"

namespace cudafft {

CUDAFFT_GPU_KERNEL(WarpFit<LensView>);
CUDAFFT_GPU_KERNEL(WarpFit<MapView>);
CUDAFFT_GPU_KERNEL(WarpKernel<1, false>);
CUDAFFT_GPU_KERNEL(WarpKernel<2, false>);
CUDAFFT_GPU_KERNEL(WarpKernel<4, false>);
CUDAFFT_GPU_KERNEL(WarpKernel<6, false>);
CUDAFFT_GPU_KERNEL(WarpKernel<1, true>);
CUDAFFT_GPU_KERNEL(WarpKernel<2, true>);
CUDAFFT_GPU_KERNEL(WarpKernel<4, true>);
CUDAFFT_GPU_KERNEL(WarpKernel<6, true>);

}  // namespace cudafft
