// Changes of unit among times, and between times and their counts. No zone is looked at here.
#pragma once

#include "time/ticks.hpp"

namespace jitform::rt {

/// Keeps what is left of whole `Period`s, if that is not 0; divides by `Down`; multiplies by `Up`.
template <class To, i64 Period, i64 Down, i64 Up, bool Floors>
JITFORM_INLINE result<To> time_cast(i64 x) {
  if constexpr (Period != 0) x = times::floored<Period>(x).rest;
  x = Floors ? times::floored<Down>(x).quotient : x / Down;
  return times::narrowed<To>(times::joined<Up>(x));
}

template <i64 Down, i64 Up, bool Floors>
JITFORM_INLINE result<i64> epoch_count(i64 x) {
  return time_cast<i64, 0, Down, Up, Floors>(x);
}

template <class T>
JITFORM_INLINE T from_epoch(T count) {
  return count;
}

}  // namespace jitform::rt
