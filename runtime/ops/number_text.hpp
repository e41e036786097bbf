// Casts between text and the exact types: booleans, integers and decimals.
#pragma once

#include "text/digits.hpp"
#include "text/numbers.hpp"
#include "text/signed_numbers.hpp"

namespace jitform::rt {

JITFORM_INLINE text boolean_to_text(bool x) { return x ? text{"true", 4} : text{"false", 5}; }

template <class T>
JITFORM_INLINE char* put_unscaled(char* out, T x, int digits, int scale) {
  if (scale == 0) return put_whole_number(out, x, digits);
  T const unit = power_of_ten<T>(scale);
  // As in DuckDB, a type with no whole digits has no zero before the point.
  if (digits > scale) out = put_whole_number(out, x / unit, digits - scale);
  *out = '.';
  return put_fixed_digits(out + 1, x % unit, scale);
}

template <class T>
JITFORM_OUTLINE char* put_wide_unscaled(char* out, T x, int digits, int scale) {
  return put_unscaled(out, x, digits, scale);
}

/// An integer, or a decimal's unscaled value.
template <class T>
JITFORM_INLINE text number_to_text(scratch& memory, int digits, int scale, T x) {
  char* const start = reserve(memory, digits + 2);
  if (start == nullptr) return {};
  *start = '-';
  char* out = start + (x < 0);
  if constexpr (sizeof(T) <= 8) {
    out = put_unscaled(out, u64{magnitude(x)}, digits, scale);
  } else if (scale < 18 && magnitude(x) < ten_to<u128, 18>) {
    // Most wide values fit a word, where dividing by a constant is a multiplication, not a call.
    out = put_unscaled(out, u64(magnitude(x)), 18, scale);
  } else {
    out = put_wide_unscaled(out, magnitude(x), digits, scale);
  }
  return keep(memory, out - start);
}

/// Whether `s` is the lower-case `word`, or its first letter, in either case.
JITFORM_INLINE bool is_word_or_initial(text s, text word) {
  if (s.size != 1 && s.size != word.size) return false;
  for (i64 i = 0; i < s.size; ++i) {
    if ((s.data[i] | 0x20) != word.data[i]) return false;
  }
  return true;
}

JITFORM_OUTLINE result<bool> text_to_boolean(text s) {
  bool const yes =
      s == text{"1", 1} || is_word_or_initial(s, {"true", 4}) || is_word_or_initial(s, {"yes", 3});
  bool const no =
      s == text{"0", 1} || is_word_or_initial(s, {"false", 5}) || is_word_or_initial(s, {"no", 2});
  return {.value = yes, .invalid = !yes && !no};
}

/// An integer that is more than a sign and digits: `0x1F`, `0b11`, `1_000`, `2.5` or `1e3`.
JITFORM_OUTLINE result<i128> unusual_integer_in(text s, bool has_negatives) {
  text const bare = without_blanks(s);
  char const base = bare.size > 2 && bare.data[0] == '0' ? char(bare.data[1] | 0x20) : '\0';
  if (base == 'x' || base == 'b') {
    // As in DuckDB, no blank may follow.
    result<u64> const bits = bit_pattern_in(from(s, bare.data + 2 - s.data), base == 'x' ? 4 : 1);
    return {.value = bits.value, .overflow = bits.overflow, .invalid = bits.invalid};
  }
  written_number const number = number_in(bare);
  if (number.invalid) return {.invalid = true};
  result<i128> const size = scaled_magnitude(number, 0, ten_to<i128, 20>);
  return {.value = number.is_negative ? -size.value : size.value,
          .overflow = size.overflow || (number.is_negative && !has_negatives)};
}

template <class To>
JITFORM_INLINE result<To> with_sign(result<u64> size, bool is_negative) {
  u64 const most =
      u64(max_of<To>) * (is_signed<To> || !is_negative) + (is_signed<To> && is_negative);
  u64 const sign = -u64{is_negative};
  return {.value = To((size.value ^ sign) - sign),
          .overflow = bool(size.overflow | (size.value > most))};
}

template <class To>
JITFORM_OUTLINE result<To> any_text_to_integer(text s) {
  text digits = without_blanks(s);
  bool const is_negative = take_sign(digits);
  result<u64> const number = whole_number_in(digits);
  if (!number.invalid) return with_sign<To>(number, is_negative);
  result<i128> const wide = unusual_integer_in(s, is_signed<To>);
  return {.value = To(wide.value),
          .overflow = wide.overflow || wide.value != To(wide.value),
          .invalid = wide.invalid};
}

template <class To>
JITFORM_INLINE result<To> text_to_integer(text s) {
  if (s.size <= 0) return {.invalid = true};
  plain_number const number = plain_number_in<false>(s);
  if (!number.is_plain) [[unlikely]]
    return u8(s.data[0]) > '9' ? result<To>{.invalid = true} : any_text_to_integer<To>(s);
  if (is_same<To, i64> && s.size <= 16)
    return {.value = To(number.is_negative ? -number.digits : number.digits)};
  return with_sign<To>({.value = number.digits}, number.is_negative);
}

/// Exact, whatever the exponent and the number of digits, and then rounded half away from zero.
template <class To>
JITFORM_OUTLINE result<To> any_text_to_decimal(i64 digits, i64 scale, text s) {
  written_number const number = number_in(s);
  if (number.invalid) return {.invalid = true};
  result<To> const size = scaled_magnitude(number, scale, power_of_ten<To>(digits - 1));
  return {.value = number.is_negative ? -size.value : size.value, .overflow = size.overflow};
}

template <class To>
JITFORM_INLINE result<To> text_to_decimal(i64 digits, i64 scale, text s) {
  plain_number const number = plain_number_in<true>(s);
  i64 const missing = scale - number.places;
  if (!number.is_plain || u64(missing) > 18) [[unlikely]]
    return any_text_to_decimal<To>(digits, scale, s);
  static constexpr u64 tens[] = {ten_to<u64, 0>,  ten_to<u64, 1>,  ten_to<u64, 2>,  ten_to<u64, 3>,
                                 ten_to<u64, 4>,  ten_to<u64, 5>,  ten_to<u64, 6>,  ten_to<u64, 7>,
                                 ten_to<u64, 8>,  ten_to<u64, 9>,  ten_to<u64, 10>, ten_to<u64, 11>,
                                 ten_to<u64, 12>, ten_to<u64, 13>, ten_to<u64, 14>, ten_to<u64, 15>,
                                 ten_to<u64, 16>, ten_to<u64, 17>, ten_to<u64, 18>};
  u128 const size = u128{number.digits} * tens[missing];
  modular<To> const sign = -modular<To>{number.is_negative};
  return {.value = To((modular<To>(size) ^ sign) - sign),
          .overflow = size >= power_of_ten<u128>(digits)};
}

}  // namespace jitform::rt
