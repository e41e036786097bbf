// Upper and lower case. ASCII changes a chunk at a time, and each other character is then looked up
// in a table and changed where it lies. Bytes that are not UTF-8 stay as they are.
#pragma once

#include "text/case_table.hpp"
#include "text/utf8.hpp"
#include "text/writing.hpp"

namespace jitform::rt {

JITFORM_INLINE u32 case_change_of(u16 const* table, u32 code) {
  return table[table[code / case_table::page_size] + code % case_table::page_size];
}

/// What the first byte of `s`, which is not empty, says is a character.
JITFORM_INLINE text announced_character(text s) {
  u8 const lead = s.data[0];
  i64 const size = 1 + (lead >= 0xC0) + (lead >= 0xE0) + (lead >= 0xF0);
  i64 found = 1;
  while (found < size && found < s.size && continues_character(s.data[found])) ++found;
  return before(s, found);
}

/// For text in which some character changes its size.
JITFORM_OUTLINE text mapped_by_table(scratch& memory, u16 const* table, text s) {
  char* out = reserve(memory, s.size + s.size / 2);  // At worst, two bytes become three.
  if (out == nullptr) return {};
  step_poll poll;
  for (i64 const size = s.size; s.size > 0 && poll.goes_on(size - s.size);) {
    text const character = announced_character(s);
    if (u32 const code = code_of(character); code < case_table::end) {
      out = put_code(out, code ^ case_change_of(table, code));
    } else {
      out = put_text(out, character);
    }
    s = from(s, character.size);
  }
  return keep_until(memory, out);
}

/// Maps the character at the start of `s` in `out`, which has a copy of it; unless its size
/// changes.
JITFORM_INLINE bool map_in_place(char* out, u16 const* table, text s) {
  u32 const lead = u8(s.data[0]);
  if (lead - 0xC2 < 0x1E && s.size > 1 && continues_character(s.data[1])) [[likely]] {
    u32 const code = (lead & 0x1F) << 6 | (s.data[1] & 0x3F);
    u32 const mapped = code ^ case_change_of(table, code);
    out[0] = char(0xC0 | mapped >> 6);
    out[1] = char(0x80 | (mapped & 0x3F));
    return mapped - 0x80 < 0x780;
  }
  if (lead - 0xE3 < 7 || lead - 0xEB < 4) return true;  // Most of East Asia's, which have no case.
  text const character = announced_character(s);
  u32 const code = code_of(character);
  if (code >= case_table::end) return true;
  u32 const mapped = code ^ case_change_of(table, code);
  if (encoded_size(mapped) != character.size) return false;
  put_code(out, mapped);
  return true;
}

/// `out` has `s` with its ASCII changed already, and `leads` is of its first chunk.
JITFORM_OUTLINE bool map_others(char* out, u16 const* table, text s, u64 leads) {
  bool keeps_size = true;
  step_poll poll;
  for (i64 at = 0; keeps_size && poll.goes_on(at); leads = wide_chunk{from(s, at)}.at_least(0xC0)) {
    for (; leads != 0; leads &= leads - 1) {
      i64 const place = at + lowest_in(leads);
      keeps_size &= map_in_place(out + place, table, from(s, place));
    }
    at += wide_chunk::width;
    if (at >= s.size) break;
  }
  return keeps_size;
}

JITFORM_INLINE text with_case_flipped(scratch& memory, void const* table, text s, char first) {
  if (s.size < 0) return {};
  char* const out = reserve(memory, s.size + 1);
  if (out == nullptr) return {};
  // Before the stores, which for all that the compiler knows may change `memory`.
  text const made{out, s.size, memory.end + scratch_slack};
  u64 others = 0;
  scan_poll poll;
  i64 at = 0;
  do {
    wide_chunk bytes{from(s, at)};
    others |= bytes.at_least(0x80);
    bytes.flip_case(first);
    bytes.store(out + at);
    at += wide_chunk::width;
  } while (at < s.size && poll.goes_on(at));
  auto const* const changes = static_cast<u16 const*>(table);
  if (others != 0 && !map_others(out, changes, s, wide_chunk{s}.at_least(0xC0)))
    return mapped_by_table(memory, changes, s);
  memory.next = out + s.size;
  return made;
}

JITFORM_INLINE text upper(scratch& memory, void const* table, text s) {
  return with_case_flipped(memory, table, s, 'a');
}

JITFORM_INLINE text lower(scratch& memory, void const* table, text s) {
  return with_case_flipped(memory, table, s, 'A');
}

}  // namespace jitform::rt
