// Counts of ticks: dividing them toward the past, and putting them together without wrapping.
// `day_ticks` is the number of ticks in a day, which is 1 for a date32.
#pragma once

#include "integers_as_floats.hpp"
#include "time/names.hpp"

namespace jitform::rt::times {

inline constexpr i64 seconds_per_day = 86'400;

struct division {
  i64 quotient;
  i64 rest;  ///< Never negative.
};

JITFORM_INLINE division floored(i64 x, i64 divisor) {
  if (divisor == 1) return {x, 0};
  if (divisor < 8192) {
    i64 const rest = x % divisor;
    return {x / divisor - (rest < 0), rest < 0 ? rest + divisor : rest};
  }
  // Vectors cannot divide 64-bit integers. The quotient is below 2^50, so a float's is within 3/8.
  i64 const guess = nearest_integer(as_float(x) * (1.0 / f64(divisor)));
  i64 const rest = i64(u64(x) - u64(guess) * u64(divisor));
  return {guess - (rest < 0), rest + (rest < 0 ? divisor : 0)};
}

/// `whole * size + rest`, where `rest` is from 0 to below `size`.
JITFORM_INLINE result<i64> joined(i64 whole, i64 size, i64 rest = 0) {
  i64 const most = max_of<i64> / size;
  i64 const least = -most - 1;
  i64 const value = i64(u64(whole) * u64(size) + u64(rest));
  bool const wrapped = (whole < least) | (whole > most) | ((value ^ whole) < 0);
  return {.value = value, .overflow = wrapped};
}

template <class T>
JITFORM_INLINE result<T> narrowed(result<i64> x) {
  return {.value = T(x.value),
          .overflow = bool(x.overflow | (x.value != T(x.value))),
          .invalid = x.invalid};
}

}  // namespace jitform::rt::times
