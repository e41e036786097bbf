// The CPU's vectors, as the matrix kernel sees them. Nothing else in it names an instruction set.
#pragma once

#include "product.hpp"

namespace jitform::rt::matrix {

#ifdef __AVX512BW__
inline constexpr int lanes = 16;
inline constexpr int registers = 32;
#elif defined(__AVX2__)
inline constexpr int lanes = 8;
inline constexpr int registers = 16;
#elif defined(__aarch64__)
inline constexpr int lanes = 4;
inline constexpr int registers = 32;
#else
inline constexpr int lanes = 4;
inline constexpr int registers = 16;
#endif

/// Factors are decoded so many elements at a time: where registers allow, a block of MXFP8.
inline constexpr int group = lanes < 8 ? 16 : 32;
inline constexpr i64 cache_line = 64;

template <class T, int Count>
using vector = T __attribute__((ext_vector_type(Count)));
using floats = vector<f32, lanes>;
using float_group = vector<f32, group>;

/// Reads `Count` items and no more. The lanes after them are zero.
template <class Vector, int Count, class T>
JITFORM_INLINE Vector load_first(T const* from) {
  Vector loaded{};
  __builtin_memcpy(&loaded, from, Count * sizeof(T));
  return loaded;
}

template <class Vector>
JITFORM_INLINE Vector load(f32 const* from) {
  return load_first<Vector, sizeof(Vector) / sizeof(f32)>(from);
}

template <class Vector>
JITFORM_INLINE void store(f32* to, Vector value) {
  __builtin_memcpy(to, &value, sizeof value);
}

template <class Vector>
JITFORM_INLINE Vector multiply_add(Vector a, Vector b, Vector sum) {
#if defined(__FMA__) || defined(__aarch64__)
  return __builtin_elementwise_fma(a, b, sum);
#else
  return a * b + sum;
#endif
}

/// One register's worth of a group.
JITFORM_INLINE floats vector_of(float_group whole, int index) {
  struct vectors {
    floats each[group / lanes];
  };
  return __builtin_bit_cast(vectors, whole).each[index];
}

template <int Count>
JITFORM_INLINE f32 sum_of_lanes(vector<f32, Count> x) {
  if constexpr (Count == 2) {
    return x[0] + x[1];
  } else {
    return sum_of_lanes<Count / 2>(x.lo + x.hi);
  }
}

/// Of a square of `lanes` vectors.
JITFORM_INLINE void transpose(f32 const* from, i64 from_stride, f32* to, i64 to_stride) {
  floats square[lanes];
#pragma unroll
  for (int i = 0; i < lanes; ++i) square[i] = load<floats>(from + i * from_stride);
#pragma unroll
  for (int round = 1; round < lanes; round *= 2) {
    vector<f32, 2 * lanes> pairs[lanes / 2];
    __builtin_memcpy(pairs, square, sizeof square);
#pragma unroll
    for (int i = 0; i < lanes / 2; ++i) {
      square[i] = pairs[i].even;
      square[i + lanes / 2] = pairs[i].odd;
    }
  }
#pragma unroll
  for (int i = 0; i < lanes; ++i) store(to + i * to_stride, square[i]);
}

#if defined(__F16C__) || defined(__aarch64__)
inline constexpr bool converts_halves = true;
#else
inline constexpr bool converts_halves = false;
#endif

// Each lane of `a` and `b` is two bfloat16s, and both products are added to the lane of `sum`. The
// instruction takes subnormal factors and sums for zero. Intel's cores with AMX have it too, but by
// LLVM's model of them it does half the work there that float32 instructions do in the same time.
#if defined(__AVX512BF16__) && defined(__AVX512BW__) && !defined(__AMX_BF16__)
inline constexpr bool has_pair_dots = true;
JITFORM_INLINE floats add_pair_dots(floats a, floats b, floats sum) {
  using pairs = __bf16 __attribute__((vector_size(sizeof(floats))));
  return __builtin_ia32_dpbf16ps_512(sum, __builtin_bit_cast(pairs, a),
                                     __builtin_bit_cast(pairs, b));
}
#else
inline constexpr bool has_pair_dots = false;
floats add_pair_dots(floats a, floats b, floats sum);
#endif

}  // namespace jitform::rt::matrix
