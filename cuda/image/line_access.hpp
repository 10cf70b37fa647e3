// The rows or columns of a component, or of a float scratch picture, read and written two at a time: one as
// the real part of a complex line and one as the imaginary part.
#pragma once

#include <cstdlib>

#include "cuda/fft/complex.hpp"
#include "cuda/image/component.hpp"
#include "cuda/image/edge.hpp"

namespace cudafft {

// Added to alpha where it weighs colours, so that a wholly transparent picture keeps them.
inline constexpr float kLeastAlpha = 1.F / 256;

CUDAFFT_HD unsigned quantize_byte(float value) {
#ifdef __CUDA_ARCH__
  unsigned code;
  asm("cvt.rni.sat.u8.f32 %0, %1;" : "=r"(code) : "f"(value));
  return code;
#else
  return quantize(value, UINT8_MAX);
#endif
}

// A picture seen as `lines` lines of `samples` samples.
struct Lines {
  enum class Type : uint8_t { byte, word, real };

  uint8_t* data = nullptr;
  int lines = 0;
  int samples = 0;
  int line_step = 0;  // bytes
  int sample_step = 0;
  Type type = Type::real;
  uint8_t shift = 0;
  uint16_t max_value = 0;

  static Lines rows(const Component& c) {
    return {c.data,
            c.height,
            c.width,
            c.pitch,
            c.step,
            c.is_wide() ? Type::word : Type::byte,
            static_cast<uint8_t>(c.shift),
            static_cast<uint16_t>(c.max_value())};
  }

  // The sizes alone, for planning.
  static Lines rows(const ComponentLayout& layout) {
    return rows(Component{layout, nullptr, (layout.width + 1) * layout.step});
  }

  // Scratch rows are padded to whole sectors, which also gives an odd last column a partner.
  static int scratch_pitch(int width) { return round_up(width, 8); }
  static size_t scratch_size(int width, int height) {
    return static_cast<size_t>(scratch_pitch(width)) * height;
  }
  static Lines rows(float* scratch, int width, int height) {
    return {reinterpret_cast<uint8_t*>(scratch), height, width, scratch_pitch(width) * 4, 4};
  }

  Lines transposed() const { return {data, samples, lines, sample_step, line_step, type, shift, max_value}; }
  Lines reversed_samples() const {
    return {data + static_cast<ptrdiff_t>(samples - 1) * sample_step,
            lines,
            samples,
            line_step,
            -sample_step,
            type,
            shift,
            max_value};
  }
  Lines reversed_lines() const { return transposed().reversed_samples().transposed(); }

  int pairs() const { return divide_up(lines, 2); }
  bool side_by_side() const { return std::abs(line_step) < std::abs(sample_step); }
  // Whether lines 2 i and 2 i + 1 can move as one Complex.
  CUDAFFT_HD bool is_paired() const { return type == Type::real && line_step == 4; }
  CUDAFFT_HD uint8_t* line(int index) const { return data + static_cast<ptrdiff_t>(index) * line_step; }

  template <class T>
  CUDAFFT_HD T& at(uint8_t* line_start, int sample) const {
    return *reinterpret_cast<T*>(line_start + static_cast<ptrdiff_t>(sample) * sample_step);
  }
};

struct LineSource {
  Lines from;
  Edge edge = Edge::mirror;
  // Bytes from a sample to the 8-bit alpha that multiplies it; 0 for none.
  int alpha_offset = 0;

  // Samples first, first + stride, ... of two lines. Any of them may lie outside, unless `from.is_paired()`:
  // then the lines are an even one of the picture and the next.
  template <int R>
  CUDAFFT_HD void load(int line_re, int line_im, int first, int stride, Complex (&v)[R]) const {
    int index[R];
    fold_samples(first, stride, index);
    uint8_t* re = from.line(fold(line_re, from.lines, edge));
    uint8_t* im = from.line(fold(line_im, from.lines, edge));
    const auto each = [&](auto sample) {
      CUDAFFT_UNROLL
      for (int r = 0; r < R; ++r)
        v[r] = {static_cast<float>(sample(re, index[r])), static_cast<float>(sample(im, index[r]))};
    };
    if (from.is_paired() && line_im < from.lines) {
      CUDAFFT_UNROLL
      for (int r = 0; r < R; ++r) v[r] = from.at<Complex>(re, index[r]);
    } else if (from.type == Lines::Type::real) {
      each([&](uint8_t* line, int i) { return from.at<float>(line, i); });
    } else if (from.type == Lines::Type::word) {
      each([&](uint8_t* line, int i) { return from.at<uint16_t>(line, i) >> from.shift; });
    } else if (alpha_offset == 0) {
      each([&](uint8_t* line, int i) { return from.at<uint8_t>(line, i); });
    } else {
      each([&](uint8_t* line, int i) {
        return from.at<uint8_t>(line, i) * (from.at<uint8_t>(line + alpha_offset, i) + kLeastAlpha);
      });
    }
  }

 private:
  template <int R>
  CUDAFFT_HD void fold_samples(int first, int stride, int (&index)[R]) const {
    const int size = from.samples;
    const bool mirrors = edge == Edge::mirror || edge == Edge::color;
    if (mirrors && first >= -size && first + (R - 1) * stride < 2 * size) {
      CUDAFFT_UNROLL
      for (int r = 0; r < R; ++r) {
        const int i = greater(first + r * stride, -1 - first - r * stride);
        index[r] = lesser(i, 2 * size - 1 - i);
      }
    } else {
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
    uint8_t* im = to.line(lesser(line_im, to.lines - 1));
    const int samples_im = line_im < to.lines ? to.samples : 0;
    const auto each = [&](auto write) {
      CUDAFFT_UNROLL
      for (int r = 0; r < R; ++r) {
        const int i = first + r * stride;
        if (static_cast<unsigned>(i) < static_cast<unsigned>(to.samples)) write(re, i, v[r].re);
        if (static_cast<unsigned>(i) < static_cast<unsigned>(samples_im)) write(im, i, v[r].im);
      }
    };
    if (to.is_paired()) {
      CUDAFFT_UNROLL
      for (int r = 0; r < R; ++r) {
        const int i = first + r * stride;
        if (static_cast<unsigned>(i) < static_cast<unsigned>(to.samples)) to.at<Complex>(re, i) = v[r];
      }
    } else if (to.type == Lines::Type::real) {
      each([&](uint8_t* line, int i, float value) { to.at<float>(line, i) = value; });
    } else if (to.type == Lines::Type::word) {
      each([&](uint8_t* line, int i, float value) {
        to.at<uint16_t>(line, i) = quantize(value, to.max_value) << to.shift;
      });
    } else {
      each([&](uint8_t* line, int i, float value) { to.at<uint8_t>(line, i) = quantize_byte(value); });
    }
  }
};

}  // namespace cudafft
