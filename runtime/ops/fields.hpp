// Integers in a chosen base and layout, and padding: the parts that formats are made of.
#pragma once

#include "text/digits.hpp"
#include "text/utf8.hpp"
#include "text/writing.hpp"

namespace jitform::rt {

/// In base 2 or 16, eight digits at a time.
template <int Bits>
JITFORM_INLINE char* put_in_bits(char* out, u64 x, i64 least, char ten) {
  constexpr u64 each = 0x0101010101010101U;
  i64 const count = (63 + Bits - native::leading_zeros(x | 1)) / Bits;
  for (i64 i = count; i < least; ++i) *out++ = '0';
  x <<= 64 - Bits * count;
  for (i64 at = 0; at < (Bits == 4 ? 16 : count); at += 8, x <<= 8 * Bits) {
    // Each step halves every group of digits, and puts the first half in the lower bytes.
    u64 digits = x >> (64 - 8 * Bits);
    digits = (digits >> 4 * Bits | digits << 32) & ((1U << 4 * Bits) - 1) * 0x0000000100000001U;
    digits = (digits >> 2 * Bits | digits << 16) & ((1U << 2 * Bits) - 1) * 0x0001000100010001U;
    digits = (digits >> Bits | digits << 8) & ((1U << Bits) - 1) * each;
    u64 const letters = Bits == 4 ? (digits + 6 * each) >> 4 & each : 0;
    put_word(out + at, digits + ascii_zeros + letters * u64(ten - '9' - 1));
  }
  return out + count;
}

/// At least `least` digits. `ten` is the digit after 9.
JITFORM_INLINE char* put_in_base(char* out, u64 x, u64 base, i64 least, char ten, char separator) {
  if (base == 10 && separator == 0 && least <= 1) return put_whole_number(out, x, 20);
  if (base == 16 && separator == 0) return put_in_bits<4>(out, x, least, ten);
  if (base == 2 && separator == 0) return put_in_bits<1>(out, x, least, ten);
  char reversed[64];
  i64 count = 0;
  auto const take_digits = [&](u64 divisor) JITFORM_LAMBDA {
    do {
      u64 const digit = x % divisor;
      reversed[count++] = char(digit < 10 ? '0' + digit : ten + digit - 10);
      x /= divisor;
    } while (x != 0);
  };
  // A constant divisor needs no division.
  if (base == 10) {
    take_digits(10);
  } else {
    take_digits(base);
  }
  for (i64 i = least - count - (separator != 0 ? (count - 1) / 3 : 0); i > 0; --i) *out++ = '0';
  while (count-- > 0) {
    *out++ = reversed[count];
    if (separator != 0 && count > 0 && count % 3 == 0) *out++ = separator;
  }
  return out;
}

JITFORM_OUTLINE result<text> to_base(scratch& memory, i64 x, i32 base, i32 least = 0) {
  if (x < 0 || base < 2 || base > 36 || least < 0 || least > 64) return {.invalid = true};
  char* const out = reserve(memory, 64);
  if (out == nullptr) return {};
  return {.value = keep_until(memory, put_in_base(out, u64(x), u64(base), least, 'A', 0))};
}

/// `style` is one of "dxXobB". `plus` stands before a number that is not negative. With
/// `is_unsigned`, a negative number is read as its 64 bits.
template <class T>
JITFORM_INLINE text integer_field(scratch& memory, i64 style, i64 plus, i64 separator, i64 least,
                                  i64 has_prefix, i64 is_unsigned, T x) {
  char* out = reserve(memory, 68 + least);
  if (out == nullptr) return {};
  bool const is_negative = is_unsigned == 0 && x < T{0};
  if (is_negative || plus != 0) *out++ = is_negative ? '-' : char(plus);
  i64 const letter = style | 0x20;
  u64 base = 10;
  if (letter == 'x') base = 16;
  if (letter == 'o') base = 8;
  if (letter == 'b') base = 2;
  u64 const size = is_negative ? 0 - u64(x) : u64(x);
  if (has_prefix != 0 && size != 0 && base == 8) {
    i64 digits = 1;
    for (u64 rest = size; rest != 0; rest /= 8) ++digits;
    least = digits > least ? digits : least;
  } else if (has_prefix != 0 && (base == 16 || base == 2)) {
    *out++ = '0';
    *out++ = char(style);
  }
  return keep_until(memory,
                    put_in_base(out, size, base, least, style == 'X' ? 'A' : 'a', char(separator)));
}

/// The sign and the base's prefix, after which a number is filled.
JITFORM_INLINE i64 size_of_prefix(text s) {
  i64 const sign = s.size > 0 && (s.data[0] == '-' || s.data[0] == '+' || s.data[0] == ' ');
  bool const has_base = s.size > sign + 2 && s.data[sign] == '0' &&
                        ((s.data[sign + 1] | 0x20) == 'x' || (s.data[sign + 1] | 0x20) == 'b');
  return sign + (has_base ? 2 : 0);
}

/// `align` is one of "<>^=". A negative width aligns on the left.
JITFORM_OUTLINE text padded_field(scratch& memory, i64 align, i64 fill, text s, i32 width) {
  i64 const missing = (width < 0 ? -i64{width} : i64{width}) - count_characters(s);
  if (missing <= 0) return s;
  char* out = reserve(memory, s.size + missing);
  if (out == nullptr) return {};
  if (width < 0) align = '<';
  i64 prefix = align == '=' ? size_of_prefix(s) : 0;
  char filler = char(fill);
  bool const is_word =
      s.size == prefix + 3 && ((s.data[prefix] | 0x20) == 'i' || (s.data[prefix] | 0x20) == 'n');
  if (align == '=' && is_word) {  // Zeros would make nonsense of `inf` and `nan`.
    prefix = 0;
    filler = filler == '0' ? ' ' : filler;
  }
  i64 leading = align == '^' ? missing / 2 : missing;
  if (align == '<') leading = 0;
  out = put_cycle(put_text(out, before(s, prefix)), {&filler, 1}, leading);
  out = put_cycle(put_text(out, from(s, prefix)), {&filler, 1}, missing - leading);
  return keep_until(memory, out);
}

/// In the largest unit up to petabytes that it reaches, with the tenths cut, not rounded.
template <u64 Step>
JITFORM_OUTLINE text size_in_units(scratch& memory, i64 bytes) {
  char* out = reserve(memory, 16);
  if (out == nullptr) return {};
  if (bytes < 0) *out++ = '-';
  u64 whole = magnitude(bytes);
  u64 rest = 0;
  int unit = 0;
  for (; whole >= Step && unit < 5; ++unit) {
    rest = whole % Step;
    whole /= Step;
  }
  out = put_in_base(out, whole, 10, 0, 0, 0);
  if (unit == 0) return keep_until(memory, put_text(out, {" bytes", whole == 1 ? 5 : 6}));
  *out++ = '.';
  *out++ = char('0' + rest * 10 / Step);
  *out++ = ' ';
  *out++ = (Step == 1000 ? " kMGTP" : " KMGTP")[unit];
  if (Step != 1000) *out++ = 'i';
  *out++ = 'B';
  return keep_until(memory, out);
}

JITFORM_INLINE text binary_size(scratch& memory, i64 bytes) {
  return size_in_units<1024>(memory, bytes);
}
JITFORM_INLINE text decimal_size(scratch& memory, i64 bytes) {
  return size_in_units<1000>(memory, bytes);
}

}  // namespace jitform::rt
