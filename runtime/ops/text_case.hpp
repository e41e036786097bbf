// Upper and lower case. The commonest alphabets change a chunk at a time, and each other character
// is then looked up in a table and changed where it lies. Bytes that are not UTF-8 stay as they
// are.
#pragma once

#include "common_letters.hpp"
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
template <bool ToUpper>
JITFORM_OUTLINE text mapped_by_table(scratch& memory, u16 const* table, text s) {
  char* out = reserve(memory, s.size + s.size / 2);  // At worst, two bytes become three.
  if (out == nullptr) return {};
  char const last = s.data[s.size - 1];
  step_poll poll;
  for (i64 const size = s.size; s.size > 0 && poll.goes_on(size - s.size);) {
    mapped_chunk const done = map_common_letters<ToUpper>(out, s);
    i64 plain = done.size < s.size ? done.size : s.size;
    if (done.left != 0) plain = lowest_in(done.left);
    out += plain;
    s = from(s, plain);
    if (done.left == 0) continue;
    text const character = announced_character(s);
    if (u32 const code = code_of(character); code < case_table::end) {
      out = put_code(out, code ^ case_change_of(table, code));
    } else {
      out = put_text(out, character);
    }
    s = from(s, character.size);
  }
  if (u8(last) >= 0xC0) out[-1] = last;
  return keep_until(memory, out);
}

/// Maps the character at the start of `s` in `out`, which has a copy of it; unless its size
/// changes.
JITFORM_OUTLINE bool map_in_place(char* out, u16 const* table, text s) {
  text const character = announced_character(s);
  u32 const code = code_of(character);
  if (code >= case_table::end) return true;
  u32 const mapped = code ^ case_change_of(table, code);
  if (encoded_size(mapped) != character.size) return false;
  put_code(out, mapped);
  return true;
}

/// The same for each character that starts at one of the `leads` of the first chunk of `s`.
JITFORM_INLINE bool map_chunk(char* out, u16 const* table, text s, u64 leads) {
  wide_chunk const bytes{s};
  u64 pairs = leads & ~bytes.at_least(0xE0) & (bytes.at_least(0x80) & ~bytes.at_least(0xC0)) >> 1;
  u64 rest = leads & ~pairs;
  u32 marks = 0x80;
  for (; pairs != 0; pairs &= pairs - 1) {
    i64 const at = lowest_in(pairs);
    u16 both = 0;
    copy_bytes(reinterpret_cast<char*>(&both), s.data + at, 2);
    both = table[case_table::pairs + ((both & 0x1FU) | (both >> 3 & 0x7E0U))];
    copy_bytes(out + at, reinterpret_cast<char const*>(&both), 2);
    marks &= both;
  }
  bool keeps_size = marks != 0;
  for (; rest != 0; rest &= rest - 1)
    keeps_size &= map_in_place(out + lowest_in(rest), table, from(s, lowest_in(rest)));
  return keeps_size;
}

template <bool ToUpper>
JITFORM_OUTLINE bool map_others(char* out, u16 const* table, text s) {
  bool keeps_size = true;
  step_poll poll;
  for (i64 at = 0; at < s.size && poll.goes_on(at);) {
    mapped_chunk const done = map_common_letters<ToUpper>(out + at, from(s, at));
    if (done.left != 0) keeps_size &= map_chunk(out + at, table, from(s, at), done.left);
    at += done.size;
  }
  if (char const last = s.data[s.size - 1]; u8(last) >= 0xC0) out[s.size - 1] = last;
  return keeps_size;
}

template <bool ToUpper>
JITFORM_INLINE text with_case_flipped(scratch& memory, void const* table, text s) {
  if (s.size < 0) return {};
  char* const out = reserve(memory, s.size + 1);
  if (out == nullptr) return {};
  // Before the stores, which for all that the compiler knows may change `memory`.
  text const made{out, s.size, memory.end + scratch_slack};
  auto const flip = [&](wide_chunk bytes, i64 at) JITFORM_LAMBDA {
    ask_ahead(s.data + at);
    bytes.flip_case(ToUpper ? 'a' : 'A');
    bytes.store(out + at);
    return bytes.at_least(0x80);
  };
  u64 others = flip(wide_chunk{s}, 0);
  if (i64 const last = s.size - wide_chunk::width; last > 0) {
    scan_poll poll;
    for (i64 at = wide_chunk::width; at < last && poll.goes_on(at); at += wide_chunk::width)
      others |= flip(wide_chunk{s.data + at}, at);
    others |= flip(wide_chunk{s.data + last}, last);  // It overlaps the one before.
  }
  auto const* const changes = static_cast<u16 const*>(table);
  if (others != 0 && !map_others<ToUpper>(out, changes, s))
    return mapped_by_table<ToUpper>(memory, changes, s);
  memory.next = out + s.size;
  return made;
}

JITFORM_INLINE text upper(scratch& memory, void const* table, text s) {
  return with_case_flipped<true>(memory, table, s);
}

JITFORM_INLINE text lower(scratch& memory, void const* table, text s) {
  return with_case_flipped<false>(memory, table, s);
}

}  // namespace jitform::rt
