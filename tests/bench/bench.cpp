// bench [cpu] [GROUP...]: every group whose name starts with a GROUP, or all but the sweeps.
#include "tests/bench/bench.hpp"

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <map>

#if CUDAFFT_WITH_CUDA
#include "cuda/runtime/gpu_device.hpp"
#endif

namespace cudafft::bench {
namespace {

constexpr int kPoolAlignment = 512;

std::map<std::string, void (*)(Device&)>& groups() {
  static std::map<std::string, void (*)(Device&)> all;
  return all;
}

double bytes_of(const Layout& layout) {
  double bytes = 0;
  for (int i = 0; i < layout.count; ++i) {
    const ComponentLayout& component = layout.components[i];
    bytes += 1.0 * component.width * component.height * (component.is_wide() ? 2 : 1);
  }
  return bytes;
}

// Bytes read and written in a microsecond, by a copy too large for any cache.
double bandwidth(Device& device) {
  constexpr size_t kBytes = size_t{256} << 20;
  Buffer<char> from(device, kBytes);
  const Buffer<char> to(device, kBytes);
  from.zero();
  return 2 * kBytes / microseconds(device, [&](int) { device.copy(to.data(), from.data(), kBytes); });
}

std::unique_ptr<Device> open_gpu() {
  std::unique_ptr<Device> device = Device::gpu();
#if CUDAFFT_WITH_CUDA
  cudaDeviceProp properties{};
  check(cudaGetDeviceProperties(&properties, 0), "query the GPU");
  std::printf("%s\n", properties.name);
  cudaStream_t stream = nullptr;
  check(cudaStreamCreate(&stream), "create a stream");
  device->set_stream(stream);
#endif
  return device;
}

}  // namespace

Group::Group(const char* name, void (*run)(Device&)) { groups()[name] = run; }

double microseconds(Device& device, const std::function<void(int)>& frame) {
  const auto mean_of = [&](int frames) {
    device.synchronize();
    const auto start = std::chrono::steady_clock::now();
    for (int i = 0; i < frames; ++i) frame(i % kInputs);
    device.synchronize();
    return std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count() /
           frames;
  };
  mean_of(2);
  // Batches of about 4 ms make the one wait at the end of each negligible.
  const int frames = std::clamp(static_cast<int>(4000 / mean_of(2)), 1, 400);
  std::vector<double> batches(9);
  for (double& batch : batches) batch = mean_of(frames);
  std::sort(batches.begin(), batches.end());
  return batches[batches.size() / 2];
}

std::vector<test::TestFrame> noise_frames(Device& device, const std::string& format, Size size) {
  std::vector<test::TestFrame> frames;
  frames.reserve(kInputs);
  for (int i = 0; i < kInputs; ++i) {
    frames.emplace_back(device, format, size.width, size.height, kPoolAlignment).fill_with_random_bytes(i);
  }
  return frames;
}

test::TestFrame output_frame(Device& device, const std::string& format, Size size) {
  return {device, format, size.width, size.height, kPoolAlignment};
}

void report(Device& device, const std::string& job, const Layout& in, const Layout& out, double ours,
            const Peer& peer) {
  static const double kBandwidth = bandwidth(device);
  std::printf("%-46s %5dx%-5d %9.1f %7.1f", job.c_str(), in.width, in.height, ours,
              (bytes_of(in) + bytes_of(out)) / kBandwidth);
  if (peer.microseconds > 0) {
    const double ratio = peer.microseconds / ours;
    std::printf("  %-16s %8.1f %6.2fx", peer.name.c_str(), peer.microseconds, ratio);
    if (peer.target_ratio > 0)
      std::printf(" %4.1fx %s", peer.target_ratio, ratio >= peer.target_ratio ? "met" : "MISSED");
  }
  std::printf("\n");
  std::fflush(stdout);
}

}  // namespace cudafft::bench

int main(int argc, char** argv) try {
  using namespace cudafft;
  std::vector<std::string> wanted(argv + 1, argv + argc);
  const bool on_cpu = std::erase(wanted, "cpu") > 0;
  const std::unique_ptr<Device> device = on_cpu ? Device::host() : bench::open_gpu();
  if (on_cpu) std::printf("CPU, %d threads\n", device->processors);
  std::printf("%-46s %11s %9s %7s  %-16s %8s %7s %s\n", "microseconds a frame", "input", "ours", "floor",
              "peer", "its time", "ratio", "target");
  for (const auto& group : bench::groups()) {
    const auto is_named = [&](const std::string& prefix) { return group.first.starts_with(prefix); };
    if (wanted.empty() ? !is_named("sweep") : std::any_of(wanted.begin(), wanted.end(), is_named)) {
      group.second(*device);
    }
  }
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
