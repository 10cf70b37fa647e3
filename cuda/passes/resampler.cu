#include "cuda/passes/line_kernels.hpp"
#include "cuda/passes/resample_lines.hpp"
#include "cuda/runtime/gpu_block.cuh"

namespace cudafft {

CUDAFFT_GPU_LINE_KERNELS(ResampleLines);

}  // namespace cudafft
