// Counts of ticks: dividing them toward the past, and putting them together without wrapping.
// `Day` is the number of ticks in a day, which is 1 for a date32.
#pragma once

#include "core.hpp"
#include "time/names.hpp"

namespace jitform::rt::times {

inline constexpr i64 seconds_per_day = 86'400;

struct division {
  i64 quotient;
  i64 rest;  ///< Never negative.
};

template <i64 Divisor>
JITFORM_INLINE division floored(i64 x) {
  if constexpr (Divisor < 8192) {
    i64 const rest = x % Divisor;
    return {x / Divisor - (rest < 0), rest < 0 ? rest + Divisor : rest};
  } else {
    // Vectors cannot divide 64-bit integers. The quotient is below 2^50, so a float's is within 1.
    i64 const guess = i64(native::floor(f64(x) * (1.0 / f64(Divisor))));
    i64 const rest = i64(u64(x) - u64(guess) * u64(Divisor));
    bool const under = rest < 0;
    bool const over = rest >= Divisor;
    return {guess - under + over, rest + (under ? Divisor : 0) - (over ? Divisor : 0)};
  }
}

/// `whole * Size + rest`, where `rest` is from 0 to below `Size`.
template <i64 Size>
JITFORM_INLINE result<i64> joined(i64 whole, i64 rest = 0) {
  constexpr i64 least = min_of<i64> / Size - (min_of<i64> % Size != 0);
  i64 const value = i64(u64(whole) * u64(Size) + u64(rest));
  bool const wrapped = (whole < least) | (whole > max_of<i64> / Size) | ((value ^ whole) < 0);
  return {.value = value, .overflow = wrapped};
}

template <class T>
JITFORM_INLINE result<T> narrowed(result<i64> x) {
  return {.value = T(x.value),
          .overflow = bool(x.overflow | (x.value != T(x.value))),
          .invalid = x.invalid};
}

/// The narrowest type for the days that 64 bits of such ticks can reach.
template <i64 Day>
using day_number = either<(Day == 1 || Day > (i64{1} << 33)), i32, i64>;

template <i64 Day>
struct day_and_time {
  day_number<Day> day;  ///< Since 1970.
  i64 ticks;            ///< Since midnight.
};

template <i64 Day>
JITFORM_INLINE day_and_time<Day> split(i64 x) {
  division const days = floored<Day>(x);
  return {day_number<Day>(days.quotient), days.rest};
}

}  // namespace jitform::rt::times
