// All that differs between NVRTC and hiprtc, here for hiprtc: keywords, a wave's instructions, and
// the name of the math library. HIP's own header is left out, as it takes a second to compile.
#pragma once

#include "gpu_abi.hpp"

// From here to the end of the unit, every function is a device function.
#pragma clang force_cuda_host_device begin

#define JITFORM_INLINE __attribute__((always_inline)) inline
#define JITFORM_LAMBDA __attribute__((always_inline))
#define JITFORM_FLATTEN __attribute__((always_inline, flatten))
#define JITFORM_OUTLINE __attribute__((noinline)) inline
#define JITFORM_SHARED __attribute__((shared))
#define JITFORM_GLOBAL \
  extern "C" __attribute__((global, amdgpu_flat_work_group_size(1, block_threads))) void

/// Defines `name` for `f32` and `f64` as the math library's `function`.
#define JITFORM_VENDOR_MATH(name, function, parameters, arguments)                      \
  extern "C" f32 __ocml_##function##_f32 parameters(f32);                               \
  extern "C" f64 __ocml_##function##_f64 parameters(f64);                               \
  JITFORM_INLINE f32 name parameters(f32) { return __ocml_##function##_f32 arguments; } \
  JITFORM_INLINE f64 name parameters(f64) { return __ocml_##function##_f64 arguments; }

namespace jitform::rt::native {

JITFORM_INLINE u32 thread_in_block() { return __builtin_amdgcn_workitem_id_x(); }
JITFORM_INLINE u32 block_in_grid() { return __builtin_amdgcn_workgroup_id_x(); }

// Every lane of a wave must reach `ballot` and `word_of_lane` together.
#ifdef __GFX9__
inline constexpr int wave_lanes = 64;
JITFORM_INLINE u64 ballot(bool vote) { return __builtin_amdgcn_ballot_w64(vote); }
#else
inline constexpr int wave_lanes = 32;
JITFORM_INLINE u64 ballot(bool vote) { return __builtin_amdgcn_ballot_w32(vote); }
#endif

JITFORM_INLINE u32 word_of_lane(u32 word, int lane) {
  return __builtin_amdgcn_ds_bpermute(4 * lane, word);
}

/// Waits for every thread of the block, and for what they wrote to shared memory.
JITFORM_INLINE void barrier() {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}

// These two move 1, 2 or 4 words in one instruction, so the address must be aligned to them all.

template <int Count>
using words __attribute__((ext_vector_type(Count), may_alias)) = u32;

template <int Count>
JITFORM_INLINE void load_words(u32* to, u32 const* from) {
  words<Count> const all = *reinterpret_cast<words<Count> const*>(from);
#pragma unroll
  for (int i = 0; i < Count; ++i) to[i] = all[i];
}

template <int Count>
JITFORM_INLINE void store_words(u32* to, u32 const* from) {
  words<Count> all;
#pragma unroll
  for (int i = 0; i < Count; ++i) all[i] = from[i];
  *reinterpret_cast<words<Count>*>(to) = all;
}

JITFORM_INLINE u64 atomic_add(u64* at, u64 x) {
  return __hip_atomic_fetch_add(at, x, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
}
JITFORM_INLINE void atomic_min(u64* at, u64 x) {
  __hip_atomic_fetch_min(at, x, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
}
JITFORM_INLINE void atomic_max(u64* at, u64 x) {
  __hip_atomic_fetch_max(at, x, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
}

JITFORM_INLINE int count_ones(u32 x) { return __builtin_popcount(x); }
JITFORM_INLINE int count_ones(u64 x) { return __builtin_popcountl(x); }
/// These two give 64 for 0.
JITFORM_INLINE int leading_zeros(u64 x) { return x == 0 ? 64 : __builtin_clzl(x); }
JITFORM_INLINE int trailing_zeros(u64 x) { return x == 0 ? 64 : __builtin_ctzl(x); }

}  // namespace jitform::rt::native
