// Casts between text and floats. What is unusual goes to the host's libraries.
#pragma once

#include "host_text.hpp"
#include "text/float_digits.hpp"
#include "text/signed_numbers.hpp"

namespace jitform::rt {

template <floating T>
JITFORM_INLINE text float_to_text(scratch& memory, T x) {
  char* const out = reserve(memory, longest_float);
  if (out == nullptr) return {};
  if (is_same<T, f64> && is_printed_plainly(x)) return keep(memory, put_shortest(out, x) - out);
  return keep(memory, is_same<T, f32> ? jitform_print_f32(x, out) : jitform_print_f64(x, out));
}

/// Like `1.5e-07`, with the sign and the two digits that `printf` gives an exponent.
JITFORM_INLINE plain_number scientific_number_in(text s) {
  if (s.size < 5) return {};
  char const* const mark = s.data + s.size - 4;
  u64 const tens = u8(mark[2] - '0');
  u64 const ones = u8(mark[3] - '0');
  if ((mark[0] | 0x20) != 'e' || u8((mark[1] - '+') & ~2) != 0 || tens > 9 || ones > 9) return {};
  plain_number number = plain_number_in<true>(before(s, s.size - 4));
  number.places += (mark[1] - ',') * i64(10 * tens + ones);
  i64 const zeros = number.places < 0 ? -number.places : 0;
  if (zeros > 18 || number.places > 31) return {};
  u128 const digits = u128{number.digits} * (five_to(zeros).value << zeros);
  return {u64(digits), number.places + zeros, number.is_negative,
          number.is_plain && digits < ten_to<u64, 19>};
}

template <floating To>
JITFORM_OUTLINE result<To> any_text_to_float(text s) {
  if (maybe<To> const near = nearest_float<To>(scientific_number_in(s)); near.valid)
    return {.value = near.value};
  result<To> number;
  if constexpr (is_same<To, f32>) {
    number.invalid = !jitform_parse_f32(without_blanks(s), number.value);
  } else {
    number.invalid = !jitform_parse_f64(without_blanks(s), number.value);
  }
  return number;
}

template <floating To>
JITFORM_INLINE result<To> text_to_float(text s) {
  plain_number const plain = plain_number_in<true>(s);
  if (is_same<To, f64> && s.size <= 16 && plain.is_plain) {
    // With a point there are at most 15 digits, so only the division rounds.
    static constexpr f64 tens[] = {1e0, 1e1, 1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                   1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};
    f64 const size = f64(i64(plain.digits)) / tens[plain.places];
    return {.value = To(__builtin_bit_cast(
                f64, __builtin_bit_cast(u64, size) | u64{plain.is_negative} << 63))};
  }
  maybe<To> const number = nearest_float<To>(plain);
  if (!number.valid) [[unlikely]]
    return any_text_to_float<To>(s);
  return {.value = number.value};
}

}  // namespace jitform::rt
