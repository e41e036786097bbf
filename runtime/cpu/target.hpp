// What the rest of the runtime needs from a compiler and a machine, here from Clang and a CPU.
#pragma once

#include "abi.hpp"

#define JITFORM_INLINE __attribute__((always_inline)) inline
#define JITFORM_LAMBDA __attribute__((always_inline))
/// For a lambda whose calls are inlined too, whoever wrote the functions.
#define JITFORM_FLATTEN __attribute__((always_inline, flatten))
/// For a function that is large or rarely reached: one copy serves every use. Swift's convention
/// has a `text` in registers. In memory, its copy would wait until all earlier stores were done.
/// Clang then moves a struct of 3, 5, 6 or 7 bytes as a whole word, past its end, so such a
/// function may not take or return one. The compiler checks that.
#ifdef __clang__
#define JITFORM_OUTLINE __attribute__((noinline, swiftcall)) inline
#else
#define JITFORM_OUTLINE __attribute__((noinline)) inline
#endif
#define JITFORM_KERNEL(name) extern "C" fault name(launch const& run, i64 begin, i64 end)

namespace jitform::rt {

/// An element of a column, at any address. Elements with different tags never overlap, and as
/// they are of different types the compiler knows it.
template <class T, int Tag = 0>
struct __attribute__((packed)) cell {
  T value;
};

namespace native {

JITFORM_INLINE f32 abs(f32 x) { return __builtin_fabsf(x); }
JITFORM_INLINE f64 abs(f64 x) { return __builtin_fabs(x); }
JITFORM_INLINE f32 fma(f32 a, f32 b, f32 c) { return __builtin_fmaf(a, b, c); }
JITFORM_INLINE f64 fma(f64 a, f64 b, f64 c) { return __builtin_fma(a, b, c); }
// The library calls it too, and GCC has no element-wise builtins.
JITFORM_INLINE f64 floor(f64 x) { return __builtin_floor(x); }

// Each is exact, or correctly rounded.
// clang-format off
template <class T> JITFORM_INLINE T sqrt(T x) { return __builtin_elementwise_sqrt(x); }
template <class T> JITFORM_INLINE T floor(T x) { return __builtin_elementwise_floor(x); }
template <class T> JITFORM_INLINE T ceil(T x) { return __builtin_elementwise_ceil(x); }
template <class T> JITFORM_INLINE T trunc(T x) { return __builtin_elementwise_trunc(x); }
template <class T> JITFORM_INLINE T round_half_away(T x) { return __builtin_elementwise_round(x); }
template <class T> JITFORM_INLINE T round_half_even(T x) { return __builtin_elementwise_rint(x); }
template <class T> JITFORM_INLINE T fmod(T a, T b) { return __builtin_elementwise_fmod(a, b); }
template <class T> JITFORM_INLINE int count_ones(T x) { return __builtin_popcountg(x); }
// clang-format on

template <class T>
JITFORM_INLINE bool is_constant(T x) {
  return __builtin_constant_p(x);
}

}  // namespace native
}  // namespace jitform::rt
