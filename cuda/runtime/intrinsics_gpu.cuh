// intrinsics.hpp's operations on the GPU.
#pragma once

namespace cudafft {

inline constexpr bool kOnGpu = true;

CUDAFFT_HD float clamp(float value, float low, float high) { return fminf(fmaxf(value, low), high); }
CUDAFFT_HD float saturated(float value) { return __saturatef(value); }

CUDAFFT_HD float reciprocal(float value) {
  float result;
  asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(result) : "f"(value));
  return result;
}

CUDAFFT_HD float inverse_root(float value) {
  asm("rsqrt.approx.ftz.f32 %0, %0;" : "+f"(value));
  return value;
}

CUDAFFT_HD void sine_and_cosine(float radians, float& sine, float& cosine) {
  __sincosf(radians, &sine, &cosine);
}

CUDAFFT_HD void sine_and_cosine_of_turns(float turns, float& sine, float& cosine) {
  sine_and_cosine(6.28318530718F * turns, sine, cosine);
}

CUDAFFT_HD unsigned round_saturated(float value, int most) {
  return ::min(__float2uint_rn(value), static_cast<unsigned>(most));
}

CUDAFFT_HD unsigned round_to_byte(float value) {
  unsigned code;
  asm("cvt.rni.sat.u8.f32 %0, %1;" : "=r"(code) : "f"(value));
  return code;
}

CUDAFFT_HD int32_t round_to_bytes(float first, float second, float third, float fourth) {
  const auto push = [](float low, float high, int above) {
    asm("cvt.pack.sat.u8.s32.b32 %0, %1, %2, %0;"
        : "+r"(above)
        : "r"(__float2int_rn(high)), "r"(__float2int_rn(low)));
    return above;
  };
  return push(first, second, push(third, fourth, 0));
}

template <class V>
CUDAFFT_HD V byte_of(V word, int index) {
  return __byte_perm(word, 0, 0x4440 + index);
}

template <class V>
CUDAFFT_HD V rotate_left(V word, int bits) {
  return __funnelshift_l(word, word, bits);
}

CUDAFFT_HD void add_byte_column(unsigned a, unsigned b, unsigned c, unsigned d, int index, unsigned& sum,
                                unsigned& squares) {
  const unsigned half = index < 2 ? 0x5140 : 0x7362;
  const unsigned column =
      __byte_perm(__byte_perm(a, b, half), __byte_perm(c, d, half), index % 2 ? 0x7632 : 0x5410);
  sum = __dp4a(column, 0x01010101U, sum);
  squares = __dp4a(column, column, squares);
}

CUDAFFT_HD unsigned long long raise_by_high_word(unsigned long long* target, unsigned long long value) {
#if __CUDA_ARCH__ >= 800
  const unsigned rivals =
      __match_any_sync(__activemask(), static_cast<unsigned>(reinterpret_cast<size_t>(target)));
  const unsigned long long best = 1ULL * __reduce_max_sync(rivals, static_cast<unsigned>(value >> 32)) << 32;
  if (value < best) return best;
#endif
  atomicMax(target, value);
  return value;
}

CUDAFFT_HD int lowest_set_bit(unsigned bits) { return __ffs(bits) - 1; }

CUDAFFT_HD uint8_t* advanced(uint8_t* start, int count, int step) {
  // The one spelling that reliably becomes a single instruction; the plain ones take three.
  uint8_t* place;
  asm("{ .reg .b32 lo, hi; mov.b64 {lo, hi}, %3;"
      "mad.lo.cc.s32 lo, %1, %2, lo; madc.hi.s32 hi, %1, %2, hi; mov.b64 %0, {lo, hi}; }"
      : "=l"(place)
      : "r"(count), "r"(step), "l"(start));
  __builtin_assume(__isGlobal(place));
  return place;
}

template <class T>
CUDAFFT_HD T load_as(const uint8_t* address) {
  return *reinterpret_cast<const T*>(address);
}

template <class T>
CUDAFFT_HD void store_as(uint8_t* address, const T& value) {
  *reinterpret_cast<T*>(address) = value;
}

template <class T>
CUDAFFT_HD T last_use(const T& value) {
  static_assert(sizeof(T) == sizeof(float2));
  return bits_as<T>(__ldcs(reinterpret_cast<const float2*>(&value)));
}

#if __CUDA_ARCH__ >= 900
CUDAFFT_HD void trigger_dependent_launch() { cudaTriggerProgrammaticLaunchCompletion(); }
CUDAFFT_HD void wait_for_primary_launch() { cudaGridDependencySynchronize(); }
#else
CUDAFFT_HD void trigger_dependent_launch() {}
CUDAFFT_HD void wait_for_primary_launch() {}
#endif

}  // namespace cudafft
