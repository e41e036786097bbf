// Finds where the tokens of a short JSON document start, 64 bytes at a time.
#pragma once

#include "text/utf8_check.hpp"

namespace jitform::rt::json {

/// The members of `wide_chunk::in_set`.
struct ascii_set {
  u8 members[16]{};

  constexpr explicit ascii_set(char const* bytes) {
    for (; *bytes != 0; ++bytes) members[*bytes % 16] |= u8(1 << *bytes / 16);
  }
};

/// For each byte, the places of its bits.
struct bit_places {
  u8 each[256][8]{};

  constexpr bit_places() {
    for (int byte = 0; byte < 256; ++byte) {
      for (int bit = 0, count = 0; bit < 8; ++bit) {
        if ((byte >> bit & 1) != 0) each[byte][count++] = u8(bit);
      }
    }
  }
};

struct tokens {
  static constexpr i64 longest = 4000;

  /// A string has two: its quotes. After the last comes that of a byte that starts no value.
  alignas(64) u16 places[longest + wide_chunk::width];
  i64 count;
  bool has_escapes;

  /// `s` ends in a blank or a closing bracket. False for a string that is not closed, or has a
  /// control character or what is not UTF-8.
  JITFORM_INLINE bool find(text s) {
    static constexpr ascii_set blanks{" \t\n\r"};
    static constexpr ascii_set in_scalars{"0123456789+-.Eaeflnrstu"};
    u64 in_string = 0;
    u64 in_scalar = 0;
    u64 is_escaped = 0;
    u64 all_backslashes = 0;
    u64 controls = 0;
    u64 others = 0;
    u16* next = places;
    i64 at = 0;
    do {
      ask_ahead(s.data + at);
      wide_chunk const read{from(s, at)};
      u64 quotes = read.equal_to('"');
      if (u64 const backslashes = read.equal_to('\\'); (backslashes | is_escaped) != 0) {
        all_backslashes |= backslashes;
        quotes &= ~escaped_by(backslashes, is_escaped);
      }
      u64 const inside = odd_so_far(quotes) ^ in_string;
      in_string = u64(i64(inside) >> 63);
      controls |= inside & read.present() & ~read.at_least(' ');
      others |= read.at_least(0x80);
      u64 const scalars = read.in_set(in_scalars.members);
      u64 const skipped =
          inside | read.in_set(blanks.members) | (scalars & (scalars << 1 | in_scalar));
      in_scalar = scalars >> 63;
      next = put_places(next, (read.present() & ~skipped) | quotes, at);
      at += wide_chunk::width;
    } while (at < s.size);
    *next = u16(s.size - 1);
    count = next - places;
    has_escapes = all_backslashes != 0;
    return (in_string | controls) == 0 && (others == 0 || is_well_formed(s));
  }

 private:
  /// `carry` says whether the first byte is escaped, and is set for the next chunk.
  JITFORM_INLINE static u64 escaped_by(u64 backslashes, u64& carry) {
    u64 escaped = carry;
    carry = 0;
    for (u64 left = backslashes & ~escaped; left != 0; left &= (left - 1) & ~escaped) {
      escaped |= (left & -left) << 1;
      carry = (left & -left) >> 63;
    }
    return escaped;
  }

  JITFORM_INLINE static u64 odd_so_far(u64 bits) {
    for (int shift = 1; shift < 64; shift *= 2) bits ^= bits << shift;
    return bits;
  }

  JITFORM_INLINE static u16* put_places(u16* out, u64 bits, i64 first) {
#ifdef __AVX512VBMI2__
    using all = u16 __attribute__((ext_vector_type(wide_chunk::width)));
    wide_chunk::bytes kept;
    wide_chunk::counting().store_only(reinterpret_cast<char*>(&kept), bits);
    all const made = __builtin_convertvector(kept, all) + u16(first);
    __builtin_memcpy(out, &made, sizeof made);
    return out + ones_in(bits);
#else
    static constexpr auto table = bit_places();
    using narrow = u8 __attribute__((ext_vector_type(8)));
    using wide = u16 __attribute__((ext_vector_type(8)));
    wide start = u16(first);
#pragma clang loop unroll(full)
    for (int i = 0; i < 8; ++i, bits >>= 8, start += u16(8)) {
      wide const made =
          __builtin_convertvector(__builtin_bit_cast(narrow, table.each[u8(bits)]), wide) + start;
      __builtin_memcpy(out, &made, sizeof made);
      out += ones_in(u8(bits));
    }
    return out;
#endif
  }
};

}  // namespace jitform::rt::json
