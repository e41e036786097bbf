// Between text and binary data: the casts, which write bytes as `\xAB`, and UTF-8 as it is.
#pragma once

#include "text/utf8.hpp"
#include "text/utf8_check.hpp"

namespace jitform::rt {

JITFORM_OUTLINE text binary_to_text(scratch& memory, text s) {
  char* const out = reserve(memory, 4 * s.size);
  if (out == nullptr) return {};
  i64 size = 0;
  step_poll poll;
  for (i64 i = 0; i < s.size && poll.goes_on(i); ++i) {
    u8 const byte = s.data[i];
    if (byte >= ' ' && byte <= '~' && byte != '\\' && byte != '\'' && byte != '"') {
      out[size++] = char(byte);
      continue;
    }
    out[size++] = '\\';
    out[size++] = 'x';
    out[size++] = "0123456789ABCDEF"[byte / 16];
    out[size++] = "0123456789ABCDEF"[byte % 16];
  }
  return keep(memory, size);
}

/// Over 255 for a byte that is no hexadecimal digit.
JITFORM_INLINE int hexadecimal_digit(char c) {
  if (c >= '0' && c <= '9') return c - '0';
  int const letter = (c | 0x20) - 'a';
  return letter >= 0 && letter < 6 ? 10 + letter : 256;
}

JITFORM_OUTLINE result<text> text_to_binary(scratch& memory, text s) {
  char* const out = reserve(memory, s.size);
  if (out == nullptr) return {};
  i64 size = 0;
  step_poll poll;
  for (i64 i = 0; i < s.size && poll.goes_on(i); ++i) {
    int byte = u8(s.data[i]);
    if (byte >= 0x80) return {.invalid = true};
    if (byte == '\\') {
      if (s.size - i < 4 || s.data[i + 1] != 'x') return {.invalid = true};
      byte = 16 * hexadecimal_digit(s.data[i + 2]) + hexadecimal_digit(s.data[i + 3]);
      if (byte > 255) return {.invalid = true};
      i += 3;
    }
    out[size++] = char(byte);
  }
  return {.value = keep(memory, size)};
}

JITFORM_INLINE i64 octet_length(text s) { return s.size; }
JITFORM_INLINE text encode_utf8(text s) { return s; }

JITFORM_INLINE result<text> decode_utf8(text s) {
  return {.value = s, .invalid = !is_all_ascii(s) && !is_well_formed(s)};
}

/// Each byte that is not part of a well-formed character becomes `?`, or is dropped.
JITFORM_OUTLINE text mend_utf8(scratch& memory, i64 replaces, text s) {
  if (!decode_utf8(s).invalid) return s;
  char* const out = reserve(memory, s.size);
  if (out == nullptr) return {};
  i64 size = 0;
  step_poll poll;
  for (i64 at = 0; at < s.size && poll.goes_on(at);) {
    u8 const lead = s.data[at];
    text const character{s.data + at, 1 + (lead >= 0xC0) + (lead >= 0xE0) + (lead >= 0xF0)};
    bool is_whole = character.size <= s.size - at;
    for (i64 i = 1; is_whole && i < character.size; ++i)
      is_whole = continues_character(character.data[i]);
    if (is_whole && code_of(character) != ill_formed) {
      for (i64 i = 0; i < character.size; ++i) out[size++] = s.data[at++];
    } else {
      if (replaces != 0) out[size++] = '?';
      ++at;
    }
  }
  return keep(memory, size);
}

}  // namespace jitform::rt
