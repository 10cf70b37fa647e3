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

  float cutoff = 0;  // the bin in the middle of the taper
  float inverse_taper = 0;
  int flat_bins = 0;  // those before the taper
  int bins = 0;       // those up to its end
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
    in.each(block, [&](int group, int first, int step) {
      const auto turns = turns_per_bin<Held>(in.line(group));
      if (in.data == out.data) {
        for (int k = first; 2 * k <= n; k += step) {
          Value& plus = in.bin(group, k);
          Value& minus = in.bin(group, k == 0 ? 0 : n - k);
          const Pair<Value> moved = shifted<Value>({plus, minus}, turns, k, inverse_length);
          plus = moved.plus;
          minus = 2 * k == n ? (moved.plus + moved.minus) * 0.5F : moved.minus;
        }
        return;
      }
      const auto term = [&](int f) {
        return shifted<Value>({in.bin(group, f), in.bin(group, f == 0 ? 0 : n - f)}, turns, f, gain(f));
      };
      for (int k = first; 2 * k <= m; k += step) {
        Pair<Value> sum = k < bins ? term(k) : Pair<Value>{};
        if (m - k < bins) {  // what lies beyond the output's Nyquist frequency folds back
          const Pair<Value> alias = term(m - k);
          sum = {sum.plus + alias.minus, sum.minus + alias.plus};
        }
        out.bin(group, k) = sum.plus;
        out.bin(group, k == 0 ? 0 : m - k) = sum.minus;
      }
    });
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
  // The bins at frequencies f and -f.
  template <class Value>
  struct Pair {
    Value plus;
    Value minus;
  };

  CUDAFFT_HD int start_of(int pair) const {
    return static_cast<int>((origin + slope * (2 * pair) + (slope >> 1)) >> 32) - margin;
  }

  // Its first two derivatives vanish at both ends, which leaves next to nothing at the Nyquist frequency.
  static CUDAFFT_HD float fade(int from_end) {
    const float t = saturated((static_cast<float>(from_end) + 0.5F) * (1.F / kFadeSamples));
    return t * t * t * (10 + t * (6 * t - 15));
  }

  // For the real line in `re`, and for the imaginary one in `im`.
  template <class Held>
  CUDAFFT_HD typename Held::Value turns_per_bin(int first_pair) const {
    typename Held::Value turns{};
    for (int lane = 0; lane < Held::kLanes; ++lane) {
      const int pair = first_pair + lane;
      const Fixed offset = origin + slope * (2 * pair) - (static_cast<Fixed>(start_of(pair)) << 32);
      set_lane(turns.re, lane, (static_cast<float>(offset) * kFixedUnit - lead) * inverse_length);
      set_lane(turns.im, lane, (static_cast<float>(offset + slope) * kFixedUnit - lead) * inverse_length);
    }
    return turns;
  }

  CUDAFFT_HD float gain(int bin) const {
    const auto f = static_cast<float>(bin);
    float gain = inverse_length;
    if (bin >= flat_bins) gain *= 0.5F - 0.5F * phasor(0.25F * (f - cutoff) * inverse_taper).im;
    return finishes() ? gain * spline_correction(f * inverse_fine_length) : gain;
  }

  template <class Value>
  CUDAFFT_HD Pair<Value> shifted(const Pair<Value>& z, const Value& turns, int bin, float gain) const {
    const auto f = static_cast<float>(bin);
    if (slope == 0) {
      const Value ramp = phasor(turns.re * f) * gain;
      return {z.plus * ramp, z.minus * conjugate(ramp)};
    }
    // The two real lines move by different amounts: part them by their spectra's symmetry.
    const Value real = (z.plus + conjugate(z.minus)) * (phasor(turns.re * f) * (0.5F * gain));
    const Value imaginary = (z.plus - conjugate(z.minus)) * (phasor(turns.im * f) * (0.5F * gain));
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
