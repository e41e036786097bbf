// Bytes written as other characters, and read back: hexadecimal, binary, base64 and URLs.
#pragma once

#include "base64_chunk.hpp"
#include "ops/blobs.hpp"
#include "stopping.hpp"
#include "text/search.hpp"
#include "text/words.hpp"
#include "text/writing.hpp"

namespace jitform::rt {

JITFORM_INLINE char large_digit(u32 x) { return char(x < 10 ? '0' + x : 'A' - 10 + x); }

/// Writes all of `s` by turning `Size` bytes into a wide chunk at a time, in a loop that Clang
/// makes vectors of. Zeros follow the text.
template <i64 Size, class Turn>
JITFORM_INLINE void put_in_chunks(char* out, text s, Turn const& turn) {
  scan_poll poll;
  for (i64 at = 0; at < s.size && poll.goes_on(at); at += Size, out += 64) {
    u8 read[64];
    wide_chunk{from(s, at)}.store(reinterpret_cast<char*>(read));
    u8 const size = u8(s.size - at < Size ? s.size - at : Size);
    for (u8 i = 0; i < u8{Size}; ++i) read[i] = i < size ? read[i] : 0;
    u8 made[64];
    turn(read, made);
    copy_bytes(out, reinterpret_cast<char const*>(made), sizeof made);
  }
}

/// Each byte as digits of `Bits` bits.
template <int Bits>
JITFORM_OUTLINE text bytes_to_digits(scratch& memory, text s) {
  constexpr int per_byte = 8 / Bits;
  char* out = reserve(memory, per_byte * s.size);
  if (out == nullptr || s.size < 0) return {};
  if (has_wide_chunks && Bits == 4) {
    put_in_chunks<32>(out, s, [](u8 const* read, u8* made) JITFORM_LAMBDA {
      for (i64 i = 0; i < 32; ++i) {
        made[2 * i] = read[i] >> 4;
        made[2 * i + 1] = read[i] & 15;
      }
      for (i64 i = 0; i < 64; ++i) made[i] += made[i] < 10 ? '0' : 'A' - 10;
    });
    return keep(memory, 2 * s.size);
  }
  step_poll poll;
  if constexpr (Bits == 1) {
    // Each byte of the product has another of the bits at its top.
    for (i64 i = 0; i < s.size && poll.goes_on(i); ++i, out += 8)
      put_word(out, (u8(s.data[i]) * 0x8040201008040201U >> 7 & 0x0101010101010101U) |
                        0x3030303030303030U);
    return keep_until(memory, out);
  }
  for (i64 i = 0; i < s.size && poll.goes_on(i); ++i) {
    for (int shift = 8 - Bits; shift >= 0; shift -= Bits)
      *out++ = large_digit(u8(s.data[i]) >> shift & ((1 << Bits) - 1));
  }
  return keep_until(memory, out);
}

/// The first byte may have fewer digits than the others.
template <int Bits>
JITFORM_OUTLINE result<text> digits_to_bytes(scratch& memory, text s) {
  constexpr int per_byte = 8 / Bits;
  char* out = reserve(memory, s.size / per_byte + 1);
  if (out == nullptr) return {};
  int byte = 0;
  step_poll poll;
  for (i64 i = 0; i < s.size && poll.goes_on(i); ++i) {
    int const digit = hexadecimal_digit(s.data[i]);
    if (digit >= 1 << Bits) return {.invalid = true};
    byte = (byte << Bits | digit) & 0xFF;
    if ((s.size - 1 - i) % per_byte == 0) *out++ = char(byte);
  }
  return {.value = keep_until(memory, out)};
}

JITFORM_INLINE text bytes_to_hex(scratch& memory, text s) { return bytes_to_digits<4>(memory, s); }
JITFORM_INLINE text bytes_to_bits(scratch& memory, text s) { return bytes_to_digits<1>(memory, s); }
JITFORM_INLINE result<text> from_hex(scratch& memory, text s) {
  return digits_to_bytes<4>(memory, s);
}
JITFORM_INLINE result<text> from_binary(scratch& memory, text s) {
  return digits_to_bytes<1>(memory, s);
}

JITFORM_INLINE text to_base64(scratch& memory, text s) {
  if (s.size <= 0) return {};
  i64 const groups = i64(u64(s.size + 2) / 3);
  char* const out = reserve(memory, 4 * groups);
  if (out == nullptr) return {};
  text const made = keep(memory, 4 * groups);
  ask_ahead(s.data);
  put_base64_chunk(out, s);
  scan_poll poll;
  for (i64 at = base64_chunk_bytes; at < s.size && poll.goes_on(at); at += base64_chunk_bytes)
    put_base64_chunk(out + at / 3 * 4, from(s, at));
  put_word(out + made.size - (3 * groups - s.size), '=' << 8 | '=');
  return made;
}

/// 64 for a byte that is no digit.
JITFORM_INLINE u8 base64_digit(u8 byte) {
  u8 digit = byte == '+' ? 62 : 64;
  digit = byte == '/' ? 63 : digit;
  digit = u8(byte - 'A') < 26 ? u8(byte - 'A') : digit;
  digit = u8(byte - 'a') < 26 ? u8(byte - 'a' + 26) : digit;
  return u8(byte - '0') < 10 ? u8(byte - '0' + 52) : digit;
}

JITFORM_OUTLINE result<text> from_base64(scratch& memory, text s) {
  if (s.size % 4 != 0) return {.invalid = true};
  char* out = reserve(memory, s.size / 4 * 3);
  if (out == nullptr) return {};
  i64 digits = s.size;
  while (digits > 0 && digits > s.size - 2 && s.data[digits - 1] == '=') --digits;
  // Clang makes vectors of the inner loops.
  constexpr i64 width = has_wide_chunks ? wide_chunk::width : 4;
  u8 all = 0;
  step_poll poll;
  for (i64 at = 0; at < digits && poll.goes_on(at); at += width, out += width / 4 * 3) {
    u8 read[width];
    for (i64 i = 0; i < width; i += wide_chunk::width)
      wide_chunk{from(s, at + i)}.store(reinterpret_cast<char*>(read + i));
    u8 const size = u8(digits - at < width ? digits - at : width);
    for (u8 i = 0; i < width; ++i) {
      read[i] = base64_digit(i < size ? read[i] : 'A');
      all |= read[i];
    }
    for (i64 i = 0; i < width / 4; ++i) {
      out[3 * i] = char(read[4 * i] << 2 | read[4 * i + 1] >> 4);
      out[3 * i + 1] = char(read[4 * i + 1] << 4 | read[4 * i + 2] >> 2);
      out[3 * i + 2] = char(read[4 * i + 2] << 6 | read[4 * i + 3]);
    }
  }
  if (all >= 64) return {.invalid = true};
  return {.value = keep(memory, digits * 3 / 4)};
}

constexpr bool is_word_byte(char c) {
  return u32((c | 0x20) - 'a') < 26 || u32(c - '0') < 10 || c == '_';
}

/// For each byte, how it is written, and in the top byte the size of that.
struct url_codes {
  u32 each[256]{};

  constexpr url_codes() {
    constexpr char digits[] = "0123456789ABCDEF";
    for (u32 c = 0; c < 256; ++c) {
      bool const stays = is_word_byte(char(c)) || c == '-' || c == '.' || c == '~';
      each[c] = stays ? c | 1 << 24 : '%' | digits[c / 16] << 8 | digits[c % 16] << 16 | 3 << 24;
    }
  }
};

JITFORM_OUTLINE text url_encode(scratch& memory, text s) {
  static constexpr auto codes = url_codes();  // NVRTC leaves zeros without an initialiser.
  char* out = reserve(memory, 3 * s.size);
  if (out == nullptr) return {};
  step_poll poll;
  for (i64 i = 0; i < s.size && poll.goes_on(i); ++i) {
    u32 const code = codes.each[u8(s.data[i])];
    copy_bytes(out, reinterpret_cast<char const*>(&code), sizeof code);
    out += code >> 24;
  }
  return keep_until(memory, out);
}

JITFORM_OUTLINE result<text> url_decode(scratch& memory, text s) {
  char* out = reserve(memory, s.size);
  if (out == nullptr) return {};
  step_poll poll;
  for (i64 const size = s.size; s.size > 0 && poll.goes_on(size - s.size);) {
    i64 const plain = size_before_byte(s, '%');
    out = put_text(out, before(s, plain));
    s = from(s, plain);
    if (s.size == 0) break;
    int const byte =
        s.size >= 3 ? 16 * hexadecimal_digit(s.data[1]) + hexadecimal_digit(s.data[2]) : 256;
    *out++ = byte < 256 ? char(byte) : '%';
    s = from(s, byte < 256 ? 3 : 1);
  }
  return decode_utf8(keep_until(memory, out));
}

JITFORM_OUTLINE text regexp_escape(scratch& memory, text s) {
  char* out = reserve(memory, 4 * s.size);
  if (out == nullptr) return {};
  step_poll poll;
  for (i64 i = 0; i < s.size && poll.goes_on(i); ++i) {
    char const c = s.data[i];
    if (u8(c) < 0x80 && !is_word_byte(c)) *out++ = '\\';
    if (c == '\0') {
      *out++ = 'x';
      *out++ = '0';
    }
    *out++ = c == '\0' ? '0' : c;
  }
  return keep_until(memory, out);
}

}  // namespace jitform::rt
