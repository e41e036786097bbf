// Between floats and decimal digits, exactly, for the sizes that people mostly write. There a power
// of five fits a word, and so no large table is needed. The host does the rest.
#pragma once

#include "text/digits.hpp"
#include "text/plain_number.hpp"

namespace jitform::rt {

struct power_of_five {
  u64 value;
  u64 inverse;  ///< 2^(63 + `bits`) / `value`, rounded down. Its top bit is set.
  i64 bits;
};

struct powers_of_five {
  static constexpr int count = 28;
  power_of_five each[count]{};

  constexpr powers_of_five() {
    u64 value = 1;
    for (power_of_five& power : each) {
      i64 bits = 0;
      while (u64{1} << bits < value) ++bits;
      power = {value, u64((u128{1} << (63 + bits)) / value), bits};
      value *= 5;
    }
  }
};

JITFORM_INLINE power_of_five const& five_to(i64 exponent) {
  static constexpr auto table = powers_of_five();
  return table.each[exponent];
}

/// The nearest float; not `valid` in the rare case that this cannot tell.
template <floating T>
JITFORM_INLINE maybe<T> nearest_float(plain_number const& number) {
  if (!number.is_plain || number.places >= powers_of_five::count) return {};
  power_of_five const& power = five_to(number.places);
  i64 const shift = __builtin_clzg(number.digits | 1);
  // The true quotient, so scaled, is from this to less than 2 more. Rounding keeps their order.
  i64 const least = i64(u128{number.digits << shift} * power.inverse >> 65);
  T const low = T(least);
  bool const is_sure = (low == T(least + 2 * i64{least < max_of<i64> - 2})) | (least == 0);
  u64 const scale = u64(1023 + 2 - shift - power.bits - number.places) << 52;
  return {T(f64(low) * __builtin_bit_cast(f64, scale | u64{number.is_negative} << 63)), is_sure};
}

/// A finite float's magnitude is `digits` over 2 to the power of `halvings`.
struct binary_number {
  u64 digits;
  i64 halvings;

  JITFORM_INLINE explicit binary_number(f64 x) {
    u64 const bits = __builtin_bit_cast(u64, x);
    digits = (bits & ((u64{1} << 52) - 1)) | u64{1} << 52;
    halvings = 1075 - i64(bits >> 52 & 0x7FF);
  }
};

JITFORM_INLINE bool is_printed_plainly(f64 x) {
  return (native::abs(x) >= 1e-4) & (native::abs(x) < 0x1p53);
}

/// The fewest digits that read back as `x`, which `is_printed_plainly`, with a point. It may spoil
/// 19 bytes after them.
JITFORM_INLINE char* put_shortest(char* out, f64 x) {
  *out = '-';
  out += x < 0;
  binary_number const number{x};
  // In units of this place, neighbouring floats are from 1 to 10 apart: `gap`, over 2^`shift`.
  i64 const places = (number.halvings * 315'653 + (1 << 20) - 1) >> 20;
  i64 const shift = number.halvings - places;
  u64 const gap = five_to(places).value;
  u128 const exact = u128{number.digits} * gap;
  u64 const below = u64(exact >> (shift & 63));
  u64 const unit = u64{1} << shift;
  u64 const rest = u64(exact) & (unit - 1);
  // At most one multiple of ten is within half a gap, and no other number there is as short.
  u64 const last = below % 10;
  u64 const past_ten = last * unit + rest;
  u64 digits = below + (2 * rest + (below & 1) > unit);
  digits = 2 * past_ten < gap ? below - last : digits;
  digits = 2 * (10 * unit - past_ten) < gap ? below - last + 10 : digits;

  u64 const whole = u64(i64(native::abs(x)));
  out = put_whole_number(out, whole, 16);
  *out++ = '.';
  // The fraction is up to four digits, and then sixteen.
  i64 const lead = places > 16 ? places - 16 : 0;
  i64 const padding = 16 + lead - places;
  u64 const fraction = (digits - (whole * gap << places)) * five_to(padding).value << padding;
  put_word(out, (fraction / ten_to<u64, 16> << 56 | ascii_zeros) >> (-8 * lead & 63));
  sixteen_digits const others{fraction % ten_to<u64, 16>};
  others.put_all(out + lead);
  i64 const size = lead + others.significant();
  return out + (size > 0 ? size : 1);
}

/// The magnitude of `x` times ten to the power of `places`, rounded half to even; not `valid` if it
/// is very large or very small.
JITFORM_INLINE maybe<u64> scaled_to_places(f64 x, i64 places) {
  binary_number const number{x};
  i64 const shift = number.halvings - places;
  if (u64(places) > 15 || u64(shift - 1) > 126) return {0, x == 0 && u64(places) <= 15};
  u128 const exact = u128{number.digits} * five_to(places).value;
  u128 const rounded = (exact + (u128{1} << (shift - 1)) - 1 + (exact >> shift & 1)) >> shift;
  return {u64(rounded), rounded < ten_to<u64, 16>};
}

}  // namespace jitform::rt
