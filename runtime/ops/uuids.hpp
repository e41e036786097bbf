// UUIDs as text and as bytes, and what they hold. The library runs the same code on literals.
#pragma once

#include "text.hpp"
#include "wide_values.hpp"

namespace jitform::rt {

/// Eight digits in lower case, the first in the lowest byte, for four bytes in the same order.
JITFORM_INLINE u64 hex_digits(u64 bytes) {
  constexpr u64 each = 0x0101010101010101U;
  bytes = (bytes & 0xFFFF) | (bytes & 0xFFFF0000U) << 16;
  bytes = (bytes | bytes << 8) & 0x00FF00FF00FF00FFU;
  u64 const digits = (bytes >> 4 | bytes << 8) & 15 * each;
  return digits + '0' * each + ((digits + 6 * each) >> 4 & each) * ('a' - '9' - 1);
}

template <class T>
JITFORM_INLINE void put_bytes(char* to, T value) {
  copy_bytes(to, reinterpret_cast<char const*>(&value), sizeof value);
}

JITFORM_INLINE text uuid_to_text(scratch& memory, uuid x) {
  constexpr i64 size = 36;
  char* const out = reserve(memory, size);
  if (out == nullptr) return {};
  u64 const second = hex_digits(x.front >> 32);
  u64 const third = hex_digits(x.back);
  put_bytes(out, hex_digits(x.front));
  put_bytes(out + 9, u32(second));
  put_bytes(out + 14, u32(second >> 32));
  put_bytes(out + 19, u32(third));
  put_bytes(out + 24, u32(third >> 32));
  put_bytes(out + 28, hex_digits(x.back >> 32));
  out[8] = out[13] = out[18] = out[23] = '-';
  return keep(memory, size);
}

/// 32 digits in either case, with hyphens anywhere, and perhaps in braces.
JITFORM_OUTLINE result<uuid> any_text_to_uuid(text s) {
  i64 const braces = s.size > 1 && s.data[0] == '{' && s.data[s.size - 1] == '}' ? 1 : 0;
  u64 high = 0;
  u64 low = 0;
  i64 digits = 0;
  bool is_wrong = false;
  step_poll poll;
  for (i64 i = braces; i < s.size - braces && digits <= 32 && poll.goes_on(i); ++i) {
    u32 const c = u8(s.data[i]);
    if (c == '-') continue;
    is_wrong |= (c - '0' > 9) & ((c | ' ') - 'a' > 5);
    high = high << 4 | low >> 60;
    low = low << 4 | (((c & 15) + 9 * (c >> 6)) & 15);
    ++digits;
  }
  return {.value = uuid::from_number(high, low), .invalid = is_wrong || digits != 32};
}

/// The reverse of `hex_digits`, for either case. It sets bits of `wrong` for any other byte.
JITFORM_INLINE u64 bytes_of_hex(u64 digits, u64& wrong) {
  constexpr u64 each = 0x0101010101010101U;
  auto const within = [](u64 x, u64 least, u64 most) JITFORM_LAMBDA {
    return (x + (0x80 - least) * each) & ~(x + (0x7F - most) * each) & 0x80 * each;
  };
  u64 const letters = within(digits | 0x20 * each, 'a', 'f');
  wrong |= (digits | ~(letters | within(digits, '0', '9'))) & 0x80 * each;
  u64 bytes = (digits & 15 * each) + 9 * (letters >> 7);
  bytes = (bytes << 4 | bytes >> 8) & 0x00FF00FF00FF00FFU;
  bytes = (bytes | bytes >> 8) & 0x0000FFFF0000FFFFU;
  return u32(bytes | bytes >> 16);
}

JITFORM_INLINE result<uuid> text_to_uuid(text s) {
  if (s.size != 36) return any_text_to_uuid(s);
  u64 wrong = 0;
  for (i64 at = 8; at <= 23; at += 5) wrong |= u8(s.data[at] ^ '-');
  auto const bytes_at = [&](i64 first, i64 second) JITFORM_LAMBDA {
    u32 halves[2];
    copy_bytes(reinterpret_cast<char*>(halves), s.data + first, 4);
    copy_bytes(reinterpret_cast<char*>(halves + 1), s.data + second, 4);
    return bytes_of_hex(halves[0] | u64{halves[1]} << 32, wrong);
  };
  uuid made{};
  made.front = bytes_at(0, 4);
  made.front |= bytes_at(9, 14) << 32;
  made.back = bytes_at(19, 24);
  made.back |= bytes_at(28, 32) << 32;
  return wrong == 0 ? result<uuid>{.value = made} : any_text_to_uuid(s);
}

JITFORM_INLINE text uuid_to_binary(scratch& memory, uuid x) {
  char* const out = reserve(memory, sizeof x);
  if (out == nullptr) return {};
  put_bytes(out, x);
  return keep(memory, sizeof x);
}

JITFORM_INLINE result<uuid> binary_to_uuid(text s) {
  uuid made{};
  if (s.size != sizeof made) return {.invalid = true};
  copy_bytes(reinterpret_cast<char*>(&made), s.data, sizeof made);
  return {.value = made};
}

JITFORM_INLINE u32 uuid_extract_version(uuid x) { return u32(x.high() >> 12 & 15); }

JITFORM_INLINE result<i64> uuid_extract_timestamp(uuid x) {
  return {.value = i64(x.high() >> 16) * 1000, .invalid = uuid_extract_version(x) != 7};
}

/// The halves of the integer that it converts to.
JITFORM_INLINE i64 uuid_word(i64 is_high, uuid x) {
  return i64(i128(x) >> (is_high != 0 ? 64 : 0));
}

}  // namespace jitform::rt
