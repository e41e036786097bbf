// All that a UDF has without an include.
#pragma once

#include "narrow_floats.hpp"
#include "udf/chrono.hpp"
#include "udf/fixed_point.hpp"
#include "udf/intrinsics.hpp"
#include "udf/math.hpp"
#include "udf/optional.hpp"
#include "udf/span.hpp"
#include "udf/status.hpp"
#include "udf/string_view.hpp"

#ifndef INT32_MAX
#define INT8_MAX 127
#define INT16_MAX 32767
#define INT32_MAX 2147483647
#define INT64_MAX 9223372036854775807L
#define INT8_MIN (-INT8_MAX - 1)
#define INT16_MIN (-INT16_MAX - 1)
#define INT32_MIN (-INT32_MAX - 1)
#define INT64_MIN (-INT64_MAX - 1)
#define UINT8_MAX 255
#define UINT16_MAX 65535
#define UINT32_MAX 4294967295U
#define UINT64_MAX 18446744073709551615UL
#endif

#define INT_MAX INT32_MAX
#define INT_MIN INT32_MIN
#define UINT_MAX UINT32_MAX
#define LLONG_MAX 9223372036854775807LL
#define LLONG_MIN (-LLONG_MAX - 1)
#define FLT_MAX 0x1.FFFFFEp127F
#define FLT_MIN 0x1p-126F
#define FLT_EPSILON 0x1p-23F
#define DBL_MAX 0x1.FFFFFFFFFFFFFp1023
#define DBL_MIN 0x1p-1022
#define DBL_EPSILON 0x1p-52

namespace jitform::udf_library {

using int8_t = rt::i8;
using int16_t = rt::i16;
using int32_t = rt::i32;
using int64_t = rt::i64;
using uint8_t = rt::u8;
using uint16_t = rt::u16;
using uint32_t = rt::u32;
using uint64_t = rt::u64;
using size_t = rt::u64;
using ptrdiff_t = rt::i64;
using intptr_t = rt::i64;
using uintptr_t = rt::u64;

/// Each converts to `float` exactly, and from any number by rounding once.
using float16 = rt::f16;
using bfloat16 = rt::bf16;
using float8_e4m3fn = rt::e4m3;
using float8_e5m2 = rt::e5m2;
using float8_e8m0fnu = rt::e8m0;

// NVRTC declares two of these itself, and where a call could mean either, a template gives way.
template <class = void>
JITFORM_INLINE void* memcpy(void* to, void const* from, size_t size) {
  rt::copy_bytes(static_cast<char*>(to), static_cast<char const*>(from), rt::i64(size));
  return to;
}

JITFORM_INLINE int memcmp(void const* a, void const* b, size_t size) {
  return rt::compare_bytes(static_cast<char const*>(a), static_cast<char const*>(b), rt::i64(size));
}

template <class = void>
JITFORM_INLINE void* memset(void* to, int byte, size_t size) {
  for (size_t i = 0; i < size; ++i) static_cast<char*>(to)[i] = char(byte);
  return to;
}

template <class To, class From>
constexpr To bit_cast(From const& from) {
  return __builtin_bit_cast(To, from);
}

template <class T>
struct numeric_limits {
  static constexpr T max() {
    if constexpr (rt::floating<T>) {
      return sizeof(T) == 4 ? T(FLT_MAX) : T(DBL_MAX);
    } else {
      return rt::max_of<T>;
    }
  }
  static constexpr T lowest() { return rt::floating<T> ? -max() : T(-max() - 1); }
  static constexpr T min() {
    return rt::floating<T> ? T(sizeof(T) == 4 ? FLT_MIN : DBL_MIN) : lowest();
  }
  static constexpr T epsilon() { return T(sizeof(T) == 4 ? FLT_EPSILON : DBL_EPSILON); }
  static constexpr T infinity() { return rt::infinity<T>; }
  static constexpr T quiet_NaN() { return rt::quiet_nan<T>; }  // NOLINT(*-identifier-naming)
};

}  // namespace jitform::udf_library

using namespace jitform::udf_library;
