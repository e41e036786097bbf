// Casts between text and floats, which the host's libraries do exactly.
#pragma once

#include "host_text.hpp"
#include "text/views.hpp"

namespace jitform::rt {

template <floating T>
JITFORM_INLINE text float_to_text(scratch& memory, T x) {
  char* const out = reserve(memory, longest_float);
  if (out == nullptr) return {};
  return keep(memory, is_same<T, f32> ? jitform_print_f32(x, out) : jitform_print_f64(x, out));
}

template <floating To>
JITFORM_INLINE result<To> text_to_float(text s) {
  result<To> number;
  if constexpr (is_same<To, f32>) {
    number.invalid = !jitform_parse_f32(without_blanks(s), number.value);
  } else {
    number.invalid = !jitform_parse_f64(without_blanks(s), number.value);
  }
  return number;
}

}  // namespace jitform::rt
