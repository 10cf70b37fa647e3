#include "cuda/passes/resample_plan.hpp"

#include <algorithm>
#include <cmath>

namespace cudafft {
namespace {

// The spline's cost for one output, in the units of transform_cost.
constexpr double kSplineCost = 80;

Fixed to_fixed(double position) { return std::llround(std::ldexp(position, 32)); }

bool is_whole(double value) { return std::abs(value - std::round(value)) < 1e-6; }

double cutoff_of(int length, const Taper& taper) {
  const double bin = taper.band * length / 2;
  return is_whole(2 * bin) ? std::round(2 * bin) / 2 : bin;
}

int bins_of(int length, const Taper& taper) {
  const double cutoff = cutoff_of(length, taper);
  return taper.rolloff > 0 ? static_cast<int>(std::ceil(cutoff * (1 + taper.rolloff)))
                           : static_cast<int>(cutoff) + 1;
}

struct Lengths {
  int in;
  int out;
  bool fine;  // whether `out` is a fine line for the spline
  double cost;
};

Lengths through_spline(int length, const Taper& taper, int outputs) {
  const double least = 4 * cutoff_of(length, taper) * std::max(1.0, 0.75 + taper.rolloff);
  const int fine = padded_length(std::max(static_cast<int>(std::ceil(least)), kOuterRadix * kSplineTaps));
  return {length, fine, true, transform_cost(length) + transform_cost(fine) + kSplineCost * outputs};
}

// Takes `length` instead, if an inverse transform can follow it that gives the outputs, and for less.
void try_direct(Lengths& best, int length, double step, const Taper& taper, int outputs) {
  if (!is_whole(length / step)) return;
  const int out = static_cast<int>(std::lround(length / step));
  if (out < std::max({outputs, bins_of(length, taper), 2})) return;
  const double cost = transform_cost(length) + transform_cost(out);
  if (cost < best.cost) best = {length, out, false, cost};
}

Lengths padded(int least, double step, const Taper& taper, int outputs) {
  Lengths best = through_spline(padded_length(least), taper, outputs);
  const std::vector<int>& lengths = padded_lengths();
  for (auto length = std::lower_bound(lengths.begin(), lengths.end(), least);
       length != lengths.end() && *length <= 2 * least; ++length) {
    try_direct(best, *length, step, taper, outputs);
  }
  return best;
}

int span_of(const Lines& to, const LineMap& map, int margin) {
  return static_cast<int>(std::ceil(map.step * (to.samples - 1))) + 2 * margin + 2;
}

ResampleStep step_of(const Lines& from, const Lines& to, const LineMap& map, const Taper& taper, Edge edge,
                     const Lengths& lengths, int margin) {
  ResampleLines op;
  op.source = {from, edge};
  op.sink = {to};
  op.origin = to_fixed(map.offset);
  op.slope = to_fixed(map.slope);
  op.margin = margin;
  const double cutoff = cutoff_of(lengths.in, taper);
  op.cutoff = static_cast<float>(cutoff);
  op.inverse_taper = taper.rolloff > 0 ? static_cast<float>(1 / (cutoff * taper.rolloff)) : 0;
  op.flat_bins = static_cast<int>(std::ceil(cutoff * (1 - taper.rolloff)));
  op.bins = bins_of(lengths.in, taper);
  op.inverse_length = 1.F / lengths.in;
  if (lengths.fine) {
    op.fine_step = to_fixed(map.step * lengths.out / lengths.in);
    op.inverse_fine_length = 1.F / lengths.out;
    op.lead = static_cast<float>(kSplineLead) * lengths.in / lengths.out;
  }
  const bool in_place = !lengths.fine && lengths.in == lengths.out && taper.band == 1 && taper.rolloff == 0;
  return {{to.pairs(), lengths.in, in_place ? 0 : lengths.out, from.side_by_side() || to.side_by_side()}, op};
}

}  // namespace

ResampleStep plan_resize(const Lines& from, const Lines& to, const LineMap& map, const Taper& wanted,
                         Edge edge) {
  // A taper narrower than this lies between any two bins, and would only cost precision.
  const Taper taper{wanted.band, wanted.rolloff < 1e-6 ? 0 : wanted.rolloff};
  const int period = edge == Edge::wrap && from.samples > 1 ? from.samples : 2 * from.samples;
  Lengths whole = through_spline(period, taper, to.samples);
  try_direct(whole, period, map.step, taper, to.samples);

  // A taper's impulse response dies away, so a margin stands for the rest of the endless line: what lies
  // 5.5 / rolloff samples of the smaller picture away is worth a few hundredths of a level. The margin has
  // few values, so that a moving rolloff seldom changes the lengths.
  if (taper.rolloff >= 1. / 16) {
    const double rolloff = std::min(0.25, std::exp2(std::floor(std::log2(taper.rolloff))));
    const int margin = static_cast<int>(std::ceil(5.5 / rolloff / taper.band));
    if (margin < 2 * period) {
      const Lengths part = padded(span_of(to, map, margin), map.step, taper, to.samples);
      if (part.cost < whole.cost) return step_of(from, to, map, taper, edge, part, margin);
    }
  }
  return step_of(from, to, map, taper, edge, whole, 0);
}

ResampleStep plan_shear(const Lines& from, const Lines& to, const LineMap& map, const Taper& taper,
                        Edge edge) {
  const int margin = kShearMargin + static_cast<int>(std::abs(map.slope) / 2);
  const int least = std::max(span_of(to, map, margin), kOuterRadix * kFadeSamples);
  ResampleStep step = step_of(from, to, map, taper, edge, padded(least, map.step, taper, to.samples), margin);
  step.op.fades = true;
  return step;
}

}  // namespace cudafft
