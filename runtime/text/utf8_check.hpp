// Whether text is well-formed UTF-8, a chunk at a time.
#pragma once

#include "text/views.hpp"
#include "wide_bytes.hpp"

namespace jitform::rt {

JITFORM_INLINE bool is_all_ascii(text s) {
  scan_poll poll;
  for (i64 at = 0; at < s.size && poll.goes_on(at); at += wide_chunk::width) {
    if (wide_chunk{from(s, at)}.at_least(0x80) != 0) return false;
  }
  return true;
}

JITFORM_OUTLINE bool is_well_formed(text s) {
  constexpr i64 width = wide_chunk::width;
  u128 announced = 0;  // The places from this chunk on at which a character must go on.
  u64 wrong = 0;
  scan_poll poll;
  for (i64 at = 0; at < s.size && poll.goes_on(at); at += width) {
    wide_chunk const bytes{from(s, at)};
    wide_chunk const next{from(s, at + 1)};
    u64 const leads = bytes.at_least(0xC0);
    announced |=
        u128{leads} << 1 | u128{bytes.at_least(0xE0)} << 2 | u128{bytes.at_least(0xF0)} << 3;
    wrong |= (u64(announced) & ~u64{0} >> (64 - width)) ^ (bytes.at_least(0x80) & ~leads);
    announced >>= width;
    // Longer forms than are needed, surrogates, and what is beyond the last code point.
    wrong |= (leads & ~bytes.at_least(0xC2)) | bytes.at_least(0xF5);
    auto const starts = [&](u8 lead) JITFORM_LAMBDA { return bytes.equal_to(char(lead)); };
    wrong |= (starts(0xE0) & ~next.at_least(0xA0)) | (starts(0xED) & next.at_least(0xA0));
    wrong |= (starts(0xF0) & ~next.at_least(0x90)) | (starts(0xF4) & next.at_least(0x90));
  }
  return wrong == 0 && announced == 0;
}

}  // namespace jitform::rt
