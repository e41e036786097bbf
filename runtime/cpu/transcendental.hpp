// Transcendental functions on a CPU. The back end gives each name vector forms and binds them all
// to SLEEF, in the family whose results are the same at every width.
#pragma once

#include "target.hpp"

#define JITFORM_REAL_FUNCTION(name, T, parameters) \
  [[gnu::const]] T name parameters noexcept __asm__("jitform_math_" #name "_" #T "x1");
#define JITFORM_UNARY(name) \
  JITFORM_REAL_FUNCTION(name, f32, (f32)) JITFORM_REAL_FUNCTION(name, f64, (f64))
#define JITFORM_BINARY(name) \
  JITFORM_REAL_FUNCTION(name, f32, (f32, f32)) JITFORM_REAL_FUNCTION(name, f64, (f64, f64))

namespace jitform::rt::native {

// clang-format off
JITFORM_UNARY(sin) JITFORM_UNARY(cos)
JITFORM_UNARY(asin) JITFORM_UNARY(acos) JITFORM_UNARY(atan) JITFORM_BINARY(atan2)
JITFORM_UNARY(sinh) JITFORM_UNARY(cosh) JITFORM_UNARY(acosh)
JITFORM_UNARY(exp) JITFORM_UNARY(exp2) JITFORM_UNARY(exp10) JITFORM_UNARY(expm1)
JITFORM_UNARY(log) JITFORM_UNARY(log2) JITFORM_UNARY(log10) JITFORM_UNARY(log1p)
JITFORM_UNARY(cbrt) JITFORM_BINARY(pow) JITFORM_UNARY(erf)

// Near zero these round to `x` itself. SLEEF's are over an ULP off there, or lose the sign.
namespace unmended { JITFORM_UNARY(tan) JITFORM_UNARY(tanh) JITFORM_UNARY(asinh) JITFORM_UNARY(atanh) }
#define JITFORM_MENDED(name) \
  JITFORM_INLINE f32 name(f32 x) { return abs(x) < 0x1p-13F ? x : unmended::name(x); } \
  JITFORM_INLINE f64 name(f64 x) { return abs(x) < 0x1p-27 ? x : unmended::name(x); }
JITFORM_MENDED(tan) JITFORM_MENDED(tanh) JITFORM_MENDED(asinh) JITFORM_MENDED(atanh)
// ops/gamma.hpp mends these.
namespace unmended { JITFORM_UNARY(tgamma) JITFORM_UNARY(lgamma) }

// Only UDFs call these. Those that are not an instruction come from the C library.
template <class T> JITFORM_INLINE T fmin(T a, T b) { return __builtin_elementwise_minnum(a, b); }
template <class T> JITFORM_INLINE T fmax(T a, T b) { return __builtin_elementwise_maxnum(a, b); }
template <class T> JITFORM_INLINE T copysign(T a, T b) { return __builtin_elementwise_copysign(a, b); }
template <class T> JITFORM_INLINE T hypot(T a, T b) { return __builtin_hypot(a, b); }
template <class T> JITFORM_INLINE T erfc(T x) { return __builtin_erfc(x); }
template <class T> JITFORM_INLINE T lgamma(T x) { return __builtin_lgamma(x); }
template <class T> JITFORM_INLINE T tgamma(T x) { return __builtin_tgamma(x); }
template <class T> JITFORM_INLINE f64 ldexp(T x, int exponent) { return __builtin_ldexp(x, exponent); }
template <class T> JITFORM_INLINE f64 frexp(T x, int* exponent) { return __builtin_frexp(x, exponent); }
// clang-format on

}  // namespace jitform::rt::native

#undef JITFORM_MENDED
#undef JITFORM_BINARY
#undef JITFORM_UNARY
#undef JITFORM_REAL_FUNCTION
