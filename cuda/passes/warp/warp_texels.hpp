// Components that share their positions travel through a warp together, packed in one 32-bit texel.
#pragma once

#include <cstring>

#include "cuda/image/edge.hpp"
#include "cuda/image/frame.hpp"
#include "cuda/passes/warp/warp_lanes.hpp"
#include "cuda/passes/warp/warp_tile.hpp"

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

  Component channels[kMaxComponents];
  int count = 0;
  Piece pieces[kMaxComponents];
  int piece_count = 0;   // 0 where memory is not aligned for wide loads
  bool is_word = false;  // a pixel is one aligned word, and the first piece is all of it

  TexelPlane() = default;
  TexelPlane(const Frame& frame, const ChannelOrder& order);

  CUDAFFT_HD int width() const { return channels[0].width; }
  CUDAFFT_HD int height() const { return channels[0].height; }

  // The texels where some columns and rows cross. A channel's loads are all in flight together.
  template <int Columns, int Rows>
  CUDAFFT_HD void gather(const int (&columns)[Columns], const int (&rows)[Rows],
                         uint32_t (&texels)[Columns][Rows]) const {
    const auto add = [&]<class Sample>(Sample /*type*/, uint8_t* data, int pitch, int step, int rotation,
                                       uint32_t mask) {
      CUDAFFT_UNROLL
      for (int i = 0; i < Columns * Rows; ++i) {
        const uint8_t* sample = rows_on(data + columns[i / Rows] * step, rows[i % Rows], pitch);
        texels[i / Rows][i % Rows] |=
            rotate_left<uint32_t>(*reinterpret_cast<const Sample*>(sample), rotation) & mask;
      }
    };
    if (is_word) return add(uint32_t(), pieces[0].data, pieces[0].pitch, 4, pieces[0].rotation, ~0U);
    CUDAFFT_ROLLED
    for (int c = 0; c < count; ++c) {
      const Component& channel = channels[c];
      const int place = c * (count > 2 ? 8 : 16);
      if (channel.is_wide()) {
        add(uint16_t(), channel.data, channel.pitch, channel.step, place - channel.shift,
            0xffffU >> channel.shift << place);
      } else {
        add(uint8_t(), channel.data, channel.pitch, channel.step, place, ~0U);
      }
    }
  }

  // Calls f with the bytes from one pixel to the next, as a constant.
  template <class F>
  CUDAFFT_HD auto with_step(F f) const {
    const int step = channels[0].step;
    if (step == 1) return f(std::integral_constant<int, 1>());
    if (step == 2) return f(std::integral_constant<int, 2>());
    if (step == 3) return f(std::integral_constant<int, 3>());
    return f(std::integral_constant<int, 4>());
  }

  // Adds one piece to the texels of four columns, from a multiple of 4, inside the frame.
  template <int Step>
  static CUDAFFT_HD void add_quads(const Piece piece, unsigned column, const int (&rows)[kBandRows],
                                   Words<4> (&quads)[kBandRows]) {
    CUDAFFT_UNROLL
    for (int row = 0; row < kBandRows; ++row) {
      const Words<Step> raw = load_words<Step>(rows_on(piece.data + column * Step, rows[row], piece.pitch));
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
