#include "cuda/fft/factors.hpp"

#include <algorithm>
#include <unordered_map>

#include "cuda/fft/radix.hpp"
#include "cuda/runtime/error.hpp"

namespace cudafft {
namespace {

constexpr int kLongestLine = 1 << 22;

std::vector<int> smooth_numbers(int limit) {
  std::vector<int> numbers = {1};
  for (const int prime : {2, 3, 5, 7}) {
    for (size_t i = 0; i < numbers.size(); ++i) {
      if (numbers[i] <= limit / prime) numbers.push_back(numbers[i] * prime);
    }
  }
  std::sort(numbers.begin(), numbers.end());
  return numbers;
}

using Radices = std::vector<int>;

// For each length, the fewest radices; among those, the most alike, which keeps the stages equally busy.
std::unordered_map<int, Radices> best_radices() {
  std::unordered_map<int, Radices> best = {{1, {}}};
  const auto rank = [](const Radices& radices) {
    return std::pair(radices.size(), -*std::min_element(radices.begin(), radices.end()));
  };
  for (const int length : smooth_numbers(kMaxFusedLength)) {
    for (const int radix : kRadices) {
      if (length % radix != 0) continue;
      Radices candidate = best.at(length / radix);
      candidate.push_back(radix);
      if (!best.contains(length) || rank(candidate) < rank(best[length])) best[length] = candidate;
    }
  }
  return best;
}

std::unordered_map<int, Factors> all_factors() {
  const std::unordered_map<int, Radices> best = best_radices();
  std::unordered_map<int, Factors> all;
  for (const int length : smooth_numbers(kMaxFusedLength)) {
    const int row_bits = length % kOuterRadix == 0 && length > kOuterRadix ? 4 : 0;
    Radices radices = best.at(length >> row_bits);
    if (radices.empty() || radices.size() > Factors::kMaxStages) continue;
    // Odd radices last: a single row then has odd strides where they are short.
    std::sort(radices.begin(), radices.end(),
              [](int a, int b) { return std::pair(a % 2, b) < std::pair(b % 2, a); });
    all[length] = Factors(row_bits, radices.data(), static_cast<int>(radices.size()));
  }
  return all;
}

}  // namespace

const Factors* factors_of(int length) {
  static const std::unordered_map<int, Factors> kAll = all_factors();
  const auto found = kAll.find(length);
  return found == kAll.end() ? nullptr : &found->second;
}

std::optional<Factors> times_radix(const Factors& factors, int radix) {
  if (factors.stage_count == Factors::kMaxStages || factors.length * radix > kMaxFusedLength)
    return std::nullopt;
  int radices[Factors::kMaxStages];
  for (int i = 0; i < factors.stage_count; ++i) radices[i] = factors.stages[i].radix;
  radices[factors.stage_count] = radix;
  return Factors(factors.row_bits, radices, factors.stage_count + 1);
}

double transform_cost(const Factors& factors) {
  // For each point, counted in the machine code: a stage by its radix, and twiddles.
  constexpr double kStage[] = {0, 0, 18, 15, 13, 15, 14, 17, 13, 15, 15, 0, 14, 0, 18, 17, 14};
  constexpr double kTwiddles = 7;
  double per_point = kStage[kOuterRadix];
  for (int i = 0; i < factors.stage_count; ++i) per_point += kStage[factors.stages[i].radix] + kTwiddles;
  return factors.length * per_point;
}

double transform_cost(int length) {
  constexpr double kLibraryPerPoint = 200;
  const Factors* factors = factors_of(length);
  return factors == nullptr ? length * kLibraryPerPoint : transform_cost(*factors);
}

const std::vector<int>& padded_lengths() {
  static const std::vector<int> kAll = [] {
    std::vector<int> lengths = smooth_numbers(kLongestLine / kOuterRadix);
    lengths.erase(lengths.begin());
    for (int& length : lengths) length *= kOuterRadix;
    return lengths;
  }();
  return kAll;
}

int padded_length(int least) {
  if (least > kLongestLine) throw Error(Error::Kind::settings, "a line of ", least, " samples is too long");
  const std::vector<int>& lengths = padded_lengths();
  const auto first = std::lower_bound(lengths.begin(), lengths.end(), least);
  const auto last = std::upper_bound(first, lengths.end(), *first + *first / 4);
  return *std::min_element(first, last, [](int a, int b) { return transform_cost(a) < transform_cost(b); });
}

}  // namespace cudafft
