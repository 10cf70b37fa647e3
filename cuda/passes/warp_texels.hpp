// Components that share their positions travel through a warp together, packed in one 32-bit texel.
#pragma once

#include <cstring>

#include "cuda/image/edge.hpp"
#include "cuda/image/frame.hpp"

// Before a loop whose body is long and whose count is small.
#ifdef __CUDA_ARCH__
#define CUDAFFT_ROLLED _Pragma("unroll 1")
#elif defined(__CUDACC__)
#define CUDAFFT_ROLLED
#else
#define CUDAFFT_ROLLED _Pragma("GCC unroll 1")
#endif

namespace cudafft {

CUDAFFT_HD uint32_t rotate_left(uint32_t word, int bits) {
#ifdef __CUDA_ARCH__
  return __funnelshift_l(word, word, bits);
#else
  return word << (bits & 31) | word >> (-bits & 31);
#endif
}

// `Count` words that are loaded or stored at once.
template <int Count>
struct alignas(Count == 3 ? 4 : 4 * Count) Words {
  uint32_t word[Count];
};

template <int Count>
CUDAFFT_HD Words<Count> load_words(const uint8_t* address) {
#ifdef __CUDA_ARCH__
  return *reinterpret_cast<const Words<Count>*>(address);
#else
  Words<Count> words;
  std::memcpy(&words, address, sizeof words);
  return words;
#endif
}

// Which of a frame's components a texel holds.
struct ChannelOrder {
  int count = 0;
  int components[kMaxComponents] = {0, 1, 2, 3};
};

// Up to four components of one frame. One or two take 16 bits each; three or four, 8 bits.
struct TexelPlane {
  // Part of a texel: the word at a pixel's address, rotated and masked.
  struct Piece {
    uint8_t* data = nullptr;
    int pitch = 0;
    int rotation = 0;
    uint32_t mask = 0;
  };

  static constexpr int kQuadRows = 4;

  Component channels[kMaxComponents];
  int count = 0;
  Piece pieces[kMaxComponents];
  int piece_count = 0;   // 0 where memory is not aligned for wide loads
  bool is_word = false;  // a pixel is one aligned word, and the first piece is all of it

  TexelPlane() = default;
  TexelPlane(const Frame& frame, const ChannelOrder& order);

  CUDAFFT_HD int width() const { return channels[0].width; }
  CUDAFFT_HD int height() const { return channels[0].height; }

  CUDAFFT_HD uint32_t* word(int column, int row) const {
    return reinterpret_cast<uint32_t*>(pieces[0].data + static_cast<ptrdiff_t>(row) * pieces[0].pitch) +
           column;
  }

  // The texels of one column at several rows. Their loads are in flight together.
  template <int Rows>
  CUDAFFT_HD void load_column(int column, const int (&rows)[Rows], uint32_t (&texels)[Rows]) const {
    CUDAFFT_UNROLL
    for (int i = 0; i < Rows; ++i)
      texels[i] = is_word ? rotate_left(*word(column, rows[i]), pieces[0].rotation) : 0;
    if (is_word) return;
    CUDAFFT_ROLLED
    for (int c = 0; c < count; ++c) {
      const Component channel = channels[c];
      CUDAFFT_UNROLL
      for (int i = 0; i < Rows; ++i) texels[i] |= channel.load(column, rows[i]) << c * (count > 2 ? 8 : 16);
    }
  }

  // Four columns, from a multiple of 4, inside the frame. Needs pieces.
  CUDAFFT_HD void load_quads(int column, const int (&rows)[kQuadRows], Words<4> (&quads)[kQuadRows]) const {
    CUDAFFT_ROLLED
    for (int i = 0; i < piece_count; ++i) {
      const int step = channels[0].step;
      if (step == 1) {
        add_quads<1>(pieces[i], column, rows, quads);
      } else if (step == 2) {
        add_quads<2>(pieces[i], column, rows, quads);
      } else if (step == 3) {
        add_quads<3>(pieces[i], column, rows, quads);
      } else {
        add_quads<4>(pieces[i], column, rows, quads);
      }
    }
  }

 private:
  template <int Step>
  static CUDAFFT_HD void add_quads(const Piece piece, int column, const int (&rows)[kQuadRows],
                                   Words<4> (&quads)[kQuadRows]) {
    CUDAFFT_UNROLL
    for (int row = 0; row < kQuadRows; ++row) {
      const Words<Step> raw =
          load_words<Step>(piece.data + column * Step + static_cast<ptrdiff_t>(rows[row]) * piece.pitch);
      CUDAFFT_UNROLL
      for (int i = 0; i < 4; ++i) {
        const int skipped = i * Step % 4 * 8;
        uint32_t word = raw.word[i * Step / 4];
        if (skipped + 8 * Step > 32)
          word = (word & ~0U << skipped) | (raw.word[(i * Step / 4 + 1) % Step] & ~(~0U << skipped));
        quads[row].word[i] |= rotate_left(word, piece.rotation - skipped) & piece.mask;
      }
    }
  }
};

// Writes texels down `Lanes` neighbouring columns, of which the first is inside the plane. It takes the first
// `Channels` channels, or with four as many as the plane has.
template <int Channels, int Lanes>
class TexelWriter {
 public:
  CUDAFFT_HD TexelWriter(const TexelPlane& plane, int column, int row)
      : plane_(plane),
        column_(column),
        row_(row),
        first_(Channels > 1 && plane.is_word ? reinterpret_cast<uint8_t*>(plane.word(column, row))
                                             : plane.channels[0].address(column, row)) {}

  // The next `Rows` rows; `texel(row, lane)` gives each texel.
  template <int Rows, class Texel>
  CUDAFFT_HD void write(Texel texel) {
    const int pitch = plane_.channels[0].pitch;
    if (Channels > 1 && plane_.is_word) {
      const int back = -plane_.pieces[0].rotation;
      put<uint32_t, Rows>(first_, pitch, 4,
                          [&](int i, int lane) { return rotate_left(texel(i, lane), back); });
    } else {
      CUDAFFT_UNROLL
      for (int c = 0; c < Channels; ++c) {
        if (c == 3 && plane_.count == 3) break;
        const Component& channel = plane_.channels[c];
        uint8_t* first = c == 0 ? first_ : channel.address(column_, row_);
        const auto code = [&](int i, int lane) {
          return static_cast<uint32_t>(texel(i, lane)) >> c * (Channels > 2 ? 8 : 16);
        };
        if (Channels <= 2 && plane_.channels[0].is_wide()) {
          put<uint16_t, Rows>(first, channel.pitch, channel.step,
                              [&](int i, int lane) { return code(i, lane) << channel.shift; });
        } else {
          put<uint8_t, Rows>(first, channel.pitch, channel.step, code);
        }
      }
    }
    first_ += static_cast<ptrdiff_t>(pitch) * Rows;
    row_ += Rows;
  }

 private:
  template <class Sample, int Rows, class Code>
  CUDAFFT_HD void put(uint8_t* first, int pitch, int step, Code code) const {
    const auto put_one = [&](int i, int lane) {
      *reinterpret_cast<Sample*>(first + static_cast<ptrdiff_t>(pitch) * i + lane * step) = code(i, lane);
    };
    if ((Lanes == 1 || column_ + Lanes <= plane_.width()) && row_ + Rows <= plane_.height()) {
      CUDAFFT_UNROLL
      for (int i = 0; i < Rows * Lanes; ++i) put_one(i / Lanes, i % Lanes);
      return;
    }
    const int lanes = Lanes == 1 ? 1 : lesser(Lanes, plane_.width() - column_);
    CUDAFFT_UNROLL
    for (int i = 0; i < Rows; ++i) {
      if (row_ + i >= plane_.height()) break;
      CUDAFFT_ROLLED
      for (int lane = 0; lane < lanes; ++lane) put_one(i, lane);
    }
  }

  const TexelPlane& plane_;
  int column_;
  int row_;
  uint8_t* first_;
};

}  // namespace cudafft
