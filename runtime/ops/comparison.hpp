// Comparisons. Floats have a total order here: NaN equals itself and is above everything else.
#pragma once

#include "core.hpp"

namespace jitform::rt {

template <class T>
JITFORM_INLINE bool equal(T a, T b) {
  if constexpr (floating<T>) return (a == b) | ((a != a) & (b != b));
  return a == b;
}

template <class T>
JITFORM_INLINE bool less(T a, T b) {
  if constexpr (floating<T>) {
    // Beside a constant, either way round, this is one instruction.
    if (!native::is_constant(b) || b != b) return !(a >= b) & (a == a);
  }
  return a < b;
}

template <class T>
JITFORM_INLINE bool not_equal(T a, T b) {
  return !equal(a, b);
}

template <class T>
JITFORM_INLINE bool less_equal(T a, T b) {
  return !less(b, a);
}

template <class T>
JITFORM_INLINE bool greater(T a, T b) {
  return less(b, a);
}

template <class T>
JITFORM_INLINE bool greater_equal(T a, T b) {
  return !less(a, b);
}

template <class T>
JITFORM_INLINE bool is_distinct(maybe<T> const& a, maybe<T> const& b) {
  return (a.valid != b.valid) | (a.valid & !equal(a.value, b.value));
}

// Of two that are equal, like 0.0 and -0.0, these keep the first.
template <class T>
JITFORM_INLINE result<T> greater_of(maybe<T> const& a, maybe<T> const& b) {
  bool const second = !a.valid | (b.valid & less(a.value, b.value));
  return {.value = second ? T(b.value) : T(a.value), .valid = bool(a.valid | b.valid)};
}

template <class T>
JITFORM_INLINE result<T> lesser_of(maybe<T> const& a, maybe<T> const& b) {
  bool const second = !a.valid | (b.valid & less(b.value, a.value));
  return {.value = second ? T(b.value) : T(a.value), .valid = bool(a.valid | b.valid)};
}

}  // namespace jitform::rt
