#include "cuda/filters/denoise/motion_search.hpp"
#include "cuda/filters/denoise/noise_level.hpp"
#include "cuda/filters/denoise/opponent.hpp"
#include "cuda/filters/denoise/prediction.hpp"
#include "cuda/runtime/batch.hpp"
#include "cuda/runtime/gpu_block.cuh"

namespace cudafft {

CUDAFFT_GPU_KERNEL(Batch<TilePass<ShrinkRule>>);
CUDAFFT_GPU_KERNEL(Batch<TilePass<WienerRule>>);
CUDAFFT_GPU_KERNEL(Batch<TilePass<KalmanRule>>);
CUDAFFT_GPU_KERNEL(Batch<NoiseSurveyKernel>);
CUDAFFT_GPU_KERNEL(Batch<NoiseLevelKernel>);
CUDAFFT_GPU_KERNEL(Batch<PredictionKernel>);
CUDAFFT_GPU_KERNEL(PyramidKernel);
CUDAFFT_GPU_KERNEL(MotionKernel);
CUDAFFT_GPU_KERNEL(OpponentKernel);

}  // namespace cudafft
