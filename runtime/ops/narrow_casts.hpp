// Casts to and from the narrow floats. `Digits` and `Scale` are a decimal operand's, or else 0.
#pragma once

#include "narrow_floats.hpp"

namespace jitform::rt {

/// `size / fives / 2^places`, cut to at least 38 bits, the last of which is set if any was lost.
JITFORM_OUTLINE f64 sticky_quotient(u128 size, u128 fives, int places) {
  if (size == 0) return 0;
  int exponent = -places;
  for (; size >> 127 == 0; size <<= 1) --exponent;
  u128 quotient = size / fives;
  bool lost = quotient * fives != size;
  for (; quotient >> 53 != 0; quotient >>= 1, ++exponent) lost |= (quotient & 1) != 0;
  return f64(u64(quotient) | lost) * from_bits<f64>(format_of<f64>::power_of_two(exponent));
}

/// Something that rounds to a narrow float just as the operand's exact value would.
template <int Digits, int Scale, class T>
JITFORM_INLINE auto narrowing_operand(T x) {
  if constexpr (Scale == 0 && sizeof(T) <= 8) {
    return x;
  } else if constexpr (Digits <= 15) {
    // With so few digits, a quotient that is not a tie is too far from one to be rounded onto it.
    return f64(x) / f64(ten_to<i64, Scale>);
  } else {
    f64 const size = sticky_quotient(magnitude(x), ten_to<u128, Scale> >> Scale, Scale);
    return x < 0 ? -size : size;
  }
}

template <narrow_float To, int Digits, int Scale, class From>
JITFORM_INLINE To to_narrow(From x) {
  return To(narrowing_operand<Digits, Scale>(x));
}

template <narrow_float To, int Digits, int Scale, class From>
JITFORM_INLINE To saturating_cast(From x) {
  return saturated<To>(narrowing_operand<Digits, Scale>(x));
}

template <floating To, narrow_float From>
JITFORM_INLINE To from_narrow(From x) {
  return decode<To, typename From::format>(x.bits);
}

}  // namespace jitform::rt
