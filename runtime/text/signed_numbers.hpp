// The quick way to read a number, which every cast from text tries first.
#pragma once

#include "plain_numbers.hpp"
#include "text/views.hpp"

namespace jitform::rt {

/// Perhaps a minus, and then digits.
template <bool TakesPoint>
JITFORM_INLINE plain_number plain_number_in(text s) {
  if (s.size <= 0) return {};
  bool const is_negative = s.data[0] == '-';
  plain_number number = plain_digits_in<TakesPoint>(from(s, is_negative));
  number.is_negative = is_negative;
  return number;
}

}  // namespace jitform::rt
