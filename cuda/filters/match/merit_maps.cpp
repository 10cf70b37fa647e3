#include "cuda/filters/match/merit_maps.hpp"

#include <algorithm>
#include <numbers>
#include <numeric>

#include "cuda/passes/spectrum_passes.hpp"

namespace cudafft {
namespace {

// The template less its mean, both under `window`, with a norm of 1; all zeros if it is flat.
template <class Window>
std::vector<float> centred(const Pattern& pattern, Window window) {
  const auto each_sample = [&](auto visit) {
    for (int y = 0; y < pattern.height; ++y) {
      for (int x = 0; x < pattern.width; ++x) {
        if (pattern.at(x, y) != Pattern::kMasked) visit(y * pattern.width + x, window(x, y));
      }
    }
  };
  const double pedestal = std::round(pattern.mean());
  double weights = 0;
  double mean = 0;
  each_sample([&](int i, double weight) {
    weights += weight;
    mean += weight * (pattern.codes[i] - pedestal);
  });
  mean = pedestal + mean / weights;
  double energy = 0;
  each_sample([&](int i, double weight) { energy += std::pow(weight * (pattern.codes[i] - mean), 2); });
  const double scale = energy > 0 ? 1 / std::sqrt(energy) : 0;
  std::vector<float> kernel(pattern.codes.size());
  each_sample([&](int i, double weight) { kernel[i] = weight * (pattern.codes[i] - mean) * scale; });
  return kernel;
}

std::vector<double> taper(int size) {
  std::vector<double> weights(size);
  for (int i = 0; i < size; ++i) weights[i] = std::sqrt(std::sin(std::numbers::pi * (i + 0.5) / size));
  return weights;
}

// Generous bounds on the float32 noise of a score and of a merit. Too large a bound only lengthens the
// shortlist.
struct Tolerances {
  double score = 1e-4;
  double merit;

  Tolerances(const Pattern& pattern, MatchMethod method, double level, double area) {
    const auto count = static_cast<double>(pattern.sums.count);
    const double deviation = std::sqrt(pattern.spread() / count);
    // A mask's window sums come from transforms too.
    const double of_spread = pattern.has_mask() ? 0.05 * level * level * count : 0;
    const double of_sum = pattern.has_mask() ? 1e-3 * level * count : 0;
    const double of_covariance = 1e-4 * count * deviation * std::max(deviation, 16 * level);
    const double of_difference = 2 * of_covariance + of_spread;
    const double of_product = of_covariance + of_sum * pattern.mean();
    const double energy = std::max(static_cast<double>(pattern.sums.squares), 1.0);
    score += std::min(of_spread / std::max(pattern.spread(), 1.0), 0.01);
    const double by_method[] = {
        of_difference, of_difference / energy, of_product, (of_product + of_spread) / energy, of_covariance,
        score,         1e-3 / std::sqrt(area)};
    merit = by_method[static_cast<int>(method)];
  }
};

}  // namespace

MeritMaps::MeritMaps(Device& device, int width, int height, double level,
                     const std::vector<Pattern>& patterns, MatchMethod method)
    : engine_(device),
      method_(method),
      region_width_(width),
      region_height_(height),
      width_(padded_length(width)),
      order_(patterns.size()),
      spectra_(device),
      product_(device),
      spread_(device),
      mean_(device) {
  const auto [shortest, tallest] = std::ranges::minmax_element(patterns, {}, &Pattern::height);
  half_ = divide_up(height - shortest->height + 1, method == MatchMethod::phase ? 1 : 2);
  rows_ = std::min(half_ + tallest->height - 1, height);
  height_ = padded_length(rows_);
  double means = 0;
  for (const Pattern& pattern : patterns) means += pattern.mean();
  level_ = static_cast<float>(std::round(means / static_cast<double>(patterns.size())));

  const size_t area = Lines::scratch_size(width, height);
  spectra_.reserve(static_cast<size_t>(width_) * rows_);
  if (patterns.size() > 1 || patterns[0].has_mask()) product_.reserve(spectra_.size());
  if (patterns.size() > 1) spread_.reserve(area);
  if (depends_on_brightness(method)) mean_.reserve(area);
  engine_.prepare({rows_, width_});
  engine_.prepare(column_shape());
  targets_.reserve(patterns.size());
  for (const Pattern& pattern : patterns) add_target(pattern, level);
  std::iota(order_.begin(), order_.end(), 0);
  std::ranges::stable_sort(order_, {},
                           [&](size_t i) { return std::pair(patterns[i].width, patterns[i].height); });
}

void MeritMaps::add_target(const Pattern& pattern, double level) {
  Target& target = targets_.emplace_back(engine_.device());
  target.width = pattern.width;
  target.height = pattern.height;
  const Tolerances tolerances(pattern, method_, level, 1.0 * width_ * height_);
  target.score_tolerance = static_cast<float>(tolerances.score);
  const auto count = static_cast<double>(pattern.sums.count);
  // Just under the exact limit; with a mask, above the noise of the spread unless the template is as faint.
  const double flat_spread = std::max(
      0.2499 * count, pattern.has_mask() ? std::min(level * level * count, pattern.spread() / 4) : 0);
  target.estimator = {method_,
                      static_cast<float>(count),
                      static_cast<float>(pattern.mean()),
                      static_cast<float>(std::sqrt(pattern.spread())),
                      static_cast<float>(pattern.sums.squares),
                      static_cast<float>(flat_spread),
                      static_cast<float>(pattern.has_mask() ? flat_spread : 0)};

  PeakMap& map = target.map;
  map.columns = region_width_ - pattern.width + 1;
  map.rows = region_height_ - pattern.height + 1;
  map.pitch = Lines::scratch_pitch(map.columns);
  map.tolerance = static_cast<float>(tolerances.merit);
  target.values.reserve(pattern.has_mask() ? Lines::scratch_size(region_width_, region_height_)
                                           : Lines::scratch_size(map.columns, map.rows));
  target.row_keys.reserve(2 * map.rows);
  target.peak_bits.reserve(map.words() * map.rows);
  map.values = target.values.data();
  map.row_best = target.row_keys.data();
  map.row_best_peak = map.row_best + map.rows;
  map.peak_bits = target.peak_bits.data();
  engine_.prepare(last_shape(target));
  transform_template(pattern, target);
}

void MeritMaps::transform_template(const Pattern& pattern, Target& target) {
  const auto transform = [&](const std::vector<float>& kernel, Buffer<Complex>& spectrum) {
    spectrum.reserve(static_cast<size_t>(width_) * height_);
    transform_kernel(engine_, kernel, pattern.width, factor_rows(spectrum));
  };
  transform(centred(pattern, [](int, int) { return 1.0; }), target.spectrum);
  if (pattern.has_mask()) {
    std::vector<float> mask(pattern.codes.size());
    std::ranges::transform(pattern.codes, mask.begin(), [](int code) { return code != Pattern::kMasked; });
    transform(mask, target.mask);
  }
  if (method_ == MatchMethod::phase) {
    // Whitened, the template's cut edges would outweigh what it shows.
    const std::vector<double> across = taper(pattern.width);
    const std::vector<double> down = taper(pattern.height);
    transform(centred(pattern, [&](int x, int y) { return across[x] * down[y]; }), target.tapered);
  }
}

void MeritMaps::run(const Component& luma, double threshold) {
  transform_rows(Lines::rows(luma), level_, spectra_.data());
  const Target* summed = nullptr;
  for (const size_t index : order_) {
    const Target& target = targets_[index];
    if (target.mask.size() > 0) {
      sum_masked_windows(luma, target);
      summed = nullptr;
    } else if (summed == nullptr || summed->width != target.width || summed->height != target.height) {
      sum_windows(engine_.device(), luma, target.width, target.height, windows(target));
      summed = &target;
    }
    Complex* product = index == order_.back() ? spectra_.data() : product_.data();
    if (method_ == MatchMethod::phase) {
      multiply_whitened(product, target);
    } else {
      multiply(spectra_.data(), target.spectrum, product, target);
    }
    finish(product, target, MeritRows::Output::merit, threshold);
  }
}

float MeritMaps::least_eligible(size_t index, double threshold) const {
  if (method_ != MatchMethod::ccoeff_normed) return -INFINITY;
  return static_cast<float>(threshold) - 2 * targets_[index].score_tolerance;
}

void MeritMaps::sum_masked_windows(const Component& luma, const Target& target) {
  float* squares = target.values.data();
  launch(engine_.device(), {luma.height},
         SquaresKernel{luma, level_, squares, Lines::scratch_pitch(luma.width)});
  transform_rows(Lines::rows(squares, luma.width, luma.height), 0, product_.data());
  multiply(product_.data(), target.mask, product_.data(), target);
  finish(product_.data(), target, MeritRows::Output::masked_squares, 0);
  multiply(spectra_.data(), target.mask, product_.data(), target);
  finish(product_.data(), target, MeritRows::Output::masked_moments, 0);
}

void MeritMaps::transform_rows(const Lines& picture, float level, Complex* to) {
  LinePass<RowsForward> pass(engine_);
  pass.add({rows_, width_},
           {{picture}, {to, rows_, width_}, 0, 0, method_ == MatchMethod::phase ? 0 : half_, level});
  pass.launch();
}

void MeritMaps::multiply(Complex* from, const Buffer<Complex>& factor, Complex* to, const Target& target) {
  LinePass<ColumnsProduct> pass(engine_);
  pass.add(column_shape(), {{{from, rows_, width_}}, factor_rows(factor), result_rows(to, target)});
  pass.launch();
}

void MeritMaps::multiply_whitened(Complex* to, const Target& target) {
  const float area = 1.F * width_ * height_;
  LinePass<ColumnsWhitened> pass(engine_);
  pass.add(column_shape(),
           {{{{spectra_.data(), rows_, width_}}, factor_rows(target.spectrum), result_rows(to, target)},
            factor_rows(target.tapered),
            0.01F / std::sqrt(area),
            phase_gain() / area});
  pass.launch();
}

void MeritMaps::finish(Complex* from, const Target& target, MeritRows::Output output, double threshold) {
  const LineShape shape = last_shape(target);
  LinePass<MeritRows> pass(engine_);
  pass.add(shape, {{result_rows(from, target)},
                   output,
                   windows(target),
                   target.map,
                   target.estimator,
                   static_cast<float>(threshold) - target.score_tolerance,
                   level_,
                   1 / phase_gain(),
                   shape.shared_bytes_per_line / static_cast<int>(2 * sizeof(Key))});
  pass.launch();
}

WindowMaps MeritMaps::windows(const Target& target) const {
  return {spread_.size() > 0 ? spread_.data() : target.values.data(), mean_.data(), target.map.pitch};
}

ComplexRows MeritMaps::result_rows(Complex* data, const Target& target) const {
  return {data, std::min(half_, target.map.rows), width_};
}

LineShape MeritMaps::last_shape(const Target& target) const {
  const int items = engine_.device().is_gpu() ? std::min(width_ / kOuterRadix, 256) : 1;
  return {.lines = std::min(half_, target.map.rows),
          .length = width_,
          .shared_bytes_per_line = 2 * items * static_cast<int>(sizeof(Key))};
}

// Makes the two correlations alike in size, so that neither drowns in the other's rounding.
float MeritMaps::phase_gain() const { return 8 * std::sqrt(1.F * width_ * height_); }

}  // namespace cudafft
