#include "cuda/fft/factors.hpp"

#include <algorithm>
#include <cmath>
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
    Factors factors;
    factors.length = length;
    factors.row_bits = length % kOuterRadix == 0 && length > kOuterRadix ? 4 : 0;
    factors.columns = length >> factors.row_bits;
    factors.by_columns = Divisor(factors.columns);
    factors.pitch = factors.columns | 1;
    Radices radices = best.at(factors.columns);
    if (radices.empty() || radices.size() > Factors::kMaxStages) continue;
    // Odd radices last: a single row then has odd strides where they are short.
    std::sort(radices.begin(), radices.end(),
              [](int a, int b) { return std::pair(a % 2, b) < std::pair(b % 2, a); });
    int span = factors.columns;
    for (const int radix : radices) {
      span /= radix;
      factors.stages[factors.stage_count++] = {static_cast<int16_t>(radix),
                                               static_cast<int16_t>(factors.columns / radix), span,
                                               Divisor(span), 1.F / (radix * span)};
    }
    all[length] = factors;
  }
  return all;
}

}  // namespace

const Factors* factors_of(int length) {
  static const std::unordered_map<int, Factors> kAll = all_factors();
  const auto found = kAll.find(length);
  return found == kAll.end() ? nullptr : &found->second;
}

double transform_cost(int length) {
  constexpr double kPerStage = 10;
  constexpr double kPerHalving = 2.7;
  constexpr int kStagesOfLibrary = 12;
  const Factors* factors = factors_of(length);
  const int stages =
      factors == nullptr ? kStagesOfLibrary : factors->stage_count + (factors->row_bits > 0 ? 1 : 2);
  return length * (kPerStage * stages + kPerHalving * std::log2(length));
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
