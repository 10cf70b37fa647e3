#include "tests/bench/peers/denoise.hpp"

#include "cuda/filters/denoise/wiener.hpp"

namespace cudafft::bench {
namespace {

struct Job {
  const char* name;
  WienerSettings settings;
  double target_ratio;
};

constexpr Job kFast{
    "fast, spatial", {.sigma = 10, .chroma_sigma = 10, .preset = Preset::fast, .temporal = false}, 5};
constexpr Job kBalanced{"balanced, spatial", {.sigma = 10, .chroma_sigma = 10, .temporal = false}, 2};
constexpr Job kDefaults{"defaults", {}, 1};
constexpr Job kFastMeasured{"fast, spatial, measured", {.preset = Preset::fast, .temporal = false}, 5};
constexpr Job kBest{"best", {.preset = Preset::best}, 0};

void time_jobs(Device& device, const std::string& format, Size size, std::initializer_list<Job> jobs,
               double peer_microseconds = 0) {
  const auto in = noise_frames(device, format, size);
  const test::TestFrame out = output_frame(device, format, size);
  for (const Job& job : jobs) {
    Wiener filter(device, out.layout());
    const double ours =
        microseconds(device, [&](int i) { filter.run(in[i].frame, out.frame, job.settings); });
    report(device, std::string("denoise, ") + job.name + ", " + format, out.layout(), out.layout(), ours,
           {"batched cuFFT", peer_microseconds, job.target_ratio});
  }
}

void table(Device& device) {
  for (const Size size : {k1080p, k4K}) {
    double peer = 0;
    if constexpr (CUDAFFT_WITH_PEERS != 0) {
      if (device.is_gpu()) peer = cufft_block_wiener_microseconds(device, size);
    }
    time_jobs(device, "GRAY8", size, {kFast, kFastMeasured, kBalanced, kDefaults, kBest}, peer);
    time_jobs(device, "NV12", size, {kFast, kBalanced, kDefaults}, 1.5 * peer);
  }
}

void sweep(Device& device) {
  for (const test::Format& format : test::formats())
    time_jobs(device, format.name, k1080p, {kFast, kDefaults});
  for (const Size size :
       {Size{320, 240}, {752, 480}, {1366, 768}, {1921, 1081}, {1080, 1920}, {2880, 1860}, {7680, 4320}}) {
    time_jobs(device, "GRAY8", size, {kFast, kBalanced, kDefaults});
  }
}

const Group kTable("denoise", table);
const Group kSweep("sweep-denoise", sweep);

}  // namespace
}  // namespace cudafft::bench
