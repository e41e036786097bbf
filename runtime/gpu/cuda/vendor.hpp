// All that differs between NVRTC and hiprtc, here for NVRTC: keywords, a wave's instructions, and
// the name of the math library. Its -default-device option makes every function a device function.
#pragma once

#include "gpu_abi.hpp"

#define JITFORM_INLINE __forceinline__
#define JITFORM_LAMBDA
#define JITFORM_FLATTEN
#define JITFORM_OUTLINE __noinline__ inline
#define JITFORM_SHARED __shared__
#define JITFORM_GLOBAL extern "C" __global__ void __launch_bounds__(block_threads)
#define __builtin_memcpy memcpy  // NVRTC has it only by this name.

/// Defines `name` for `f32` and `f64` as the math library's `function`.
#define JITFORM_VENDOR_MATH(name, function, parameters, arguments)            \
  JITFORM_INLINE f32 name parameters(f32) { return ::function##f arguments; } \
  JITFORM_INLINE f64 name parameters(f64) { return ::function arguments; }

namespace jitform::rt::native {

inline constexpr int wave_lanes = 32;

JITFORM_INLINE u32 thread_in_block() { return threadIdx.x; }
JITFORM_INLINE u32 block_in_grid() { return blockIdx.x; }

// Every lane of a wave must reach these two together.
JITFORM_INLINE u64 ballot(bool vote) { return __ballot_sync(~0U, vote); }
JITFORM_INLINE u32 word_of_lane(u32 word, int lane) { return __shfl_sync(~0U, word, lane); }

/// Waits for every thread of the block, and for what they wrote to shared memory.
JITFORM_INLINE void barrier() { __syncthreads(); }

// These two move 1, 2 or 4 words of global memory in one instruction, so the address must be
// aligned to them all. Written in C++, the compiler would split them to share code with narrower
// moves.

template <int Count>
JITFORM_INLINE void load_words(u32* to, u32 const* from) {
  u64 const at = __cvta_generic_to_global(from);
  if constexpr (Count == 4) {
    asm volatile("ld.global.v4.u32 {%0, %1, %2, %3}, [%4];"
                 : "=r"(to[0]), "=r"(to[1]), "=r"(to[2]), "=r"(to[3])
                 : "l"(at));
  } else if constexpr (Count == 2) {
    asm volatile("ld.global.v2.u32 {%0, %1}, [%2];" : "=r"(to[0]), "=r"(to[1]) : "l"(at));
  } else {
    *to = *from;
  }
}

template <int Count>
JITFORM_INLINE void store_words(u32* to, u32 const* from) {
  u64 const at = __cvta_generic_to_global(to);
  if constexpr (Count == 4) {
    asm volatile("st.global.v4.u32 [%0], {%1, %2, %3, %4};" ::"l"(at), "r"(from[0]), "r"(from[1]),
                 "r"(from[2]), "r"(from[3])
                 : "memory");
  } else if constexpr (Count == 2) {
    asm volatile("st.global.v2.u32 [%0], {%1, %2};" ::"l"(at), "r"(from[0]), "r"(from[1])
                 : "memory");
  } else {
    *to = *from;
  }
}

using atomic_word = unsigned long long;
JITFORM_INLINE u64 atomic_add(u64* at, u64 x) {
  return atomicAdd(reinterpret_cast<atomic_word*>(at), atomic_word{x});
}
JITFORM_INLINE void atomic_min(u64* at, u64 x) {
  atomicMin(reinterpret_cast<atomic_word*>(at), atomic_word{x});
}
JITFORM_INLINE void atomic_max(u64* at, u64 x) {
  atomicMax(reinterpret_cast<atomic_word*>(at), atomic_word{x});
}

#if __CUDA_ARCH__ >= 610
#define JITFORM_HAS_BYTE_DOTS
/// Adds the products of the four bytes of `a` with those of `b` to `sum`.
template <bool SignedA, bool SignedB>
JITFORM_INLINE i32 add_byte_dots(i32 a, i32 b, i32 sum) {
  // `__dp4a` has no form for a signed factor beside an unsigned one.
  if constexpr (SignedA && SignedB) {
    asm("dp4a.s32.s32 %0, %1, %2, %0;" : "+r"(sum) : "r"(a), "r"(b));
  } else if constexpr (SignedA || SignedB) {
    asm("dp4a.s32.u32 %0, %1, %2, %0;" : "+r"(sum) : "r"(SignedA ? a : b), "r"(SignedA ? b : a));
  } else {
    asm("dp4a.u32.u32 %0, %1, %2, %0;" : "+r"(sum) : "r"(a), "r"(b));
  }
  return sum;
}
#endif

JITFORM_INLINE int count_ones(u32 x) { return __popc(x); }
JITFORM_INLINE int count_ones(u64 x) { return __popcll(x); }
/// These two give 64 for 0.
JITFORM_INLINE int leading_zeros(u64 x) { return __clzll(x); }
JITFORM_INLINE int trailing_zeros(u64 x) { return __popcll(~x & (x - 1)); }

}  // namespace jitform::rt::native
