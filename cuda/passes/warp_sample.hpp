// One output sample of a warp: interpolation, alpha and background.
#pragma once

#include "cuda/passes/warp_lanes.hpp"
#include "cuda/passes/warp_weights.hpp"

namespace cudafft {

// A transparent sample keeps this much weight, so a wholly transparent area keeps its colours.
inline constexpr float kLeastAlpha = 1e-5F;

// With four channels the last is alpha, and the colours are premultiplied until `codes`.
template <int Channels, class F>
struct WarpSample {
  static constexpr bool kHasAlpha = Channels == 4;
  static constexpr int kColors = kHasAlpha ? 3 : Channels;
  static constexpr int kBits = Channels > 2 ? 8 : 16;

  F value[Channels];

  // `x` and `y` are how far the position lies beyond the middle of the taps. `read_column(i, texels)` gives
  // the taps of column i.
  template <int Taps, bool Unrolled, class ReadColumn>
  static CUDAFFT_HD WarpSample interpolate(F x, F y, ReadColumn read_column) {
    // Two gains undo kTinyUnit between them, and keep every product in range.
    constexpr float kFirstGain = kTinyUnit < 1 ? 0x1p60F : 1;
    constexpr float kSecondGain = 1 / (kTinyUnit * kFirstGain);
    F down[Taps];
    F across[Taps];
    tap_weights(y, kFirstGain, down);
    tap_weights(x, kHasAlpha ? 1 : kSecondGain, across);
    WarpSample sum{};
    const auto add_column = [&](int i, F column_weight) {
      Ints<F> texels[Taps];
      read_column(i, texels);
      WarpSample column;
      CUDAFFT_UNROLL
      for (int j = 0; j < Taps; ++j) {
        F weight = down[j];
        if constexpr (kHasAlpha) {
          weight = weight * to_floats<F>(texels[j] >> 24 & 255) + weight * kLeastAlpha;
          column.value[3] = j == 0 ? weight : column.value[3] + weight;
        }
        CUDAFFT_UNROLL
        for (int c = 0; c < kColors; ++c) {
          const F tap = to_tiny_floats<F>(Channels == 1 ? texels[j] : field_of<kBits>(texels[j], c));
          column.value[c] = j == 0 ? weight * tap : column.value[c] + weight * tap;
        }
      }
      CUDAFFT_UNROLL
      for (int c = 0; c < Channels; ++c) {
        const F term = column_weight * column.value[c];
        sum.value[c] = Unrolled && i == 0 ? term : sum.value[c] + term;
      }
    };
    if constexpr (Unrolled) {
      CUDAFFT_UNROLL
      for (int i = 0; i < Taps; ++i) add_column(i, across[i]);
    } else {
      CUDAFFT_ROLLED
      for (int i = 0; i < Taps; ++i) {
        add_column(i, across[0]);
        // Moving the weights along keeps them in registers.
        CUDAFFT_UNROLL
        for (int next = 1; next < Taps; ++next) across[next - 1] = across[next];
      }
    }
    if constexpr (kHasAlpha) {
      CUDAFFT_UNROLL
      for (int c = 0; c < Channels; ++c) sum.value[c] *= c < 3 ? kSecondGain : 1 / kFirstGain;
    }
    return sum;
  }

  // `background` is in code values.
  CUDAFFT_HD void cover(F coverage, const float (&background)[4]) {
    CUDAFFT_UNROLL
    for (int c = 0; c < Channels; ++c) {
      const float behind =
          kHasAlpha ? (background[3] + kLeastAlpha) * (c < 3 ? background[c] : 1) : background[c];
      value[c] = coverage * value[c] + (1 - coverage) * behind;
    }
  }

  // The texel, whose fourth byte is 255 where there are three channels.
  CUDAFFT_HD Ints<F> codes(int max_value) const {
    Ints<F> texel = Ints<F>{} + (Channels == 3 ? ~0xffffff : 0);
    const F scale = kHasAlpha ? reciprocal(value[Channels - 1]) : F{} + 1;
    CUDAFFT_UNROLL
    for (int c = 0; c < Channels; ++c) {
      texel |= to_codes(kHasAlpha && c < 3 ? value[c] * scale : value[c], Channels > 2 ? 255 : max_value)
               << c * kBits;
    }
    return texel;
  }
};

}  // namespace cudafft
