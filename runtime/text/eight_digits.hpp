// Eight decimal digits in a word. A `put` returns the end of what it wrote, and may spoil the seven
// bytes after that.
#pragma once

#include "text/words.hpp"

namespace jitform::rt {

/// The digits of a number below 10^8, one to a byte, the first in the lowest. Each step halves
/// every group of digits at once, dividing by multiplication.
JITFORM_INLINE u64 eight_digits(u32 x) {
  u64 const fours = x / 10000 | u64{x % 10000} << 32;
  u64 const hundreds = (fours * 10486 >> 20) & 0x0000007F0000007FU;
  u64 const twos = hundreds | (fours - 100 * hundreds) << 16;
  u64 const tens = (twos * 103 >> 10) & 0x000F000F000F000FU;
  return tens | (twos - 10 * tens) << 8;
}

inline constexpr u64 ascii_zeros = 0x3030303030303030U;

/// How many of eight digits are left without the zeros at their end.
JITFORM_INLINE i64 size_without_zeros(u64 digits) { return 8 - native::leading_zeros(digits) / 8; }

JITFORM_INLINE char* put_last_digits(char* out, u64 digits, int count) {
  put_word(out, (digits | ascii_zeros) >> (64 - 8 * count));
  return out + count;
}

/// Eight digits without the zeros in front, but for the last.
JITFORM_INLINE char* put_unpadded(char* out, u64 digits) {
  u64 const marked = digits | u64{1} << 56;
  return put_last_digits(out, digits, 8 - native::count_ones(~marked & (marked - 1)) / 8);
}

}  // namespace jitform::rt
