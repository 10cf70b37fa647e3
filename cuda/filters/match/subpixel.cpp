#include "cuda/filters/match/subpixel.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <tuple>

namespace cudafft {
namespace {

constexpr size_t kMaxRuns = 512;

// A central difference needs the samples around it.
std::vector<bool> interior_of(const Pattern& pattern) {
  std::vector<bool> inside(pattern.codes.size());
  for (int y = 1; y < pattern.height - 1; ++y) {
    for (int x = 1; x < pattern.width - 1; ++x) {
      inside[y * pattern.width + x] =
          std::min({pattern.at(x, y), pattern.at(x - 1, y), pattern.at(x + 1, y), pattern.at(x, y - 1),
                    pattern.at(x, y + 1)}) != Pattern::kMasked;
    }
  }
  return inside;
}

// Smoothing leaves the probes' sums smooth enough for a polynomial through seven of them.
std::vector<Pair> smoothed_gradients(const Pattern& pattern, const std::vector<bool>& inside) {
  std::vector<Pair> field(inside.size());
  const int size = static_cast<int>(field.size());
  for (int i = 0; i < size; ++i) {
    if (!inside[i]) continue;
    field[i] = {static_cast<float>(pattern.codes[i + 1] - pattern.codes[i - 1]),
                static_cast<float>(pattern.codes[i + pattern.width] - pattern.codes[i - pattern.width])};
  }
  std::vector<Pair> next(field.size());
  for (const int step : {1, 1, pattern.width, pattern.width}) {
    for (int i = 0; i < size; ++i) {
      if (inside[i]) next[i] = (field[i - step] + field[i + step]) * 0.25F + field[i] * 0.5F;
    }
    field.swap(next);
  }
  return field;
}

// Keeps the strongest runs for x and for y in turn: a template may have far more edges one way than the
// other.
void keep_strongest(std::vector<ProbeRun>& runs) {
  if (runs.size() <= kMaxRuns) return;
  auto begin = runs.begin();
  for (const auto axis : {&Pair::x, &Pair::y}) {
    const auto rank = [&](const ProbeRun& run) {
      float energy = 0;
      for (const Pair& weight : run.weights) energy += weight.*axis * weight.*axis;
      return std::tuple(-energy, run.y, run.x);
    };
    std::ranges::nth_element(begin, begin + kMaxRuns / 2, runs.end(), {}, rank);
    begin += kMaxRuns / 2;
  }
  runs.erase(begin, runs.end());
  std::ranges::sort(runs, {}, [](const ProbeRun& run) { return std::pair(run.y, run.x); });
}

}  // namespace

std::vector<ProbeRun> make_probes(const Pattern& pattern) {
  const std::vector<bool> inside = interior_of(pattern);
  const std::vector<Pair> gradients = smoothed_gradients(pattern, inside);
  std::vector<ProbeRun> runs;
  const auto each_weight = [&](ProbeRun& run, auto visit) {
    for (int i = 0; i < ProbeRun::kLength && run.x + i < pattern.width; ++i) {
      const int at = run.y * pattern.width + run.x + i;
      if (inside[at]) visit(run.weights[i], at);
    }
  };
  for (int y = 1; y < pattern.height - 1; ++y) {
    for (int x = 1; x < pattern.width - 1; x += ProbeRun::kLength) {
      each_weight(runs.emplace_back(ProbeRun{{}, x, y}),
                  [&](Pair& weight, int at) { weight = gradients[at]; });
    }
  }
  keep_strongest(runs);

  // Takes out of both probes their part along `basis`; false if that is nothing.
  const auto project_out = [&](auto basis) {
    std::array<double, 3> sums{};
    for (ProbeRun& run : runs) {
      each_weight(run, [&](const Pair& weight, int at) {
        const double b = basis(at);
        sums = {sums[0] + b * b, sums[1] + b * weight.x, sums[2] + b * weight.y};
      });
    }
    if (sums[0] == 0) return false;
    const Pair part{static_cast<float>(sums[1] / sums[0]), static_cast<float>(sums[2] / sums[0])};
    for (ProbeRun& run : runs) {
      each_weight(run,
                  [&](Pair& weight, int at) { weight = weight + part * static_cast<float>(-basis(at)); });
    }
    return true;
  };
  double count = 0;
  double sum = 0;
  for (ProbeRun& run : runs) {
    each_weight(run, [&](const Pair&, int at) {
      count += 1;
      sum += pattern.codes[at];
    });
  }
  // Gain, offset and two shifts are four unknowns.
  if (count < 8 || !project_out([](int) { return 1.0; }) ||
      !project_out([&](int at) { return pattern.codes[at] - sum / count; })) {
    return {};
  }
  return runs;
}

}  // namespace cudafft
