// RGB to and from three nearly uncorrelated planes. The transform is orthonormal, so that noise of one level
// in red, green and blue has that level in each plane.
#pragma once

#include "cuda/passes/tile_plane.hpp"

namespace cudafft {

struct OpponentKernel {
  static constexpr int kMaxThreads = 256;
  static constexpr int kMinBlocks = 4;
  static constexpr int kTileWidth = 256;
  static constexpr int kTileHeight = 4;
  static constexpr float kGreyGain = 1.7320508F;  // the first plane's value for a grey of 1

  Component colours[3]{};
  Plane planes[3]{};
  bool to_planes = true;

  CUDAFFT_HD int tiles_across() const { return divide_up(colours[0].width, kTileWidth); }
  int tiles() const { return tiles_across() * divide_up(colours[0].height, kTileHeight); }

  template <class Block>
  CUDAFFT_HD void operator()(Block block) const {
    constexpr float kGrey = 1 / kGreyGain;
    constexpr float kRedBlue = 0.70710678F;
    constexpr float kGreen = 0.40824829F;
    const int left = block.index % tiles_across() * kTileWidth;
    const int top = block.index / tiles_across() * kTileHeight;
    block.each_unsynced(lesser(kTileWidth, colours[0].width - left), [&](int item) {
      const int x = left + item;
      float values[kTileHeight][3];
      CUDAFFT_UNROLL
      for (int row = 0; row < kTileHeight; ++row) {
        const int y = lesser(top + row, colours[0].height - 1);
        CUDAFFT_UNROLL
        for (int i = 0; i < 3; ++i)
          values[row][i] = to_planes ? colours[i].load(x, y) : planes[i].floats(y)[x];
      }
      CUDAFFT_UNROLL
      for (int row = 0; row < kTileHeight; ++row) {
        const int y = top + row;
        if (y >= colours[0].height) break;
        const float a = values[row][0];
        const float b = values[row][1];
        const float c = values[row][2];
        if (to_planes) {
          planes[0].floats(y)[x] = (a + b + c) * kGrey;
          planes[1].floats(y)[x] = (a - c) * kRedBlue;
          planes[2].floats(y)[x] = (2 * b - a - c) * kGreen;
        } else {
          colours[0].store(x, y, a * kGrey + b * kRedBlue - c * kGreen);
          colours[1].store(x, y, a * kGrey + 2 * c * kGreen);
          colours[2].store(x, y, a * kGrey - b * kRedBlue - c * kGreen);
        }
      }
    });
  }
};

}  // namespace cudafft
