// Times our filters beside their peers, and prints one table.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "tests/support/test_frame.hpp"

namespace cudafft::bench {

// Work cycles through this many inputs, so that no cache holds them all.
inline constexpr int kInputs = 8;

struct Size {
  int width;
  int height;
};

inline constexpr Size k1080p{1920, 1080};
inline constexpr Size k4K{3840, 2160};

// Microseconds a frame: the median, over nine batches, of a batch's mean. `frame` queues the work for one
// input on the device's stream.
double microseconds(Device& device, const std::function<void(int input)>& frame);

// kInputs frames of noise, with rows aligned as a CUDA pool aligns them.
std::vector<test::TestFrame> noise_frames(Device& device, const std::string& format, Size size);
test::TestFrame output_frame(Device& device, const std::string& format, Size size);

struct Peer {
  std::string name;
  double microseconds = 0;  // 0: not measured
  double target_ratio = 0;  // 0: none
};

// One row of the table. The floor is the time to read `in` and write `out` once.
void report(Device& device, const std::string& job, const Layout& in, const Layout& out, double ours,
            const Peer& peer = {});

// A group of rows that the command line can pick by name. Define one as a global.
struct Group {
  Group(const char* name, void (*run)(Device& device));
};

}  // namespace cudafft::bench
