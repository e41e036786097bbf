// Sums and differences of times whose units already agree. A time of day goes round the clock,
// once in `Period` ticks; for everything else `Period` is 0.
#pragma once

#include "ops/arithmetic.hpp"
#include "time/ticks.hpp"

namespace jitform::rt {

template <class T, i64 Period, class A, class B>
JITFORM_INLINE result<T> time_add(A a, B b) {
  if constexpr (Period != 0) {
    i64 const sum = times::floored<Period>(a).rest + times::floored<Period>(b).rest;
    return {.value = sum >= Period ? sum - Period : sum};
  } else if constexpr (sizeof(A) == sizeof(B)) {
    return add(T(a), T(b));
  } else {
    return times::narrowed<T>(add(i64(a), i64(b)));
  }
}

template <class T, i64 Period, class A, class B>
JITFORM_INLINE result<T> time_subtract(A a, B b) {
  if constexpr (Period != 0) {
    i64 const rest = times::floored<Period>(a).rest - times::floored<Period>(b).rest;
    return {.value = rest < 0 ? rest + Period : rest};
  } else if constexpr (sizeof(A) == sizeof(B)) {
    return subtract(T(a), T(b));
  } else {
    return times::narrowed<T>(subtract(i64(a), i64(b)));
  }
}

JITFORM_INLINE result<i64> duration_multiply(i64 a, i64 b) { return multiply(a, b); }

/// To the nearest tick, and half to even.
JITFORM_INLINE result<i64> duration_divide(i64 ticks, i64 divisor) {
  bool const overflow = (ticks == min_of<i64>)&(divisor == -1);
  i64 const by = overflow | (divisor == 0) ? 1 : divisor;
  i64 const cut = ticks / by;
  bool const rounds_away = 2 * magnitude(ticks % by) + u64(cut & 1) > magnitude(by);
  i64 const away = (ticks ^ by) < 0 ? -1 : 1;
  return {.value = cut + (rounds_away ? away : 0), .valid = divisor != 0, .overflow = overflow};
}

}  // namespace jitform::rt
