// Casts among booleans, integers and floats.
#pragma once

#include "core.hpp"

namespace jitform::rt {

template <class To, class From>
JITFORM_INLINE result<To> cast(From x) {
  if constexpr (is_same<To, bool>) {
    return {.value = x != 0};
  } else if constexpr (floating<To>) {
    To const y = To(x);
    if constexpr (floating<From>) {
      return {.value = y, .overflow = bool((native::abs(y) == infinity<To>)&(y != x))};
    }
    return {.value = y};
  } else if constexpr (floating<From>) {
    // Both bounds are exact. As in DuckDB, the lower one applies before rounding.
    constexpr From above = From(2) * From(max_of<To> / 2 + 1);
    From const whole = native::round_half_even(x);
    bool const fits = (x >= From(min_of<To>)) & (whole < above);
    return {.value = To(fits ? whole : From(0)), .overflow = !fits, .invalid = x != x};
  } else {
    To const y = To(x);
    return {.value = y, .overflow = bool((From(y) != x) | ((y < 0) != (x < 0)))};
  }
}

/// Its operand is always null.
template <class To>
JITFORM_INLINE To null_cast(bool /*nothing*/) {
  return {};
}

}  // namespace jitform::rt
