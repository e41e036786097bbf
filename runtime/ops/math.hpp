// Real functions, and the operands for which they have no value. A NaN gives a NaN.
#pragma once

#include "core.hpp"
#include "transcendental.hpp"

namespace jitform::rt {

using native::acosh;
using native::asinh;
using native::atan;
using native::atan2;
using native::cbrt;
using native::cosh;
using native::erf;
using native::exp;
using native::sinh;
using native::tanh;

template <floating T>
JITFORM_INLINE bool isnan(T x) {
  return x != x;
}

template <floating T>
JITFORM_INLINE bool isinf(T x) {
  return native::abs(x) == infinity<T>;
}

template <floating T>
JITFORM_INLINE bool isfinite(T x) {
  return native::abs(x) < infinity<T>;
}

template <floating T>
JITFORM_INLINE result<T> sqrt(T x) {
  return {.value = native::sqrt(x), .invalid = x < 0};
}

/// A constant exponent of 2 or 1/2 leaves one instruction. Any other way to one has the same bits.
template <floating T>
JITFORM_INLINE T pow(T x, T y) {
  T const root = isinf(x) ? infinity<T> : native::sqrt(x + T(0));
  T const general = native::pow(x, y);
  T const unless_square = y == T(0.5) ? root : general;
  return y == 2 ? x * x : unless_square;
}

template <floating T>
JITFORM_INLINE result<T> ln(T x) {
  return {.value = native::log(x), .invalid = x <= 0};
}

template <floating T>
JITFORM_INLINE result<T> log2(T x) {
  return {.value = native::log2(x), .invalid = x <= 0};
}

template <floating T>
JITFORM_INLINE result<T> log10(T x) {
  return {.value = native::log10(x), .invalid = x <= 0};
}

template <floating T>
JITFORM_INLINE result<T> log_base(T base, T x) {
  return {.value = T(native::log10(f64(x)) / native::log10(f64(base))),
          .invalid = bool((x <= 0) | (base <= 0) | (base == 1))};
}

template <floating T>
JITFORM_INLINE result<T> sin(T x) {
  return {.value = native::sin(x), .invalid = isinf(x)};
}

template <floating T>
JITFORM_INLINE result<T> cos(T x) {
  return {.value = native::cos(x), .invalid = isinf(x)};
}

template <floating T>
JITFORM_INLINE result<T> tan(T x) {
  return {.value = native::tan(x), .invalid = isinf(x)};
}

template <floating T>
JITFORM_INLINE result<T> cot(T x) {
  return {.value = T(1 / native::tan(f64(x))), .invalid = bool(isinf(x) | (x == 0))};
}

template <floating T>
JITFORM_INLINE result<T> asin(T x) {
  return {.value = native::asin(x), .invalid = native::abs(x) > 1};
}

template <floating T>
JITFORM_INLINE result<T> acos(T x) {
  return {.value = native::acos(x), .invalid = native::abs(x) > 1};
}

template <floating T>
JITFORM_INLINE result<T> atanh(T x) {
  return {.value = native::atanh(x), .invalid = native::abs(x) > 1};
}

inline constexpr f64 half_turn = 0x1.921FB54442D18p1;

template <floating T>
JITFORM_INLINE T radians(T x) {
  return T(x * (half_turn / 180));
}

template <floating T>
JITFORM_INLINE T degrees(T x) {
  return T(x * (180 / half_turn));
}

}  // namespace jitform::rt
