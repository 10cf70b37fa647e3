#include "tests/elements/subjects.hpp"

#include <algorithm>
#include <cstdlib>

namespace cudafft::test {

std::unique_ptr<Harness> Subject::harness(const std::string& backend, bool to_cuda_memory) const {
  return std::make_unique<Harness>(element, backend, to_cuda_memory ? in_cuda_memory(caps()) : caps());
}

std::vector<Subject> subjects(int width, int height) {
  using std::to_string;
  const std::string focal = to_string(std::max(width, height));
  const std::string lens = "camera-matrix=<" + focal + "," + focal + "," + to_string(width / 2) + "," +
                           to_string(height / 2) + "> coefficients=<-0.2,0.05,0,0>";
  const std::string region =
      "template-region=<0,0," + to_string(std::min(width, 8)) + "," + to_string(std::min(height, 8)) + ">";
  return {{"cudaundistort " + lens, ""},
          {"cudafftdenoise", ""},
          {"cudafftrotate degrees=10", ""},
          {"cudatemplatematch " + (std::min(width, height) >= 2 ? region : ""), ""},
          {"cudafftscale",
           ",width=" + to_string(width * 3 / 2 + 1) + ",height=" + to_string(height * 2 / 3 + 1)}};
}

std::string chain_of_subjects(int width, int height) {
  const std::vector<Subject> all = subjects(width, height);
  std::string chain;
  for (const Subject& subject : all) chain += subject.element + " ! ";
  return chain + all.back().caps();
}

std::string moving_source(int width, int height, int frames) {
  return "videotestsrc name=source pattern=zone-plate kx2=40 ky2=30 kt=9 num-buffers=" +
         std::to_string(frames) + " ! " + video_caps("I420", width, height);
}

bool same_frames(const Outcome& a, const Outcome& b) {
  return !a.frames.empty() &&
         std::ranges::equal(a.frames, b.frames, [](const Video& one, const Video& other) {
           return one.max_difference(other) == 0;
         });
}

int how_many(int brief, int thorough) {
  return std::getenv("CUDAFFT_LONG_TESTS") == nullptr ? brief : thorough;
}

}  // namespace cudafft::test
