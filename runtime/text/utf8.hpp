// Counting and stepping over characters. A character is a byte with all the continuation bytes
// after it, so invalid UTF-8 has characters too, and no byte is trusted to say how many follow.
#pragma once

#include "text/views.hpp"
#include "wide_bytes.hpp"

namespace jitform::rt {

JITFORM_INLINE bool continues_character(char byte) { return (u8(byte) & 0xC0) == 0x80; }

template <class Poll>
JITFORM_INLINE i64 count_characters(text s, Poll poll) {
  i64 count = 0;
  for (i64 at = 0; at < s.size && poll.goes_on(at); at += wide_chunk::width)
    count += ones_in(wide_chunk{from(s, at)}.character_starts());
  return count;
}

JITFORM_FOR_LONG_ROWS i64 count_characters_polling(text s) {
  return count_characters(s, scan_poll{});
}

JITFORM_INLINE i64 count_characters(text s) {
  if (s.size > scan_interval) [[unlikely]]
    return count_characters_polling(s);
  return count_characters(s, no_poll{});
}

/// The place of the bit that has `earlier` bits below it.
JITFORM_INLINE i64 nth_in(byte_mask mask, i64 earlier) {
  if ((mask & byte_mask(mask + 1)) == 0) return earlier;  // No gaps, as in ASCII.
  for (; earlier > 0; --earlier) mask &= mask - 1;
  return first_in(mask);
}

template <class Poll>
JITFORM_INLINE i64 end_of_first(text s, i64 count, Poll poll) {
  if (count <= 0) return 0;
  for (i64 at = 0; at < s.size && poll.goes_on(at); at += chunk::width) {
    byte_mask const starts = chunk{s.data + at, s.size - at, s.limit}.character_starts();
    if (count < count_in(starts)) return at + nth_in(starts, count);
    count -= count_in(starts);
  }
  return s.size;
}

JITFORM_FOR_LONG_ROWS i64 end_of_first_polling(text s, i64 count) {
  return end_of_first(s, count, scan_poll{});
}

/// Where the first `count` characters end.
JITFORM_INLINE i64 end_of_first(text s, i64 count) {
  if (count <= 0) return 0;
  if (has_wide_chunks && count < wide_chunk::width && s.size >= 0) {
    wide_chunk const start{s};
    i64 const end = lowest_in(nth_bit(start.character_starts(), count) | ~start.present());
    return end < wide_chunk::width ? end : end_of_first_polling(s, count);
  }
  if (s.size > scan_interval) [[unlikely]]
    return end_of_first_polling(s, count);
  return end_of_first(s, count, no_poll{});
}

template <class Poll>
JITFORM_INLINE i64 start_of_last(text s, i64 count, Poll poll) {
  if (count <= 0) return s.size;
  for (i64 end = s.size; end > 0 && poll.goes_on(s.size - end); end -= chunk::width) {
    i64 const at = end > chunk::width ? end - chunk::width : 0;
    byte_mask const starts = chunk{s.data + at, end - at, s.limit}.character_starts();
    if (count <= count_in(starts)) return at + nth_in(starts, count_in(starts) - count);
    count -= count_in(starts);
  }
  return 0;
}

JITFORM_FOR_LONG_ROWS i64 start_of_last_polling(text s, i64 count) {
  return start_of_last(s, count, scan_poll{});
}

/// Where the last `count` characters start.
JITFORM_INLINE i64 start_of_last(text s, i64 count) {
  if (count <= 0) return s.size;
  if (has_wide_chunks && count < wide_chunk::width && s.size >= 0) {
    i64 const at = s.size > wide_chunk::width ? s.size - wide_chunk::width : 0;
    u64 const starts = wide_chunk{from(s, at)}.character_starts();
    i64 const earlier = ones_in(starts) - count;
    if (at > 0 && earlier < 0) [[unlikely]]
      return start_of_last_polling(s, count);
    return earlier < 0 ? 0 : at + lowest_in(nth_bit(starts, earlier & 63));
  }
  if (s.size > scan_interval) [[unlikely]]
    return start_of_last_polling(s, count);
  return start_of_last(s, count, no_poll{});
}

/// Of text that is not empty.
JITFORM_INLINE text first_character(text s) {
  i64 size = 1;
  step_poll poll;
  while (size < s.size && continues_character(s.data[size]) && poll.goes_on(size)) ++size;
  return before(s, size);
}

JITFORM_INLINE text last_character(text s) {
  i64 at = s.size - 1;
  step_poll poll;
  while (at > 0 && continues_character(s.data[at]) && poll.goes_on(s.size - at)) --at;
  return from(s, at);
}

JITFORM_INLINE bool is_scalar_value(u32 code) { return code <= 0x10FFFF && code >> 11 != 0x1B; }
JITFORM_INLINE int encoded_size(u32 code) {
  return 1 + (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
}

inline constexpr u32 ill_formed = ~0U;

/// The code point of one character, or `ill_formed`.
JITFORM_INLINE u32 code_of(text character) {
  u32 code = u8(character.data[0]);
  if (character.size == 1) return code < 0x80 ? code : ill_formed;
  if (character.size > 4 || code >> (7 - character.size) != (2U << character.size) - 2) {
    return ill_formed;
  }
  code &= 0x7F >> character.size;
  for (i64 i = 1; i < character.size; ++i) code = code << 6 | (character.data[i] & 0x3F);
  return is_scalar_value(code) && encoded_size(code) == character.size ? code : ill_formed;
}

/// Returns the end of what it wrote.
JITFORM_INLINE char* put_code(char* out, u32 code) {
  int const size = encoded_size(code);
  for (int i = size - 1; i > 0; --i, code >>= 6) out[i] = char(0x80 | (code & 0x3F));
  out[0] = char(size == 1 ? code : 0xFF00 >> size | code);
  return out + size;
}

}  // namespace jitform::rt
