#include "cuda/filters/rotate/chroma_shift.hpp"
#include "cuda/runtime/gpu_block.cuh"

namespace cudafft {

CUDAFFT_GPU_KERNEL(ChromaShiftKernel);

}  // namespace cudafft
