// The digits of base64, a vector at a time.
#pragma once

#include "wide_bytes.hpp"

namespace jitform::rt {

// Each word gets three bytes, in the order in which its four digits are runs of bits.
#define JITFORM_GROUP(x) (x) + 1, (x), (x) + 2, (x) + 1
#define JITFORM_FOUR_GROUPS(x) \
  JITFORM_GROUP(x), JITFORM_GROUP((x) + 3), JITFORM_GROUP((x) + 6), JITFORM_GROUP((x) + 9)

#ifdef __AVX512VBMI__
inline constexpr i64 base64_chunk_bytes = 48;

/// Writes the digits of so many bytes. Zeros follow the text, which is not empty.
JITFORM_INLINE void put_base64_chunk(char* out, text s) {
  using chars = char __attribute__((vector_size(64)));
  using words = u64 __attribute__((ext_vector_type(8)));
  wide_chunk read{s};
  read.fill(~read.present(), 0);
  auto const groups = __builtin_shufflevector(read.all(), read.all(), JITFORM_FOUR_GROUPS(0),
                                              JITFORM_FOUR_GROUPS(12), JITFORM_FOUR_GROUPS(24),
                                              JITFORM_FOUR_GROUPS(36));
  chars const digits = __builtin_ia32_vpmultishiftqb512(
      __builtin_bit_cast(chars, words(0x3036242A1016040AU)), __builtin_bit_cast(chars, groups));
  wide_chunk const alphabet{"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"};
  chars const made = __builtin_ia32_permvarqi512(__builtin_bit_cast(chars, alphabet.all()), digits);
  __builtin_memcpy(out, &made, sizeof made);
}
#else
inline constexpr i64 base64_chunk_bytes = 24;

JITFORM_INLINE void put_base64_chunk(char* out, text s) {
  using bytes = i8 __attribute__((ext_vector_type(32)));
  using words = u32 __attribute__((ext_vector_type(8)));
  bytes read = __builtin_bit_cast(bytes, wide_chunk{s}.all().lo);
  read &=
      __builtin_bit_cast(bytes, wide_chunk::counting().all().lo) < i8(s.size < 32 ? s.size : 32);
  auto const groups = __builtin_bit_cast(
      words, __builtin_shufflevector(read, read, JITFORM_FOUR_GROUPS(0), JITFORM_FOUR_GROUPS(12)));
  auto const digits =
      __builtin_bit_cast(bytes, (groups >> 10 & 0x3FU) | (groups << 4 & 0x3F00U) |
                                    (groups >> 6 & 0x3F0000U) | (groups << 8 & 0x3F000000U));
  bytes const made = digits + i8('A') + ((digits > i8(25)) & i8(6)) - ((digits > i8(51)) & i8(75)) -
                     ((digits > i8(61)) & i8(15)) + ((digits > i8(62)) & i8(3));
  __builtin_memcpy(out, &made, sizeof made);
}
#endif

#undef JITFORM_FOUR_GROUPS
#undef JITFORM_GROUP

}  // namespace jitform::rt
