// The usual math functions for UDFs, under their C names and overloaded as in C++. They are the
// ones that expressions use, so they vectorise and give the same bits.
#pragma once

#include "core.hpp"
#include "transcendental.hpp"

// Templates all, so that a UDF pays only for those that it calls.
#define JITFORM_UNARY(name, function) \
  template <class T>                  \
  JITFORM_INLINE real<T> name(T x) {  \
    return function(real<T>(x));      \
  }                                   \
  template <class T>                  \
  JITFORM_INLINE float name##f(T x) { \
    return function(float(x));        \
  }
#define JITFORM_BINARY(name, function)             \
  template <class A, class B>                      \
  JITFORM_INLINE real<A, B> name(A a, B b) {       \
    return function(real<A, B>(a), real<A, B>(b)); \
  }                                                \
  template <class A, class B>                      \
  JITFORM_INLINE float name##f(A a, B b) {         \
    return function(float(a), float(b));           \
  }
#define JITFORM_NATIVE(name) JITFORM_UNARY(name, rt::native::name)

// NOLINTBEGIN(readability-identifier-naming): the names are C's.
#define M_E 2.718281828459045
#define M_LN2 0.6931471805599453
#define M_LN10 2.302585092994046
#define M_PI 3.141592653589793
#define M_PI_2 1.5707963267948966
#define M_SQRT2 1.4142135623730951
#define INFINITY ::jitform::rt::infinity<float>
#define NAN ::jitform::rt::quiet_nan<float>
// NOLINTEND(readability-identifier-naming)

namespace jitform::udf_library {

template <class... T>
using real = rt::either<(rt::is_same<T, float> && ...), float, double>;

// clang-format off
JITFORM_NATIVE(sin) JITFORM_NATIVE(cos) JITFORM_NATIVE(tan)
JITFORM_NATIVE(asin) JITFORM_NATIVE(acos) JITFORM_NATIVE(atan)
JITFORM_NATIVE(sinh) JITFORM_NATIVE(cosh) JITFORM_NATIVE(tanh)
JITFORM_NATIVE(asinh) JITFORM_NATIVE(acosh) JITFORM_NATIVE(atanh)
JITFORM_NATIVE(exp) JITFORM_NATIVE(exp2) JITFORM_NATIVE(exp10) JITFORM_NATIVE(expm1)
JITFORM_NATIVE(log) JITFORM_NATIVE(log2) JITFORM_NATIVE(log10) JITFORM_NATIVE(log1p)
JITFORM_NATIVE(sqrt) JITFORM_NATIVE(cbrt) JITFORM_NATIVE(erf)
JITFORM_NATIVE(floor) JITFORM_NATIVE(ceil) JITFORM_NATIVE(trunc)
JITFORM_UNARY(fabs, rt::native::abs)
JITFORM_UNARY(round, rt::native::round_half_away)
JITFORM_UNARY(rint, rt::native::round_half_even)
JITFORM_UNARY(nearbyint, rt::native::round_half_even)
JITFORM_UNARY(rsqrt, 1 / rt::native::sqrt)
JITFORM_UNARY(erfc, rt::native::erfc)
JITFORM_UNARY(lgamma, rt::native::lgamma)
JITFORM_UNARY(tgamma, rt::native::tgamma)
JITFORM_BINARY(pow, rt::native::pow) JITFORM_BINARY(atan2, rt::native::atan2)
JITFORM_BINARY(fmod, rt::native::fmod) JITFORM_BINARY(hypot, rt::native::hypot)
JITFORM_BINARY(fmin, rt::native::fmin) JITFORM_BINARY(fmax, rt::native::fmax)
JITFORM_BINARY(copysign, rt::native::copysign)

template <class T> constexpr bool isnan(T x) { return x != x; }
template <class T> JITFORM_INLINE bool isinf(T x) { return fabs(x) == INFINITY; }
template <class T> JITFORM_INLINE bool isfinite(T x) { return fabs(x) < INFINITY; }
template <class T> JITFORM_INLINE bool signbit(T x) { return copysign(real<T>(1), x) < 0; }
template <class T> JITFORM_INLINE long lround(T x) { return long(round(x)); }
template <class T> JITFORM_INLINE long long llround(T x) { return lround(x); }
template <class T> JITFORM_INLINE long lrint(T x) { return long(rint(x)); }
template <class T> JITFORM_INLINE long long llrint(T x) { return lrint(x); }
template <class T> JITFORM_INLINE long lroundf(T x) { return lround(float(x)); }
template <class T> JITFORM_INLINE long long llroundf(T x) { return lround(float(x)); }
template <class T> JITFORM_INLINE long lrintf(T x) { return lrint(float(x)); }
template <class T> JITFORM_INLINE long long llrintf(T x) { return lrint(float(x)); }
template <class T> JITFORM_INLINE float ldexpf(T x, int n) { return rt::native::ldexp(float(x), n); }
template <class T> JITFORM_INLINE float frexpf(T x, int* n) { return rt::native::frexp(float(x), n); }
template <class T, class R> JITFORM_INLINE void sincos(T x, R* s, R* c) { *s = sin(R(x)), *c = cos(R(x)); }
template <class T> JITFORM_INLINE void sincosf(T x, float* s, float* c) { sincos(x, s, c); }
template <class T> JITFORM_INLINE real<T> ldexp(T x, int n) { return rt::native::ldexp(x, n); }
template <class T> JITFORM_INLINE real<T> frexp(T x, int* n) { return rt::native::frexp(x, n); }
template <class A, class B> constexpr auto min(A a, B b) { return b < a ? b : a; }
template <class A, class B> constexpr auto max(A a, B b) { return a < b ? b : a; }
template <class T> constexpr T clamp(T x, T low, T high) { return min(max(x, low), high); }
// clang-format on

template <class T>
JITFORM_INLINE auto abs(T x) {
  if constexpr (rt::floating<T>) {
    return fabs(x);
  } else {
    return x < 0 ? -x : +x;
  }
}

template <class A, class B, class C>
JITFORM_INLINE real<A, B, C> fma(A a, B b, C c) {
  return rt::native::fma(real<A, B, C>(a), real<A, B, C>(b), real<A, B, C>(c));
}

// NVRTC declares it too, and where a call could mean either, a template gives way.
template <class = void>
JITFORM_INLINE float fmaf(float a, float b, float c) {
  return rt::native::fma(a, b, c);
}

}  // namespace jitform::udf_library

#undef JITFORM_NATIVE
#undef JITFORM_BINARY
#undef JITFORM_UNARY
