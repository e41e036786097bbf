// Rounding of integers and floats, to a number of decimal places that may differ from row to row.
#pragma once

#include "core.hpp"

namespace jitform::rt {

using native::ceil;
using native::floor;

template <class T>
JITFORM_INLINE T trunc(T x) {
  if constexpr (floating<T>) return native::trunc(x);
  return x;
}

template <class T>
JITFORM_INLINE T round(T x) {
  if constexpr (floating<T>) return native::round_half_away(x);
  return x;
}

/// The float64 nearest to ten to the power, or infinity.
JITFORM_INLINE f64 real_power_of_ten(u32 exponent) {
#define JITFORM_TEN(tens)                                                                    \
  1e##tens##0, 1e##tens##1, 1e##tens##2, 1e##tens##3, 1e##tens##4, 1e##tens##5, 1e##tens##6, \
      1e##tens##7, 1e##tens##8, 1e##tens##9
#define JITFORM_HUNDRED(h)                                                                       \
  JITFORM_TEN(h##0), JITFORM_TEN(h##1), JITFORM_TEN(h##2), JITFORM_TEN(h##3), JITFORM_TEN(h##4), \
      JITFORM_TEN(h##5), JITFORM_TEN(h##6), JITFORM_TEN(h##7), JITFORM_TEN(h##8),                \
      JITFORM_TEN(h##9)
  static constexpr f64 powers[] = {JITFORM_HUNDRED(0),
                                   JITFORM_HUNDRED(1),
                                   JITFORM_HUNDRED(2),
                                   1e300,
                                   1e301,
                                   1e302,
                                   1e303,
                                   1e304,
                                   1e305,
                                   1e306,
                                   1e307,
                                   1e308,
                                   infinity<f64>};
#undef JITFORM_HUNDRED
#undef JITFORM_TEN
  return powers[exponent < 309 ? exponent : 309];
}

// Scales, rounds and scales back in float64, which is what DuckDB does.
template <bool HalfAway, floating T>
JITFORM_INLINE T float_to_places(T x, i32 places) {
  f64 const unit = real_power_of_ten(magnitude(places));
  f64 const scaled = places < 0 ? x / unit : x * unit;
  f64 const whole = HalfAway ? round(scaled) : trunc(scaled);
  f64 const back = places < 0 ? whole * unit : whole / unit;
  f64 const rounded = whole == 0 ? whole : back;
  // With nothing to round off, only the scaling can have passed the largest float.
  bool const is_kept = (whole == scaled) & (native::abs(back) == infinity<f64>);
  return (native::abs(scaled) < infinity<f64>)&!is_kept ? T(rounded) : x;
}

template <bool HalfAway, class T>
JITFORM_INLINE result<T> integer_to_places(T x, i32 places) {
  if (places >= 0) return {.value = x};
  u32 const zeros = magnitude(places);
  if (zeros > 19) return {};  // Half of such a unit is beyond any signed integer.
  u64 const unit = u64(real_power_of_ten(zeros));
  u64 const size = magnitude(x);
  u64 const rest = size % unit;
  u64 const rounded = size - rest + (HalfAway && rest >= unit - rest ? unit : 0);
  return {.value = T(x < 0 ? -rounded : rounded), .overflow = rounded > u64(max_of<T>) + (x < 0)};
}

template <class T>
JITFORM_INLINE auto trunc(T x, i32 places) {
  if constexpr (floating<T>) {
    return float_to_places<false>(x, places);
  } else {
    return integer_to_places<false>(x, places);
  }
}

template <class T>
JITFORM_INLINE auto round(T x, i32 places) {
  if constexpr (floating<T>) {
    return float_to_places<true>(x, places);
  } else {
    return integer_to_places<true>(x, places);
  }
}

}  // namespace jitform::rt
