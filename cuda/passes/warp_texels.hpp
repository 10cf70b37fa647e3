// Components that share their positions travel through a warp together, packed in one 32-bit texel.
#pragma once

#include <cstring>

#include "cuda/image/edge.hpp"
#include "cuda/image/frame.hpp"
#include "cuda/passes/warp_lanes.hpp"

namespace cudafft {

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

}  // namespace cudafft
