// The interface of ../plain_numbers.hpp over a CPU's vectors. One shuffle drops the point and moves
// the last digit to the last lane, so that no branch depends on the number's length.
#pragma once

#include "text/plain_number.hpp"
#include "wide_bytes.hpp"

namespace jitform::rt {

#ifdef __AVX2__
/// For 1 to 16 bytes, which one shuffle reaches, and whose sums stay in half a vector.
template <bool TakesPoint>
JITFORM_INLINE plain_number few_digits_in(text s) {
  using bytes = u8 __attribute__((ext_vector_type(16)));
  using flags = bool __attribute__((ext_vector_type(16)));
  using chars = char __attribute__((vector_size(16)));
  using shorts = short __attribute__((vector_size(16)));
  using ints = int __attribute__((vector_size(16)));
  auto const bits_of = [](auto lanes) JITFORM_LAMBDA -> u32 {
    return __builtin_bit_cast(u16, __builtin_convertvector(lanes, flags));
  };
  bytes read[2];
  chunk{s.data, s.size, s.limit}.store(reinterpret_cast<char*>(read));
  i64 const point =
      TakesPoint ? __builtin_ctzg(bits_of(read[0] == u8('.')) | 1U << s.size) : s.size;
  i64 const count = s.size - (point < s.size);
  // A negative place gives a zero.
  chars from =
      chars{-16, -15, -14, -13, -12, -11, -10, -9, -8, -7, -6, -5, -4, -3, -2, -1} + char(count);
  if (TakesPoint) from -= __builtin_bit_cast(chars, from >= char(point));
  chars const digits = __builtin_ia32_pshufb128(__builtin_bit_cast(chars, read[0] - u8('0')), from);
  shorts const twos =
      __builtin_ia32_pmaddubsw128(digits, __builtin_bit_cast(chars, shorts{} + short{0x10A}));
  ints const fours = __builtin_ia32_pmaddwd128(twos, __builtin_bit_cast(shorts, ints{} + 0x10064));
  ints const eights = __builtin_ia32_pmaddwd128(__builtin_ia32_packusdw128(fours, fours),
                                                __builtin_bit_cast(shorts, ints{} + 0x12710));
  return {
      .digits = u32(eights[0]) * ten_to<u64, 8> + u32(eights[1]),
      .places = count - point,
      .is_plain = bool((count > 0) & (bits_of(__builtin_bit_cast(bytes, digits) > u8(9)) == 0))};
}
#endif

template <bool TakesPoint>
JITFORM_INLINE plain_number plain_digits_in(text s) {
  ask_ahead(s.data);
#ifdef __AVX2__
  if (u64(s.size - 1) < 16) [[likely]]
    return few_digits_in<TakesPoint>(s);
#endif
  constexpr i64 lanes = chunk::width;
  using bytes = u8 __attribute__((ext_vector_type(lanes)));
  using signed_bytes = i8 __attribute__((ext_vector_type(lanes)));
  using pairs = u16 __attribute__((ext_vector_type(lanes / 2)));
  using fours = u32 __attribute__((ext_vector_type(lanes / 4)));
  using eights = u64 __attribute__((ext_vector_type(lanes / 8)));
  static constexpr i8 counting[32] = {0,  1,  2,  3,  4,  5,  6,  7,  8,  9,  10,
                                      11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21,
                                      22, 23, 24, 25, 26, 27, 28, 29, 30, 31};
  if (u64(s.size - 1) >= lanes) return {};
  chunk const read{s.data, s.size, s.limit};
  byte_mask const points = TakesPoint ? read.equal_to('.') : 0;
  i64 const point = __builtin_ctzg(points, int(s.size));
  i64 const count = s.size - (points != 0);

  bytes digits;
  read.store(reinterpret_cast<char*>(&digits));
  signed_bytes from;
  __builtin_memcpy(&from, counting, lanes);
  from += i8(count - lanes);
  bytes const is_digit = __builtin_bit_cast(bytes, from >= i8(0));
  if (TakesPoint) from -= __builtin_bit_cast(signed_bytes, from >= i8(point));
#ifdef __AVX2__
  using chars = char __attribute__((vector_size(32)));
  auto const pick = [&](eights const& half) JITFORM_LAMBDA {
    return __builtin_bit_cast(bytes, __builtin_ia32_pshufb256(__builtin_bit_cast(chars, half),
                                                              __builtin_bit_cast(chars, from)));
  };
  auto const words = __builtin_bit_cast(eights, digits);
  digits = from > i8(15) ? pick(words.zwzw) : pick(words.xyxy);
#else
  digits = __builtin_shufflevector(digits, from);
#endif
  digits = (digits - u8('0')) & is_digit;

  auto const twos = pairs(__builtin_bit_cast(pairs, digits) * u16(10 * 256 + 1)) >> 8;
#ifdef __AVX2__
  using shorts = short __attribute__((vector_size(32)));
  auto const hundreds = __builtin_bit_cast(
      eights, __builtin_ia32_pmaddwd256(__builtin_bit_cast(shorts, twos),
                                        __builtin_bit_cast(shorts, fours(0x10000 + 100))));
#else
  auto const hundreds =
      __builtin_bit_cast(eights, __builtin_bit_cast(fours, twos) * (100U * 0x10000 + 1) >> 16);
#endif
  eights const sums = (hundreds & 0xFFFFFFFFU) * 10000 + (hundreds >> 32);
  u64 value = sums[lanes / 8 - 2] * ten_to<u64, 8> + sums[lanes / 8 - 1];
  bool fits = true;
  if constexpr (lanes > 16) {
    value += sums[1] * ten_to<u64, 16>;
    fits = (sums[0] == 0) & (sums[1] < 1000);
  }
  return {.digits = value,
          .places = count - point,
          .is_plain = bool(fits & (count > 0) & (__builtin_reduce_or(digits > u8(9)) == 0))};
}

}  // namespace jitform::rt
