// Operations on the bits of integers.
#pragma once

#include "core.hpp"

namespace jitform::rt {

template <class T>
JITFORM_INLINE T bit_and(T a, T b) {
  return a & b;
}

template <class T>
JITFORM_INLINE T bit_or(T a, T b) {
  return a | b;
}

template <class T>
JITFORM_INLINE T bit_xor(T a, T b) {
  return a ^ b;
}

template <class T>
JITFORM_INLINE T bit_not(T x) {
  return T(~x);
}

template <class T, class Places>
JITFORM_INLINE result<T> wrapping_shl(T x, Places places) {
  bool const within = modular<Places>(places) < width<T>;
  return {.value = within ? T(modular<T>(x) << (places & (width<T> - 1))) : T(0),
          .invalid = places < 0};
}

template <class T>
JITFORM_INLINE result<T> shift_right(T x, T places) {
  bool const within = modular<T>(places) < width<T>;
  T const fill = x < 0 ? T(-1) : T(0);
  return {.value = within ? T(x >> (places & (width<T> - 1))) : fill, .invalid = places < 0};
}

template <class T>
JITFORM_INLINE result<T> shift_left(T x, T places) {
  T const shifted = wrapping_shl(x, places).value;
  bool lost = shift_right(shifted, places).value != x;
  if constexpr (sizeof(T) == 16) lost |= shifted >= ten_to<T, 38>;  // It leaves as a decimal.
  return {.value = shifted, .overflow = lost, .invalid = (x | places) < 0};
}

/// By `form`: and, or, xor, and the shifts to the left and the right. It leaves as a decimal.
JITFORM_INLINE result<i128> wide_bits(i64 form, i128 a, i128 b) {
  if (form > 2) return form == 3 ? shift_left(a, b) : shift_right(a, b);
  i128 const made = (form == 1 || form == 2 ? a ^ b : 0) | (form != 2 ? a & b : 0);
  return {.value = made, .overflow = magnitude(made) >= ten_to<u128, 38>};
}

template <class T>
JITFORM_INLINE i8 bit_count(T x) {
  return i8(native::count_ones(modular<T>(x) & (~modular<T>(0) >> (width<modular<T>> - width<T>))));
}

template <class To, class From>
JITFORM_INLINE To reinterpret(From x) {
  return __builtin_bit_cast(To, x);
}

}  // namespace jitform::rt
