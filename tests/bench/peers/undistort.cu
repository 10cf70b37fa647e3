#include "tests/bench/peers/npp.cuh"
#include "tests/bench/peers/undistort.hpp"

namespace cudafft::bench {

double npp_remap(Device& device, const std::vector<test::TestFrame>& in, const test::TestFrame& out,
                 const float* map_x, const float* map_y, Interpolation interpolation) {
  const NppStreamContext context = npp_context(device);
  const NppiSize size{out.layout().width, out.layout().height};
  const int map_pitch = size.width * sizeof(float);
  const int mode = interpolation == Interpolation::nearest  ? NPPI_INTER_NN
                   : interpolation == Interpolation::linear ? NPPI_INTER_LINEAR
                   : interpolation == Interpolation::cubic  ? NPPI_INTER_CUBIC
                                                            : NPPI_INTER_LANCZOS;
  const auto remap = out.layout().count == 1 ? nppiRemap_8u_C1R_Ctx : nppiRemap_8u_C4R_Ctx;
  return microseconds(device, [&](int i) {
    const Frame& from = in[i].frame;
    require(remap(from.data[0], size, from.pitch[0], {0, 0, size.width, size.height}, map_x, map_pitch, map_y,
                  map_pitch, out.frame.data[0], out.frame.pitch[0], size, mode, context));
  });
}

}  // namespace cudafft::bench
