// The gamma function. Its poles, and results beyond the floats, are not left to the library, which
// is slow there or loses the sign.
#pragma once

#include "core.hpp"
#include "transcendental.hpp"

namespace jitform::rt {

JITFORM_INLINE result<f64> gamma(f64 x) {
  f64 const whole = native::floor(x);
  f64 const size = native::abs(native::unmended::tgamma(x));
  f64 const value = (x < 0) & (native::floor(whole / 2) != whole / 2) ? -size : size;
  return {.value = (x < 0) & (x == whole) ? quiet_nan<f64> : value, .invalid = x == 0};
}

JITFORM_INLINE result<f64> lgamma(f64 x) {
  bool const is_pole = (x <= 0) & (x == native::floor(x));
  f64 const value = native::unmended::lgamma(is_pole ? 1.0 : x);
  return {.value = is_pole ? infinity<f64> : value, .invalid = x == 0};
}

}  // namespace jitform::rt
