// The other case of ASCII and of most Latin-1, Greek and Cyrillic letters, a chunk at a time. In
// those alphabets it lies at a fixed distance.
#pragma once

#include "wide_bytes.hpp"

namespace jitform::rt {

struct mapped_chunk {
  u64 left;  ///< The first bytes of the characters that must still be looked up.
  i64 size;  ///< No character that starts before this goes on after it.
};

/// Writes a whole chunk. If the text ends in a character's first byte, that may be spoiled.
template <bool ToUpper>
JITFORM_INLINE mapped_chunk map_common_letters(char* out, text s) {
  using bytes = wide_chunk::bytes;
  wide_chunk read{s};
  read.flip_case(ToUpper ? 'a' : 'A');
  auto const where = [](auto const& lanes)
                         JITFORM_LAMBDA { return __builtin_bit_cast(bytes, lanes); };
  bytes const first = read.all();
  bytes const second = wide_chunk::moved<1>(first);
  // Each alphabet lies in 128 code points, from U+0080, U+0380 and U+0400.
  bytes const page = first & u8(0xFE) & where((second & u8(0xC0)) == u8(0x80));
  bytes const code = (second & u8(0x3F)) | (where(first != page) & u8(0x40));
  auto const within = [&](u8 least, u8 most)
                          JITFORM_LAMBDA { return code - least <= u8(most - least); };
  auto const is_latin = page == u8(0xC2);
  auto const is_greek = page == u8(0xCE);
  auto const is_cyrillic = page == u8(0xD0);
  constexpr u8 small = ToUpper ? 0x20 : 0;
  auto const is_near =
      (is_latin & within(0x40 + small, 0x5E + small) & (code != u8(0x57 + small))) |
      (is_greek & within(0x11 + small, 0x2B + small) & (code != u8(0x22 + small))) |
      (is_cyrillic & within(0x10 + small, 0x2F + small));
  auto const is_far = is_cyrillic & (ToUpper ? within(0x50, 0x5F) : within(0, 0x0F));
  bytes const distance = (where(is_near) & u8(0x20)) | (where(is_far) & u8(0x50));
  bytes const change = code ^ (ToUpper ? code - distance : code + distance);
  bytes const made = first ^ change >> 6 ^ wide_chunk::moved<-1>(change & u8(0x3F));
  __builtin_memcpy(out, &made, sizeof made);

  auto is_done = is_near | (is_cyrillic & within(0, 0x5F));
  if constexpr (ToUpper) {
    is_done |= (is_latin & within(0, 0x5E) & (code != u8(0x35))) | (is_greek & within(0, 0x2B));
  } else {
    is_done |= is_latin | (is_greek & within(0x11, 0x4E));
  }
  u64 const leads = read.at_least(0xC0);
  i64 const size = 61 + lowest_in(leads >> 61 | 8);
  // Most of East Asia's characters, and the emoji, have no case.
  u64 const caseless = (read.at_least(0xE3) & ~read.at_least(0xEF) & ~read.equal_to('\xEA')) |
                       (read.equal_to('\xF0') & read.equal_to('\x9F') >> 1);
  return {leads & ~(wide_chunk::bits_of(is_done) | caseless) & lowest_bits(size), size};
}

}  // namespace jitform::rt
