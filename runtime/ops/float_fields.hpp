// Floats in a chosen layout, and sizes with a fraction, which the host's libraries do exactly.
#pragma once

#include "host_fields.hpp"
#include "text/float_digits.hpp"

namespace jitform::rt {

JITFORM_INLINE text float_field(scratch& memory, i64 style, i64 plus, i64 separator, i64 precision,
                                i64 keeps_point, f64 x) {
  char* const out = reserve(memory, longest_float_field + precision);
  if (out == nullptr) return {};
  maybe<u64> const scaled = scaled_to_places(x, precision);
  if (style == 'f' && plus == 0 && separator == 0 && precision > 0 && scaled.valid) {
    u64 const unit = five_to(precision).value << precision;
    *out = '-';
    char* const point =
        put_whole_number(out + (__builtin_bit_cast(i64, x) < 0), scaled.value / unit, 16);
    *point = '.';
    return keep(memory, put_sixteen_digits(point + 1, scaled.value % unit, int(precision)) - out);
  }
  float_layout const layout{char(style), char(plus), char(separator), keeps_point != 0,
                            i32(precision)};
  return keep(memory, jitform_float_field(x, layout, out));
}

JITFORM_INLINE result<u64> parse_formatted_bytes(text s) {
  f64 bytes = 0;
  if (!jitform_parse_size(s, bytes) || bytes < 0) return {.invalid = true};
  if (bytes >= 0x1p64) return {.overflow = true};
  return {.value = u64(bytes)};
}

}  // namespace jitform::rt
