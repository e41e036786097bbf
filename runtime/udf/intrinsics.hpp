// CUDA's common device intrinsics, for the compilers that lack them. Those that trade accuracy for
// speed are the accurate functions here.
#pragma once

#include "ops/float_steps.hpp"
#include "udf/math.hpp"

#ifndef __CUDACC_RTC__
// NOLINTBEGIN(bugprone-reserved-identifier, bugprone-macro-parentheses, *-identifier-naming)
namespace jitform::rt {

/// As on a GPU, a NaN gives the highest bit alone, but 0 from a float32 to 32 bits.
template <class To, class From>
JITFORM_INLINE To saturated_integer(From x) {
  if (x != x) return sizeof(To) + sizeof(From) == 8 ? 0 : To(u64{1} << (width<To> - 1));
  if (x <= From(min_of<To>)) return min_of<To>;
  return x >= From(max_of<To>) ? max_of<To> : To(x);
}

/// The nearest float above `x`, or below it.
template <class To, class From>
JITFORM_INLINE To directed_float(From x, bool is_up) {
  using exact = either<floating<From>, f64, i128>;
  To const nearest = To(x);
  bool const is_past = is_up ? exact(nearest) < exact(x) : exact(nearest) > exact(x);
  return is_past ? nextafter(nearest, is_up ? infinity<To> : -infinity<To>) : nearest;
}

}  // namespace jitform::rt

namespace jitform::udf_library {

// Templates all, so that a UDF pays only for those that it calls.
#define JITFORM_INTRINSIC(result, name, parameters, value) \
  template <class = void>                                  \
  JITFORM_INLINE result name parameters {                  \
    return result(value);                                  \
  }
#define JITFORM_ROUNDED(prefix, T)                        \
  JITFORM_INTRINSIC(T, prefix##add_rn, (T a, T b), a + b) \
  JITFORM_INTRINSIC(T, prefix##sub_rn, (T a, T b), a - b) \
  JITFORM_INTRINSIC(T, prefix##mul_rn, (T a, T b), a* b)  \
  JITFORM_INTRINSIC(T, prefix##div_rn, (T a, T b), a / b) \
  JITFORM_INTRINSIC(T, prefix##rcp_rn, (T x), 1 / x)      \
  JITFORM_INTRINSIC(T, prefix##sqrt_rn, (T x), sqrt(x))
#define JITFORM_TO_INTEGER(name, To, From)                                                   \
  JITFORM_INTRINSIC(To, name##_rn, (From x),                                                 \
                    rt::saturated_integer<To>(rt::native::round_half_even(x)))               \
  JITFORM_INTRINSIC(To, name##_rz, (From x), rt::saturated_integer<To>(x))                   \
  JITFORM_INTRINSIC(To, name##_ru, (From x), rt::saturated_integer<To>(rt::native::ceil(x))) \
  JITFORM_INTRINSIC(To, name##_rd, (From x), rt::saturated_integer<To>(rt::native::floor(x)))
#define JITFORM_TO_FLOAT(name, To, From)                                       \
  JITFORM_INTRINSIC(To, name##_rn, (From x), x)                                \
  JITFORM_INTRINSIC(To, name##_rz, (From x), rt::directed_float<To>(x, x < 0)) \
  JITFORM_INTRINSIC(To, name##_ru, (From x), rt::directed_float<To>(x, true))  \
  JITFORM_INTRINSIC(To, name##_rd, (From x), rt::directed_float<To>(x, false))
#define JITFORM_BOTH_WAYS(real, Real, whole, Whole)   \
  JITFORM_TO_INTEGER(__##real##2##whole, Whole, Real) \
  JITFORM_TO_FLOAT(__##whole##2##real, Real, Whole)
#define JITFORM_QUICK(name) JITFORM_INTRINSIC(float, __##name, (float x), name(x))
#define JITFORM_BITS(name, To, From) \
  JITFORM_INTRINSIC(To, name, (From x), __builtin_bit_cast(To, x))

// clang-format off
JITFORM_INTRINSIC(int, __popc, (rt::u32 x), __builtin_popcount(x))
JITFORM_INTRINSIC(int, __popcll, (rt::u64 x), __builtin_popcountl(x))
JITFORM_INTRINSIC(int, __clz, (int x), x == 0 ? 32 : __builtin_clz(x))
JITFORM_INTRINSIC(int, __clzll, (rt::i64 x), x == 0 ? 64 : __builtin_clzl(x))
JITFORM_INTRINSIC(int, __ffs, (int x), x == 0 ? 0 : __builtin_ctz(x) + 1)
JITFORM_INTRINSIC(int, __ffsll, (rt::i64 x), x == 0 ? 0 : __builtin_ctzl(x) + 1)
JITFORM_INTRINSIC(rt::u32, __brev, (rt::u32 x), __builtin_bitreverse32(x))
JITFORM_INTRINSIC(rt::u64, __brevll, (rt::u64 x), __builtin_bitreverse64(x))
JITFORM_INTRINSIC(int, __mulhi, (int a, int b), rt::i64{a} * b >> 32)
JITFORM_INTRINSIC(rt::u32, __umulhi, (rt::u32 a, rt::u32 b), rt::u64{a} * b >> 32)
JITFORM_INTRINSIC(rt::i64, __mul64hi, (rt::i64 a, rt::i64 b), rt::i128{a} * b >> 64)
JITFORM_INTRINSIC(rt::u64, __umul64hi, (rt::u64 a, rt::u64 b), rt::u128{a} * b >> 64)

JITFORM_BITS(__float_as_int, int, float) JITFORM_BITS(__int_as_float, float, int)
JITFORM_BITS(__float_as_uint, rt::u32, float) JITFORM_BITS(__uint_as_float, float, rt::u32)
JITFORM_BITS(__double_as_longlong, rt::i64, double) JITFORM_BITS(__longlong_as_double, double, rt::i64)

JITFORM_BOTH_WAYS(float, float, int, int) JITFORM_BOTH_WAYS(float, float, uint, rt::u32)
JITFORM_BOTH_WAYS(float, float, ll, rt::i64) JITFORM_BOTH_WAYS(float, float, ull, rt::u64)
JITFORM_BOTH_WAYS(double, double, ll, rt::i64) JITFORM_BOTH_WAYS(double, double, ull, rt::u64)
JITFORM_TO_INTEGER(__double2int, int, double) JITFORM_TO_INTEGER(__double2uint, rt::u32, double)
JITFORM_TO_FLOAT(__double2float, float, double)
JITFORM_INTRINSIC(double, __int2double_rn, (int x), x) JITFORM_INTRINSIC(double, __uint2double_rn, (rt::u32 x), x)
JITFORM_INTRINSIC(int, __double2hiint, (double x), __builtin_bit_cast(rt::i64, x) >> 32)
JITFORM_INTRINSIC(int, __double2loint, (double x), __builtin_bit_cast(rt::i64, x))
JITFORM_INTRINSIC(double, __hiloint2double, (int high, int low), __builtin_bit_cast(double, rt::u64(high) << 32 | rt::u32(low)))

JITFORM_ROUNDED(__f, float) JITFORM_ROUNDED(__d, double)
JITFORM_INTRINSIC(float, __fmaf_rn, (float a, float b, float c), fma(a, b, c))
JITFORM_INTRINSIC(double, __fma_rn, (double a, double b, double c), fma(a, b, c))
JITFORM_INTRINSIC(float, __saturatef, (float x), x > 0 ? min(x, 1.0F) : 0.0F)

JITFORM_QUICK(expf) JITFORM_QUICK(exp10f) JITFORM_QUICK(logf) JITFORM_QUICK(log2f)
JITFORM_QUICK(log10f) JITFORM_QUICK(sinf) JITFORM_QUICK(cosf) JITFORM_QUICK(tanf)
JITFORM_INTRINSIC(float, __powf, (float a, float b), powf(a, b))
JITFORM_INTRINSIC(float, __fdividef, (float a, float b), a / b)
JITFORM_INTRINSIC(void, __sincosf, (float x, float* sine, float* cosine), sincosf(x, sine, cosine))

template <class T> JITFORM_INLINE T __ldg(T const* place) { return *place; }
// clang-format on

#undef JITFORM_BITS
#undef JITFORM_QUICK
#undef JITFORM_BOTH_WAYS
#undef JITFORM_TO_FLOAT
#undef JITFORM_TO_INTEGER
#undef JITFORM_ROUNDED
#undef JITFORM_INTRINSIC

}  // namespace jitform::udf_library
// NOLINTEND(bugprone-reserved-identifier, bugprone-macro-parentheses, *-identifier-naming)
#endif
