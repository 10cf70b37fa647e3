// The general engine: batched complex transforms of any length, by cuFFT or, on the host, KissFFT.
#pragma once

#include <memory>

#include "cuda/fft/butterfly.hpp"
#include "cuda/runtime/device.hpp"

namespace cudafft {

// `batch` lines of `length` values, one after another, transformed in place and unnormalised.
class LibraryFft {
 public:
  static std::unique_ptr<LibraryFft> on_host(int length, int batch);
  static std::unique_ptr<LibraryFft> on_gpu(Device& device, int length, int batch);

  virtual ~LibraryFft() = default;
  virtual void transform(Complex* lines, Direction direction) = 0;
};

}  // namespace cudafft
