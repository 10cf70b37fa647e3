// Line Ops for a product of 2-D spectra: rows forward; columns forward, times a spectrum, inverse; rows
// inverse.
//
// Convolving with a real kernel treats the real and imaginary parts alike. So the top and bottom of a
// picture, overlapping by the kernel's height, travel as one complex picture, and no bins need splitting.
#pragma once

#include "cuda/fft/complex.hpp"
#include "cuda/image/line_access.hpp"

namespace cudafft {

// Complex rows in device memory. The pitch is a multiple of 4, as every padded length is.
struct ComplexRows {
  Complex* data;
  int rows;
  int pitch;

  CUDAFFT_HD Complex& at(int column, int row) const {
    return *reinterpret_cast<Complex*>(
        advanced(reinterpret_cast<uint8_t*>(data + column), row, pitch * static_cast<int>(sizeof(Complex))));
  }

  // A factor is stored column by column: neighbouring threads take neighbouring bins.
  CUDAFFT_HD Complex& bin(int column, int k) const { return data[column * rows + k]; }
};

// Row y of `spectra` is the transform of rows top + y and top + y + half of the source, from column `left`.
struct RowsForward {
  LineSource source;
  ComplexRows spectra;
  int left;
  int top;
  int half;
  float level;  // taken off every sample

  template <int R>
  CUDAFFT_HD void load(int row, int first, int stride, Complex (&v)[R]) const {
    source.load(top + row, top + row + half, left + first, stride, v);
    CUDAFFT_UNROLL
    for (int r = 0; r < R; ++r) v[r] = v[r] - Complex{level, level};
  }

  template <int R>
  CUDAFFT_HD void bins(int row, int first, int stride, Complex (&v)[R]) const {
    CUDAFFT_UNROLL
    for (int r = 0; r < R; ++r) spectra.at(first + r * stride, row) = v[r];
  }
};

// A column of `from`, padded with zeros.
struct ColumnSource {
  ComplexRows from;

  template <int R>
  CUDAFFT_HD void load(int column, int first, int stride, Complex (&v)[R]) const {
    CUDAFFT_UNROLL
    for (int r = 0; r < R; ++r)
      v[r] = first + r * stride < from.rows ? from.at(column, first + r * stride) : Complex{};
  }
};

// Completes a kernel's 2-D spectrum and leaves its conjugate, times `scale`: what ColumnsProduct takes.
struct ColumnsForward : ColumnSource {
  ComplexRows factor;
  float scale;

  template <int R>
  CUDAFFT_HD void bins(int column, int first, int stride, Complex (&v)[R]) const {
    CUDAFFT_UNROLL
    for (int r = 0; r < R; ++r) factor.bin(column, first + r * stride) = conjugate(v[r]) * scale;
  }
};

// Correlates: result (x, y) is the sum of kernel (i, j) times picture (x + i, y + j). `to` may be `from`.
struct ColumnsProduct : ColumnSource {
  ComplexRows factor;
  ComplexRows to;

  template <int R>
  CUDAFFT_HD void bins(int column, int first, int stride, Complex (&v)[R]) const {
    CUDAFFT_UNROLL
    for (int r = 0; r < R; ++r) v[r] = v[r] * factor.bin(column, first + r * stride);
  }

  template <int R>
  CUDAFFT_HD void store(int column, int first, int stride, Complex (&v)[R]) const {
    CUDAFFT_UNROLL
    for (int r = 0; r < R; ++r) {
      if (first + r * stride < to.rows) to.at(column, first + r * stride) = v[r];
    }
  }
};

// The start of the last pass; a filter derives from it and adds `store` or `finish`.
struct RowsInverse {
  ComplexRows spectra;

  template <int R>
  CUDAFFT_HD void bins(int row, int first, int stride, Complex (&v)[R]) const {
    CUDAFFT_UNROLL
    for (int r = 0; r < R; ++r) v[r] = spectra.at(first + r * stride, row);
  }
};

}  // namespace cudafft
