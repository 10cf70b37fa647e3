#pragma once

#include <cstddef>

namespace cudafft {

// The shape of one launch. The host has no use for `threads`.
struct Grid {
  int blocks = 0;
  int threads = 256;  // a multiple of 32, at most the kernel's kMaxThreads
  size_t shared_bytes = 0;
};

}  // namespace cudafft
