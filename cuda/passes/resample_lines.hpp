// The line Op that scales and shears: it reads each band-limited line at evenly spaced positions.
//
// Whole samples of a line's offset are taken up by where it is loaded from, and the rest by a phase ramp. The
// spacing comes from padding or cutting the spectrum. Where no two lengths have its ratio, the spectrum is
// padded to twice what it needs, and a spline reads that fine line.
#pragma once

#include "cuda/fft/line_lanes.hpp"
#include "cuda/image/composite.hpp"
#include "cuda/passes/spline.hpp"

namespace cudafft {

// Positions with 32 fractional bits: a float is too coarse at the far end of a long line.
using Fixed = int64_t;
inline constexpr float kFixedUnit = 1.F / 4294967296.F;

inline constexpr int kFadeSamples = 12;

struct ResampleLines {
  LineSource source;
  int first_line = 0;  // of the source, for output line 0
  Fixed origin = 0;    // the position of output sample 0 on line 0
  Fixed slope = 0;     // and how it moves from line to line
  int margin = 0;      // samples loaded before that position
  // The loaded line's ends fade to 0, or the step between them would ring. It is then 16 fades long at least.
  bool fades = false;

  float cutoff = 0;         // the bin in the middle of the taper
  float inverse_taper = 0;  // a quarter over the bins from there to its end
  int flat_bins = 0;        // those whose gain is plain
  int bins = 0;             // those up to the taper's end
  float inverse_length = 0;

  Fixed fine_step = 0;  // between outputs on the fine line; 0 where the inverse transform gives them
  float inverse_fine_length = 0;
  float lead = 0;  // how far the fine line starts before output 0, in input samples

  Backdrop backdrop;
  AlphaPlane alpha;
  LineSink sink;

  template <int R>
  CUDAFFT_HD void load(int pair, int first, int stride, Complex (&v)[R]) const {
    source.load(first_line + 2 * pair, first_line + 2 * pair + 1, start_of(pair) + first, stride, v);
    if (!fades) return;
    v[0] = v[0] * fade(first);
    v[R - 1] = v[R - 1] * fade(stride - 1 - first);
  }

  template <class Block, class Held>
  CUDAFFT_HD void mix(Block block, const Held& in, const Held& out) const {
    using Value = typename Held::Value;
    const int n = in.length();
    const int m = out.length();
    // Below this bin nothing folds back from beyond the output's Nyquist frequency.
    const int unfolded = lesser(bins, m - bins + 1);
    in.each_walk(block, [&](int group, int first, int step) {
      Value angles{};
      for (int lane = 0; lane < Held::kLanes; ++lane) {
        const Complex own = angles_per_bin(in.line(group) + lane);
        set_lane(angles.re, lane, own.re);
        set_lane(angles.im, lane, own.im);
      }
      const auto both_ends = [&](const Held& lines, int k) {
        return Pair<typename Held::Walk>{lines.walk(group, k, step),
                                         lines.walk(group, lines.length() - k, -step)};
      };
      const auto term = [&](const auto& at, int f, float gain) {
        return shifted<Value>({*at.plus, *at.minus}, angles, f, gain);
      };
      int k = first;
      auto from = both_ends(in, k);
      if (in.data == out.data) {
        for (; 2 * k < n; k += step, from.advance()) from.write(term(from, k, inverse_length));
      }
      auto to = both_ends(out, k);
      for (; k < unfolded; k += step, from.advance(), to.advance()) to.write(term(from, k, gain(k)));
      for (; 2 * k <= m; k += step, from.advance(), to.advance()) {
        Pair<Value> sum{};
        if (k < bins) {
          const Pair<Value> own = term(from, k, gain(k));
          const Pair<Value> alias = term(both_ends(in, m - k), m - k, gain(m - k));
          sum = {own.plus + alias.minus, own.minus + alias.plus};
        }
        to.write(sum);
      }
    });
  }

  // `mix` for lines with no shear, on the bins first, first + stride, ... of both lengths.
  template <int In, int Out, class Value>
  CUDAFFT_HD void resize(int first, int stride, const Value (&in)[In], Value (&out)[Out]) const {
    const float angle = angles_per_bin(0).re;
    const Complex turn = phasor_of_angle(angle * static_cast<float>(stride));
    const Complex start = phasor_of_angle(angle * static_cast<float>(first)) * inverse_length;
    CUDAFFT_UNROLL
    for (int t = 0; t < Out; ++t) out[t] = Value{};
    const auto add = [&](int t, int f, const Complex& ramp) {
      Value value = in[(t + In) % In];
      if (f >= flat_bins) value = value * shape(f);
      Value& sum = out[(t + Out) % Out];
      sum = {sum.re + value.re * ramp.re - value.im * ramp.im,
             sum.im + value.re * ramp.im + value.im * ramp.re};
    };
    Complex up = start;
    Complex down = start;
    constexpr int kShared = lesser(In, Out);
    CUDAFFT_UNROLL
    for (int t = 0; t < kShared; ++t) {
      if (t * stride >= bins) break;
      down = down * conjugate(turn);
      add(t, t * stride + first, up);
      add(-1 - t, (t + 1) * stride - first, down);
      up = up * turn;
    }
  }

  CUDAFFT_HD bool finishes() const { return fine_step != 0; }

  template <int R>
  CUDAFFT_HD void store(int pair, int first, int stride, Complex (&v)[R]) const {
    if (backdrop.shown) backdrop.blend(2 * pair, first, stride, v);
    if (alpha.use != AlphaPlane::Use::none) alpha.apply(pair, first, stride, v);
    sink.store(2 * pair, 2 * pair + 1, first, stride, v);
  }

  template <class Block, class Held>
  CUDAFFT_HD void finish(Block block, const Held& fine) const {
    constexpr int kRun = 4;
    const int count = sink.to.samples;
    fine.each(block, [&](int group, int first, int step) {
      for (int i = first; i < count; i += kRun * step) {
        typename Held::Value v[kRun] = {};
        CUDAFFT_UNROLL
        for (int r = 0; r < kRun; ++r) {
          if (i + r * step < count) v[r] = interpolate(fine, group, fine_step * (i + r * step));
        }
        each_lane<Access::read>(fine, group, v,
                                [&](int pair, auto& points) { store(pair, i, step, points); });
      }
    });
  }

 private:
  // The bins at frequencies f and -f, or the walks that reach them.
  template <class T>
  struct Pair {
    T plus;
    T minus;

    CUDAFFT_HD void advance() { ++plus, ++minus; }

    template <class Value>
    CUDAFFT_HD void write(const Pair<Value>& values) const {
      *plus = values.plus;
      *minus = values.minus;
    }
  };

  CUDAFFT_HD int start_of(int pair) const {
    return static_cast<int>((origin + slope * (2 * pair) + (slope >> 1)) >> 32) - margin;
  }

  // Its first two derivatives vanish at both ends, which leaves next to nothing at the Nyquist frequency.
  static CUDAFFT_HD float fade(int from_end) {
    const float t = saturated((static_cast<float>(from_end) + 0.5F) * (1.F / kFadeSamples));
    return t * t * t * (10 + t * (6 * t - 15));
  }

  // The phase ramp's slope for a pair's real line in `re`, and for its imaginary one in `im`.
  CUDAFFT_HD Complex angles_per_bin(int pair) const {
    const Fixed offset = origin + slope * (2 * pair) - (static_cast<Fixed>(start_of(pair)) << 32);
    const Complex offsets{static_cast<float>(offset), static_cast<float>(offset + slope)};
    return (offsets * kFixedUnit - Complex{lead, lead}) * (6.28318530718F * inverse_length);
  }

  CUDAFFT_HD float shape(int bin) const {
    const auto f = static_cast<float>(bin);
    const float taper = 0.5F - 0.5F * phasor(clamped((f - cutoff) * inverse_taper, -0.25F, 0.25F)).im;
    if (!finishes()) return taper;
    return bin < bins ? taper * spline_correction(f * inverse_fine_length) : 0;
  }

  CUDAFFT_HD float gain(int bin) const {
    return bin < flat_bins ? inverse_length : inverse_length * shape(bin);
  }

  template <class Value>
  CUDAFFT_HD Pair<Value> shifted(const Pair<Value>& z, const Value& angles, int bin, float gain) const {
    const auto f = static_cast<float>(bin);
    const Value ramp = phasor_of_angle(angles.re * f);
    if (slope == 0) return {z.plus * (ramp * gain), z.minus * conjugate(ramp * gain)};
    // The two real lines move by different amounts: part them by their spectra's symmetry.
    const Value mirrored = conjugate(z.minus) * (0.5F * gain);
    const Value real = (z.plus * (0.5F * gain) + mirrored) * ramp;
    const Value imaginary = (z.plus * (0.5F * gain) - mirrored) * phasor_of_angle(angles.im * f);
    return {real + imaginary, conjugate(real - imaginary)};
  }

  template <class Held>
  static CUDAFFT_HD typename Held::Value interpolate(const Held& fine, int group, Fixed position) {
    const int first = static_cast<int>(position >> 32);
    typename Held::Value taps[kSplineTaps];
    fine.read_samples(group, first < fine.length() ? first : first - fine.length(), taps);
    float weights[kSplineTaps];
    spline_weights(static_cast<float>(static_cast<uint32_t>(position)) * kFixedUnit, weights);
    typename Held::Value sum = taps[0] * weights[0];
    CUDAFFT_UNROLL
    for (int tap = 1; tap < kSplineTaps; ++tap) sum = sum + taps[tap] * weights[tap];
    return sum;
  }
};

}  // namespace cudafft
