// The template matching rows of the benchmark.
#include "cuda/filters/match/match.hpp"

#include <cmath>

#include "tests/bench/bench.hpp"
#include "tests/bench/peers/match.hpp"

namespace cudafft::bench {
namespace {

struct Job {
  std::string name;
  Size size = k1080p;
  std::vector<Size> templates = {{64, 64}};
  std::string format = "GRAY8";
  MatchMethod method = MatchMethod::ccoeff_normed;
  MatchSettings settings = {};
  bool masked = false;
  int copies = 1;      // of the template, in a grid
  Size region = {};    // none: the frame
  bool waits = false;  // for each frame's matches, as the element does
};

// A part of a frame, a little changed, so that it is found and refined but is no exact copy.
TemplatePicture template_from(Device& device, const Frame& frame, Size size, bool masked) {
  TemplatePicture picture = cut_template(device, frame, {7, 5, size.width, size.height});
  for (int i = 0; TemplatePicture::Pixel& pixel : picture.pixels) {
    const int row = i / size.width;
    if (i % 7 == 0) pixel.green *= 0.9F;
    if (masked && std::hypot(2.0 * (i % size.width) / size.width - 1, 2.0 * row / size.height - 1) > 1) {
      pixel.alpha = 0;
    }
    ++i;
  }
  return picture;
}

// Every frame holds the templates, and the benchmark fails if one is not found.
double time_job(Device& device, const Job& job, Peer peer = {}) {
  std::vector<test::TestFrame> frames = noise_frames(device, job.format, job.size);
  std::vector<TemplatePicture> templates;
  const Frame& source = frames[0].frame;
  for (const Size size : job.templates) {
    templates.push_back(template_from(device, source, size, job.masked));
    for (int i = 1; i < kInputs * job.copies; ++i) {
      const int copy = i / kInputs;
      device.copy_rows(frames[i % kInputs].frame.component(0).address(copy % 6 * 200, copy / 6 * 150),
                       source.pitch[0], source.data[0], source.pitch[0],
                       (size.width + 8) * source.layout.components[0].step, size.height + 5);
    }
  }
  const Size region = job.region.width > 0 ? job.region : job.size;
  Matcher matcher(device, source.layout, region.width, region.height, templates, job.method);
  const double ours = microseconds(device, [&](int input) {
    matcher.run(frames[input].frame, job.settings, {0, 0, region.width, region.height});
    if (job.waits) matcher.result();
  });
  if (matcher.result().matches.size() < templates.size() * job.copies)
    throw std::runtime_error(job.name + " found too little");
  if constexpr (CUDAFFT_WITH_PEERS != 0) {
    if (device.is_gpu() && !peer.name.empty()) peer.microseconds = cufft_correlation(device, frames);
  }
  report(device, "match, " + job.name, source.layout, {}, ours, peer);
  return ours;
}

std::string name_of(Size size) { return std::to_string(size.width) + "x" + std::to_string(size.height); }

void targets(Device& device) {
  for (const Size size : {k1080p, k4K}) {
    double one = 0;
    for (const int side : {16, 32, 64, 128}) {
      one = time_job(device, {name_of({side, side}), size, {{side, side}}}, {"cuFFT, plain", 0, 2});
    }
    // Each further template may add 60%.
    time_job(device, {"3 of 128x128", size, {{128, 128}, {128, 128}, {128, 128}}}, {"", 2.2 * one, 1});
    time_job(device, {"3 sizes to 128x128", size, {{128, 128}, {100, 120}, {120, 100}}}, {"", 2.2 * one, 1});
  }
  time_job(device, {.name = "64x64, NV12", .format = "NV12"}, {"cuFFT, plain", 0, 2});
  time_job(device, {.name = "64x64, waiting for each result", .waits = true});
}

void time_plan(Device& device, Size size) {
  const std::vector<test::TestFrame> frames = noise_frames(device, "GRAY8", k1080p);
  const std::vector templates{template_from(device, frames[0].frame, size, false)};
  const auto plan = [&](int) {
    const Matcher matcher(device, frames[0].layout(), k1080p.width, k1080p.height, templates,
                          MatchMethod::ccoeff_normed);
  };
  report(device, "match, planning " + name_of(size), frames[0].layout(), {}, microseconds(device, plan));
}

void sweep(Device& device) {
  for (const Size size :
       {Size{320, 240}, {752, 480}, {1366, 768}, {1921, 1081}, {2880, 1860}, {1080, 1920}, {7680, 4320}}) {
    time_job(device, {"64x64", size});
  }
  for (const Size size : {Size{9, 9}, {500, 300}, {1400, 900}})
    time_job(device, {name_of(size), k1080p, {size}});
  for (const char* format : {"GRAY16_LE", "P010_10LE", "YUY2", "RGB", "RGBA"}) {
    time_job(device, {.name = format, .format = format});
  }
  const char* methods[] = {"sqdiff", "sqdiff-normed", "ccorr", "ccorr-normed",
                           "ccoeff", "ccoeff-normed", "phase"};
  for (int i = 0; i < std::ssize(methods); ++i) {
    time_job(device, {.name = methods[i], .method = static_cast<MatchMethod>(i)});
  }
  time_job(device, {.name = "masked", .masked = true});
  time_job(device, {.name = "8 templates", .templates = std::vector<Size>(8, {64, 64})});
  time_job(device, {.name = "a region of 256x256", .region = {256, 256}});
  time_job(device, {.name = "whole pixels", .settings = {.subpixel = false}});
  time_job(device, {.name = "1 match of up to 100", .settings = {0.7, 100}});
  time_job(device, {.name = "36 matches of 36 peaks", .settings = {0.7, 36}, .copies = 36});
  time_job(device, {.name = "36 matches, no threshold", .settings = {-1, 36}});
  time_job(device, {.name = "1024 matches, no threshold", .settings = {-1, kMaxMatches}});
  time_plan(device, {64, 64});
  time_plan(device, {500, 300});
}

const Group kTargets("match", targets);
const Group kSweep("sweep-match", sweep);

}  // namespace
}  // namespace cudafft::bench
