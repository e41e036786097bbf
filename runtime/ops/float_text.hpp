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

template <floating To>
JITFORM_OUTLINE result<To> any_text_to_float(text s) {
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
  maybe<To> const number = nearest_float<To>(plain_number_in<true>(s));
  if (!number.valid) [[unlikely]]
    return any_text_to_float<To>(s);
  return {.value = number.value};
}

}  // namespace jitform::rt
