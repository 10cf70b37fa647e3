#include <cufft.h>

#include "cuda/fft/library_fft.hpp"
#include "cuda/runtime/error.hpp"
#include "cuda/runtime/gpu_device.hpp"

namespace cudafft {
namespace {

void check_cufft(cufftResult status, const char* action) {
  if (status == CUFFT_ALLOC_FAILED)
    throw Error(Error::Kind::memory, "out of GPU memory: cuFFT could not ", action);
  if (status != CUFFT_SUCCESS)
    throw Error(Error::Kind::device, "cuFFT could not ", action, ": error ", status);
}

class CufftPlan final : public LibraryFft {
 public:
  CufftPlan(Device& device, int length, int batch) : device_(device) {
    check_cufft(cufftPlan1d(&plan_, length, CUFFT_C2C, batch), "make a plan");
  }
  CufftPlan(const CufftPlan&) = delete;
  ~CufftPlan() override {
    cudaStreamSynchronize(stream());
    cufftDestroy(plan_);
  }

  void transform(Complex* lines, Direction direction) override {
    auto* data = reinterpret_cast<cufftComplex*>(lines);
    check_cufft(cufftSetStream(plan_, stream()), "change streams");
    check_cufft(
        cufftExecC2C(plan_, data, data, direction == Direction::forward ? CUFFT_FORWARD : CUFFT_INVERSE),
        "transform");
  }

 private:
  cudaStream_t stream() const { return static_cast<cudaStream_t>(device_.stream()); }

  Device& device_;
  cufftHandle plan_ = 0;
};

}  // namespace

std::unique_ptr<LibraryFft> LibraryFft::on_gpu(Device& device, int length, int batch) {
  return std::make_unique<CufftPlan>(device, length, batch);
}

}  // namespace cudafft
