// Three-valued logic and choices. Every operand has been computed; which of their failures count
// is in the operation's row, not here.
#pragma once

#include "core.hpp"

namespace jitform::rt {

JITFORM_INLINE bool is_true(maybe<bool> const& x) { return x.valid & x.value; }
JITFORM_INLINE bool is_false(maybe<bool> const& x) { return x.valid & !x.value; }
JITFORM_INLINE bool logical_not(bool x) { return !x; }

JITFORM_INLINE result<bool> logical_and(maybe<bool> const& a, maybe<bool> const& b) {
  bool const decided = is_false(a) | is_false(b);
  return {.value = !decided, .valid = bool(decided | (a.valid & b.valid))};
}

JITFORM_INLINE result<bool> logical_or(maybe<bool> const& a, maybe<bool> const& b) {
  bool const decided = is_true(a) | is_true(b);
  return {.value = decided, .valid = bool(decided | (a.valid & b.valid))};
}

template <class T>
JITFORM_INLINE bool is_null(maybe<T> const& x) {
  return !x.valid;
}

template <class T>
JITFORM_INLINE result<T> if_else(maybe<bool> const& condition, maybe<T> const& a,
                                 maybe<T> const& b) {
  bool const first = is_true(condition);
  return {.value = first ? T(a.value) : T(b.value),
          .valid = bool((first & a.valid) | (!first & b.valid))};
}

template <class T>
JITFORM_INLINE result<T> if_null(maybe<T> const& a, maybe<T> const& b) {
  return {.value = a.valid ? T(a.value) : T(b.value), .valid = bool(a.valid | b.valid)};
}

template <class T>
JITFORM_INLINE result<T> try_value(maybe<T> const& x) {
  return {.value = x.value, .valid = x.valid};
}

template <class T>
JITFORM_INLINE result<T> require_valid(maybe<T> const& x) {
  return {.value = x.value, .invalid = !x.valid};
}

}  // namespace jitform::rt
