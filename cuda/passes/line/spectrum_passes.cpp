#include "cuda/passes/line/spectrum_passes.hpp"

#include <algorithm>

namespace cudafft {

template class LinePass<RowsForward>;
template class LinePass<ColumnsForward>;
template class LinePass<ColumnsProduct>;

void transform_kernel(LineEngine& engine, const std::vector<float>& kernel, int width,
                      const ComplexRows& factor) {
  // With a column and a row of zeros after it, clamping pads the kernel with zeros.
  const int height = static_cast<int>(kernel.size()) / width;
  const int pitch = Lines::scratch_pitch(width + 1);
  std::vector<float> bordered(Lines::scratch_size(width + 1, height + 1));
  for (int y = 0; y < height; ++y) std::copy_n(&kernel[y * width], width, &bordered[y * pitch]);
  Buffer<float> samples(engine.device());
  samples.upload(bordered);

  const Buffer<Complex> scratch(engine.device(), static_cast<size_t>(height) * factor.pitch);
  const ComplexRows spectra{scratch.data(), height, factor.pitch};
  LinePass<RowsForward> rows(engine);
  rows.add({height, factor.pitch},
           {{Lines::rows(samples.data(), width + 1, height + 1), Edge::clamp}, spectra, 0, 0, height, 0});
  rows.launch();
  LinePass<ColumnsForward> columns(engine);
  columns.add({.lines = factor.pitch, .length = factor.rows, .side_by_side = true},
              {{spectra}, factor, 1.F / factor.pitch / factor.rows});
  columns.launch();
}

}  // namespace cudafft
