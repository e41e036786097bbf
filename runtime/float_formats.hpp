// How each float type lays out its bits, and the conversions between the layouts. They have no
// branches, so they vectorise, and no subnormal passes through a float instruction unless zero is
// the right answer for it, so flush-to-zero changes nothing.
#pragma once

#include "core.hpp"

namespace jitform::rt {

template <class Bits, int ExponentBits, int FractionBits, bool HasInfinity = true>
struct float_format {
  using bits = Bits;
  using word = modular<Bits>;  ///< What the bits are worked on in.

  static constexpr int fraction_bits = FractionBits;
  static constexpr int magnitude_bits = ExponentBits + FractionBits;
  static constexpr int bias = (1 << (ExponentBits - 1)) - 1;
  static constexpr bool has_infinity = HasInfinity;
  /// A format of scales is an exponent alone. It has no sign, no zero and no subnormals.
  static constexpr bool is_scale = FractionBits == 0;

  static constexpr word fraction_mask = (word{1} << FractionBits) - 1;
  static constexpr word magnitude_mask = (word{1} << magnitude_bits) - 1;
  /// The largest finite value. After it comes infinity, or without one the only NaN.
  static constexpr word largest = magnitude_mask - 1 - (HasInfinity ? fraction_mask : 0);
  static constexpr word nan = largest + 1 + (HasInfinity ? (fraction_mask + 1) / 2 : 0);

  /// The exponents of the least and the greatest power of two that it holds.
  static constexpr int min_exponent = is_scale ? -bias : 1 - bias - FractionBits;
  static constexpr int max_exponent = int(largest >> FractionBits) - bias;

  /// Two to a power between those.
  static constexpr word power_of_two(int exponent) {
    int const biased = exponent + bias;
    word const subnormal = word{1} << ((exponent - min_exponent) & (width<word> - 1));
    return is_scale || biased > 0 ? word(biased) << FractionBits : subnormal;
  }
};

template <class T>
struct format_of : T::format {};
template <>
struct format_of<f32> : float_format<u32, 8, 23> {};
template <>
struct format_of<f64> : float_format<u64, 11, 52> {};

/// The value of `bits` in the format `From`, which `To` holds exactly.
template <floating To, class From>
JITFORM_INLINE To decode(typename From::bits bits) {
  using to = format_of<To>;
  using word = to::word;
  constexpr int shift = to::fraction_bits - From::fraction_bits;
  word const size = bits & From::magnitude_mask;
  word const sign = (word{bits} >> From::magnitude_bits) << to::magnitude_bits;

  word made = (size << shift) + (word{to::bias - From::bias} << to::fraction_bits);
  if constexpr (From::is_scale) {
    made = size == 0 ? to::power_of_two(From::min_exponent) : made;
  } else if constexpr (From::bias != to::bias) {
    To const unit = __builtin_bit_cast(To, to::power_of_two(From::min_exponent));
    word const subnormal = __builtin_bit_cast(word, To(i32(size)) * unit);
    made = size <= From::fraction_mask ? subnormal : made;
  }
  if constexpr (!From::has_infinity) {
    made = size > From::largest ? to::nan : made;
  } else if constexpr (From::bias != to::bias) {
    made |= size > From::largest ? to::largest + 1 : 0;
  }
  return __builtin_bit_cast(To, word(sign | made));
}

/// The bits in the format `To` that are nearest to a magnitude, as if it had no largest value.
template <class To, floating From>
JITFORM_INLINE auto rounded_magnitude(typename format_of<From>::word size) {
  using from = format_of<From>;
  using word = from::word;
  constexpr int shift = from::fraction_bits - To::fraction_bits;
  constexpr word half = word{1} << (shift - 1);
  word const rebiased = size - (word{from::bias - To::bias} << from::fraction_bits);

  if constexpr (To::is_scale) {
    // Without a fraction, a tie is between one unit and two, so the even side is the upper.
    constexpr word first_tie =
        (from::power_of_two(To::min_exponent) + from::power_of_two(To::min_exponent + 1)) / 2;
    return size < first_tie ? word{0} : (rebiased + half) >> shift;
  } else {
    word const normal = (rebiased + half - 1 + ((rebiased >> shift) & 1)) >> shift;
    if constexpr (from::bias == To::bias) {
      return normal;
    } else {
      // Adding a number whose last place is the least subnormal rounds to a count of those.
      constexpr word anchor = from::power_of_two(To::min_exponent + from::fraction_bits);
      From const sum = __builtin_bit_cast(From, size) + __builtin_bit_cast(From, word{anchor});
      word const subnormal = __builtin_bit_cast(word, sum) - anchor;
      return size < from::power_of_two(1 - To::bias) ? subnormal : normal;
    }
  }
}

/// `x` in the format `To`, rounded half to even. What is out of range becomes the nearest finite
/// value with `Saturates`, and otherwise an infinity, or NaN where there is none.
template <class To, bool Saturates, floating From>
JITFORM_INLINE To::bits encode(From x) {
  using from = format_of<From>;
  using word = from::word;
  word const bits = __builtin_bit_cast(word, x);
  word const size = bits & from::magnitude_mask;
  constexpr word ceiling = To::largest + !Saturates;

  word made = rounded_magnitude<To, From>(size);
  made = made < ceiling ? made : ceiling;
  made = size > from::largest + 1 ? To::nan : made;
  if constexpr (To::is_scale) {
    bool const has_no_value = size == 0 ? !Saturates : bits != size;
    return typename To::bits(has_no_value ? To::nan : made);
  } else {
    return typename To::bits(made | (bits >> from::magnitude_bits) << To::magnitude_bits);
  }
}

}  // namespace jitform::rt
