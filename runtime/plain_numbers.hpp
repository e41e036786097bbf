// Reads a number that is only digits and perhaps a point, as nearly all are. This is the portable
// form; cpu/plain_numbers.hpp has the same interface over vectors.
#pragma once

#include "text/plain_number.hpp"

namespace jitform::rt {

template <bool TakesPoint>
JITFORM_INLINE plain_number plain_digits_in(text s) {
  plain_number number;
  i64 count = 0;
  bool has_point = false;
  for (i64 i = 0; i < s.size; ++i) {
    u8 const digit = s.data[i] - '0';
    if (TakesPoint && s.data[i] == '.' && !has_point) {
      has_point = true;
      continue;
    }
    if (digit > 9 || ++count > 19) return {};
    number.digits = 10 * number.digits + digit;
    number.places += has_point;
  }
  number.is_plain = count > 0;
  return number;
}

}  // namespace jitform::rt
