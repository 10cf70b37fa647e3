#include "cuda/passes/line/line_kernels.hpp"
#include "cuda/passes/line/resample_lines.hpp"
#include "cuda/runtime/gpu_block.cuh"

namespace cudafft {

CUDAFFT_GPU_LINE_KERNELS(ResampleLines);

}  // namespace cudafft
