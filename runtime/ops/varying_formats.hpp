// `printf` and `format` with a format that differs from row to row. The rules are those that
// src/graph/ops/formats.cpp applies to a constant one, and what that refuses is invalid here.
#pragma once

#include "host_formats.hpp"
#include "ops/fields.hpp"
#include "ops/float_fields.hpp"

namespace jitform::rt {
namespace formats {

struct value {
  char kind = 0;  ///< `i`, `u`, `f`, `b` or `s`; or 0 if there is no such argument.
  u64 bits = 0;   ///< Of a number; or the size of the text.
  text shown;     ///< Of a boolean or of text.

  JITFORM_INLINE bool is_integer() const { return kind == 'i' || kind == 'u'; }
  JITFORM_INLINE bool fits_32_bits() const {
    return is_integer() && i64(bits) == i32(bits) && (kind == 'i' || i64(bits) >= 0);
  }
};

/// The arguments are one text. Each is its kind, its bits in hexadecimal, a colon, and any text.
JITFORM_OUTLINE value argument_at(text all, i64 place) {
  for (i64 at = 0; at < all.size; --place) {
    value found{all.data[at++]};
    for (; at < all.size && all.data[at] != ':'; ++at)
      found.bits = 16 * found.bits + (all.data[at] & 15) + u64{9} * (all.data[at] >> 6 & 1);
    ++at;
    if (found.kind == 'b') found.shown = found.bits != 0 ? text{"true", 4} : text{"false", 5};
    if (found.kind == 's') {
      if (at > all.size || found.bits > u64(all.size - at)) break;
      found.shown = {all.data + at, i64(found.bits), all.limit};
      at += found.shown.size;
    }
    if (place == 0) return found;
  }
  return {};
}

JITFORM_INLINE bool is_among(char letter, char const* letters) {
  while (*letters != 0 && *letters != letter) ++letters;
  return *letters != 0;
}

class field_printer {
 public:
  JITFORM_INLINE field_printer(scratch& memory, bool is_printf, format_part const& field, text all)
      : memory_{memory}, is_printf_{is_printf}, field_{field} {
    width_ = count_of(field.width, all);
    precision_ = count_of(field.precision, all);
    value_ = argument_at(all, field.argument);
  }

  JITFORM_INLINE result<text> print() {
    char const style = field_.style;
    bool const is_whole = value_.is_integer() && style != 'c';
    bool const is_numeric = is_whole || value_.kind == 'f' || is_among(style, "duxXobB");
    text made;
    if (value_.is_integer() && style == 'c') {
      made = as_character();
    } else if (value_.kind == 'f') {
      made = as_float();
    } else if (is_whole || (value_.kind == 'b' && is_numeric)) {
      made = as_integer();
    } else {
      made = as_string();
    }
    if (is_wrong_) return {.invalid = true};
    return {.value = padded(made, is_numeric)};
  }

 private:
  JITFORM_INLINE maybe<i64> count_of(field_count count, text all) {
    if (count.argument < 0) return {count.value, count.value >= 0};
    value const given = argument_at(all, count.argument);
    is_wrong_ |= !given.fits_32_bits();
    return {i32(given.bits), true};
  }

  JITFORM_INLINE bool has_style(char const* styles) const {
    return field_.style == 0 || is_among(field_.style, styles);
  }

  JITFORM_INLINE i64 digits() {
    is_wrong_ |= precision_.valid && u64(precision_.value) > most_precision;
    return precision_.valid && !is_wrong_ ? precision_.value : -1;
  }

  JITFORM_INLINE text as_character() {
    is_wrong_ |= !value_.fits_32_bits() || !is_scalar_value(u32(value_.bits));
    char* const out = is_wrong_ ? nullptr : reserve(memory_, 4);
    return out == nullptr ? text{} : keep_until(memory_, put_code(out, u32(value_.bits)));
  }

  JITFORM_INLINE text as_float() {
    is_wrong_ |= !has_style("fFeEgG");
    i64 const precision = digits();
    if (is_wrong_) return {};
    return float_field(memory_, field_.style, field_.plus, field_.separator, precision,
                       field_.is_alternate, __builtin_bit_cast(f64, value_.bits));
  }

  JITFORM_INLINE text as_integer() {
    bool const is_decimal = !is_among(field_.style, "xXobB");
    is_wrong_ |= !has_style("duxXobB") || (precision_.valid && !is_printf_) ||
                 (field_.separator != 0 && !is_decimal);
    i64 const least = digits();
    if (is_wrong_) return {};
    bool const is_unsigned = value_.kind == 'u' || (is_printf_ && field_.style != 'd');
    bool const has_prefix = field_.is_alternate && (!is_printf_ || value_.bits != 0);
    return integer_field(memory_, is_decimal ? 'd' : field_.style, field_.plus, field_.separator,
                         field_.fill == '0' ? -1 : least, has_prefix, is_unsigned,
                         i64(value_.bits));
  }

  JITFORM_INLINE text as_string() {
    bool const is_for_numbers = field_.plus != 0 || field_.is_alternate || field_.align == '=';
    is_wrong_ |= value_.kind == 0 || !has_style("s") || (!is_printf_ && is_for_numbers);
    if (!precision_.valid) return value_.shown;
    return before(value_.shown, end_of_first(value_.shown, precision_.value));
  }

  JITFORM_INLINE text padded(text made, bool is_numeric) const {
    if (!width_.valid) return made;
    char align = field_.align;
    if (align == 0) align = is_numeric ? '>' : '<';
    if (is_printf_ && field_.fill == '0' && is_numeric) align = '=';
    char const fill = is_printf_ && !is_numeric ? ' ' : field_.fill;
    return padded_field(memory_, align, fill, made, i32(width_.value));
  }

  scratch& memory_;
  bool is_printf_;
  format_part const& field_;
  bool is_wrong_ = false;
  maybe<i64> width_{};
  maybe<i64> precision_{};
  value value_;
};

}  // namespace formats

JITFORM_OUTLINE result<text> varying_format(scratch& memory, i64 is_printf, text format,
                                            text arguments) {
  if (u64(format.size) <= wide_chunk::width) {
    wide_chunk const bytes{format};
    u64 const marks =
        is_printf != 0 ? bytes.equal_to('%') : bytes.equal_to('{') | bytes.equal_to('}');
    if (marks == 0) return {.value = format};
  }
  format_part* const first = jitform_read_format(memory, is_printf != 0, format);
  if (first == nullptr) return {.invalid = true};
  // The fields are made first, since each takes scratch memory of its own.
  i64 size = 0;
  format_part* last = first;
  for (; last->argument >= 0; ++last) {
    result<text> const made =
        formats::field_printer{memory, is_printf != 0, *last, arguments}.print();
    if (made.invalid) return made;
    last->filled = made.value;
    size += last->plain.size + made.value.size;
  }
  char* out = reserve(memory, size + last->plain.size);
  if (out == nullptr) return {};
  for (format_part const* part = first; part <= last; ++part)
    out = put_text(put_text(out, part->plain), part->filled);
  return {.value = keep_until(memory, out)};
}

}  // namespace jitform::rt
