// The rows or columns of a component, or of a float scratch picture, read and written two at a time: one as
// the real part of a complex line and one as the imaginary part.
#pragma once

#include <cstdlib>

#include "cuda/fft/complex.hpp"
#include "cuda/fft/line/line_step.hpp"
#include "cuda/pixel/alpha.hpp"
#include "cuda/pixel/component.hpp"
#include "cuda/pixel/edge.hpp"

namespace cudafft {

// A picture seen as `lines` lines of `samples` samples.
struct Lines {
  uint8_t* data = nullptr;
  int lines = 0;
  int samples = 0;
  int line_step = 0;  // bytes
  int sample_step = 0;
  Codec codec{};

  static Lines rows(const Component& c) { return {c.data, c.height, c.width, c.pitch, c.step, c.codec()}; }

  // The sizes alone, for planning.
  static Lines rows(const ComponentLayout& layout) {
    return rows(Component{layout, nullptr, (layout.width + 1) * layout.step});
  }

  // Scratch rows are padded to whole sectors.
  static int scratch_pitch(int width) { return round_up(width, 8); }
  static size_t scratch_size(int width, int height) {
    return static_cast<size_t>(scratch_pitch(width)) * height;
  }
  static Lines rows(float* scratch, int width, int height) {
    return {reinterpret_cast<uint8_t*>(scratch), height, width, scratch_pitch(width) * 4, 4};
  }

  Lines transposed() const { return {data, samples, lines, sample_step, line_step, codec}; }
  Lines reversed_samples() const {
    return {data + static_cast<ptrdiff_t>(samples - 1) * sample_step,
            lines,
            samples,
            line_step,
            -sample_step,
            codec};
  }
  Lines reversed_lines() const { return transposed().reversed_samples().transposed(); }

  int pairs() const { return divide_up(lines, 2); }
  bool side_by_side() const { return std::abs(line_step) < std::abs(sample_step); }
  CUDAFFT_HD uint8_t* line(int index) const { return advanced(data, index, line_step); }

  // Whether this line and the next have each sample side by side, aligned to move as one `Both`.
  template <class Both>
  CUDAFFT_HD bool adjoin(const uint8_t* first, const uint8_t* second) const {
    return second == first + sizeof(Both) / 2 &&
           (reinterpret_cast<uintptr_t>(first) | sample_step) % sizeof(Both) == 0;
  }

  template <class T>
  CUDAFFT_HD T& at(uint8_t* line_start, int sample) const {
    return *reinterpret_cast<T*>(advanced(line_start, sample, sample_step));
  }
};

struct LineSource {
  Lines from;
  Edge edge = Edge::mirror;
  // The alpha that weights each sample, if any. It has the same sizes and codec.
  uint8_t* alpha = nullptr;
  int alpha_line_step = 0;
  int alpha_sample_step = 0;

  void weight_by(const Lines& lines) {
    alpha = lines.data;
    alpha_line_step = lines.line_step;
    alpha_sample_step = lines.sample_step;
  }

  // Samples first, first + stride, ... of two lines, the lower first. Any of them may lie outside.
  template <int R>
  CUDAFFT_HD void load(int line_re, int line_im, int first, int stride, Complex (&v)[R]) const {
    int index[R];
    fold_samples(first, stride, index);
    if (line_re < 0 || line_im >= from.lines) [[unlikely]] {
      line_re = fold(line_re, from.lines, edge);
      line_im = fold(line_im, from.lines, edge);
    }
    uint8_t* re = from.line(line_re);
    uint8_t* im = from.line(line_im);
    const Codec codec = from.codec;
    if (alpha != nullptr) [[unlikely]] {
      // Weighting in a second loop would keep every index in a register beside its samples.
      uint8_t* alpha_re = advanced(alpha, line_re, alpha_line_step);
      uint8_t* alpha_im = advanced(alpha, line_im, alpha_line_step);
      codec.with_integer([&]<class Sample>(Sample) {
        CUDAFFT_UNROLL
        for (int r = 0; r < R; ++r) {
          const Complex color = load_both<Sample>(re, im, index[r], from.sample_step);
          const Complex own = load_both<Sample>(alpha_re, alpha_im, index[r], alpha_sample_step);
          v[r] = {color.re * weight_of_alpha(own.re), color.im * weight_of_alpha(own.im)};
        }
      });
    } else if (codec.is_float() && from.adjoin<Complex>(re, im)) {
      CUDAFFT_UNROLL
      for (int r = 0; r < R; ++r) v[r] = from.at<Complex>(re, index[r]);
    } else if (codec.bytes == 1 && from.adjoin<uint16_t>(re, im)) {
      CUDAFFT_UNROLL
      for (int r = 0; r < R; ++r) {
        const unsigned both = from.at<uint16_t>(re, index[r]);
        v[r] = {static_cast<float>(both & UINT8_MAX), static_cast<float>(both >> 8)};
      }
    } else {
      codec.with_sample([&]<class Sample>(Sample) {
        CUDAFFT_UNROLL
        for (int r = 0; r < R; ++r) v[r] = load_both<Sample>(re, im, index[r], from.sample_step);
      });
    }
  }

 private:
  template <class Sample>
  CUDAFFT_HD Complex load_both(uint8_t* re, uint8_t* im, int index, int step) const {
    return {static_cast<float>(from.codec.load<Sample>(advanced(re, index, step))),
            static_cast<float>(from.codec.load<Sample>(advanced(im, index, step)))};
  }

  template <int R>
  CUDAFFT_HD void fold_samples(int first, int stride, int (&index)[R]) const {
    const int size = from.samples;
    const bool mirrors = edge == Edge::mirror || edge == Edge::color;
    // As a rule, only the first few samples can lie before the line, and only the later half beyond it.
    constexpr int kEarly = R / 4;
    constexpr int kLate = R / 2;
    if (mirrors && first >= -size && first + kEarly * stride >= 0 && first + (kLate - 1) * stride < size &&
        first + (R - 1) * stride < 2 * size) {
      CUDAFFT_UNROLL
      for (int r = 0; r < R; ++r) {
        const int i = first + r * stride;
        index[r] = r < kEarly ? mirror_low(i) : r < kLate ? i : mirror_high(i, size);
      }
    } else [[unlikely]] {
      CUDAFFT_UNROLL
      for (int r = 0; r < R; ++r) index[r] = fold(first + r * stride, size, edge);
    }
  }
};

struct LineSink {
  Lines to;

  // Samples first, first + stride, ... of two lines, the first of which exists; those outside are dropped.
  template <int R>
  CUDAFFT_HD void store(int line_re, int line_im, int first, int stride, const Complex (&v)[R]) const {
    uint8_t* re = to.line(line_re);
    uint8_t* im = line_im < to.lines ? to.line(line_im) : re;
    const auto walk = [&](auto write) {
      uint8_t* at_re = advanced(re, first, to.sample_step);
      uint8_t* at_im = advanced(im, first, to.sample_step);
      CUDAFFT_UNROLL
      for (int r = 0; r < R; ++r) {
        if (static_cast<unsigned>(first + r * stride) < static_cast<unsigned>(to.samples))
          write(at_re, at_im, v[r]);
        at_re = advanced(at_re, stride, to.sample_step);
        at_im = advanced(at_im, stride, to.sample_step);
      }
    };
    const auto both = [&](auto encode) {
      walk([&](uint8_t* at, uint8_t*, const Complex& z) {
        *reinterpret_cast<decltype(encode(z))*>(at) = encode(z);
      });
    };
    const Codec codec = to.codec;
    if (codec.is_float() && to.adjoin<Complex>(re, im)) {
      both([](const Complex& z) { return z; });
    } else if (codec.bytes == 1 && to.adjoin<uint16_t>(re, im)) {
      both([&](const Complex& z) -> uint16_t {
        return codec.encode<uint8_t>(z.re) + codec.encode<uint8_t>(z.im) * 256;
      });
    } else {
      codec.with_sample([&]<class Sample>(Sample) {
        // Where there is no second line, the first overwrites it.
        walk([&](uint8_t* at_re, uint8_t* at_im, const Complex& z) {
          codec.store<Sample>(at_im, z.im);
          codec.store<Sample>(at_re, z.re);
        });
      });
    }
  }
};

}  // namespace cudafft
