// Sizes of text, and the functions whose result is a view of their operand.
#pragma once

#include "text/search.hpp"
#include "text/utf8.hpp"

namespace jitform::rt {

JITFORM_INLINE i64 text_length(text s) {
  ask_ahead(s.data);
  return count_characters(s);
}
JITFORM_INLINE i64 text_bytes(text s) { return s.size; }

/// As in DuckDB, a position or a length is from minus this to one less than this.
inline constexpr i64 position_bound = i64{1} << 32;

JITFORM_INLINE bool is_position(i64 x) { return x >= -position_bound && x < position_bound; }

JITFORM_INLINE result<text> substring(text s, i64 start, i64 length = position_bound - 1) {
  if (!is_position(start) || !is_position(length)) return {.invalid = true};
  ask_ahead(s);
  // In characters from the start of the text, or for a negative `start` from its end.
  i64 const anchor = start < 0 ? start : start - 1;
  i64 const first = length < 0 ? anchor + length : anchor;
  i64 const last = length < 0 ? anchor : anchor + length;
  if (start < 0) {
    s = before(s, start_of_last(s, -last));
    return {.value = from(s, start_of_last(s, (last < 0 ? last : 0) - first))};
  }
  s = from(s, end_of_first(s, first));
  i64 const count = last - (first > 0 ? first : 0);
  return {.value = count >= s.size ? s : before(s, end_of_first(s, count))};
}

/// Minus `x`, or near enough for a count of characters.
JITFORM_INLINE i64 opposite_count(i64 x) { return x == min_of<i64> ? max_of<i64> : -x; }

JITFORM_INLINE result<text> text_left(text s, i64 count) {
  ask_ahead(s);
  i64 const end = count < 0 ? start_of_last(s, opposite_count(count)) : end_of_first(s, count);
  return {.value = before(s, end), .invalid = count >= position_bound};
}

JITFORM_INLINE text text_right(text s, i64 count) {
  ask_ahead(s);
  return from(s, count < 0 ? end_of_first(s, opposite_count(count)) : start_of_last(s, count));
}

/// Unicode's category Zs.
JITFORM_OUTLINE bool is_space_separator(text character) {
  u32 const code = code_of(character);
  return code == 0x20 || code == 0xA0 || code == 0x1680 || (code >= 0x2000 && code <= 0x200A) ||
         code == 0x202F || code == 0x205F || code == 0x3000;
}

JITFORM_INLINE bool is_trimmed(text character) {
  return character.size == 1 ? character.data[0] == ' ' : is_space_separator(character);
}

JITFORM_INLINE bool is_trimmed(text character, text set) {
  return find_part(set, character) != not_found;
}

template <bool OnLeft>
JITFORM_INLINE text outer_character(text s) {
  return OnLeft ? first_character(s) : last_character(s);
}

template <bool OnLeft>
JITFORM_INLINE text without_outer(text s, i64 bytes) {
  return OnLeft ? from(s, bytes) : before(s, s.size - bytes);
}

/// Which of a run of code points are in a set of characters.
class code_page {
 public:
  static constexpr u32 size = 8192;
  static constexpr u32 count = 0x110000 / size;

  JITFORM_INLINE code_page(text set, u32 number) {
    step_poll poll;
    for (i64 at = 0; at < set.size && poll.goes_on(at);) {
      text const character = first_character(from(set, at));
      if (u32 const code = code_of(character); code / size == number)
        bits_[code % size / 64] |= u64{1} << code % 64;
      at += character.size;
    }
  }
  JITFORM_INLINE bool has(u32 code) const {
    return (bits_[code % size / 64] >> code % 64 & 1) != 0;
  }

 private:
  u64 bits_[size / 64]{};
};

/// Takes linear time and no memory: one pass over both texts for each page that `s` reaches into.
/// What is not UTF-8 is in no long set.
template <bool OnLeft>
JITFORM_OUTLINE text trimmed_by_pages(text s, text set) {
  bool is_done[code_page::count]{};
  i64 most = s.size;  // No more can be trimmed, by the pages that are done.
  i64 work = 0;
  step_poll poll;
  for (i64 trimmed = 0; trimmed < most;) {
    text const next = outer_character<OnLeft>(without_outer<OnLeft>(s, trimmed));
    u32 const number = code_of(next) / code_page::size;
    if (number >= code_page::count || !poll.goes_on(++work))
      return without_outer<OnLeft>(s, trimmed);
    if (!is_done[number]) {
      is_done[number] = true;
      code_page const page{set, number};
      for (i64 at = trimmed; at < most;) {
        text const character = outer_character<OnLeft>(without_outer<OnLeft>(s, at));
        u32 const code = code_of(character);
        if (code / code_page::size == number && !page.has(code)) most = at;
        if (!poll.goes_on(++work)) return s;
        at += character.size;
      }
    }
    trimmed += next.size;
  }
  return without_outer<OnLeft>(s, most);
}

template <bool OnLeft, class... Set>
JITFORM_INLINE text trimmed(text s, Set... set) {
  i64 const size = s.size;
  step_poll poll;
  while (s.size > 0) {
    text const character = outer_character<OnLeft>(s);
    if (!is_trimmed(character, set...) || !poll.goes_on(size - s.size)) break;
    s = without_outer<OnLeft>(s, character.size);
    if constexpr (sizeof...(set) > 0) {
      // Searching the set for each character is quickest, while either is short.
      constexpr i64 longest_searched = 256;
      if (((set.size > longest_searched) && ...) && size - s.size > longest_searched)
        return trimmed_by_pages<OnLeft>(s, set...);
    }
  }
  return s;
}

template <bool OnLeft, class... Set>
JITFORM_OUTLINE text any_trimmed(text s, Set... set) {
  return trimmed<OnLeft>(s, set...);
}

JITFORM_INLINE u64 trimmed_bytes(wide_chunk const& bytes) { return bytes.equal_to(' '); }

JITFORM_INLINE u64 trimmed_bytes(wide_chunk const& bytes, text set) {
  u64 found = 0;
  for (i64 i = 0; i < set.size; ++i) found |= bytes.equal_to(set.data[i]);
  return found & ~bytes.at_least(0x80);
}

/// Without a branch on how much there is to trim, where that ends at an ASCII byte in one chunk.
template <bool OnLeft, class... Set>
JITFORM_INLINE text without_outer_run(text s, Set... set) {
  if (!has_wide_chunks || s.size <= 0 || ((set.size > 16) || ...))
    return any_trimmed<OnLeft>(s, set...);
  i64 const at = !OnLeft && s.size > wide_chunk::width ? s.size - wide_chunk::width : 0;
  ask_ahead(s);
  wide_chunk const bytes{from(s, at)};
  u64 const kept = bytes.present() & ~trimmed_bytes(bytes, set...);
  i64 const place = OnLeft ? lowest_in(kept) : 63 - native::leading_zeros(kept);
  if (kept == 0 || u8(s.data[at + place]) >= 0x80) [[unlikely]]
    return any_trimmed<OnLeft>(s, set...);
  return OnLeft ? from(s, place) : before(s, at + place + 1);
}

template <class... Set>
JITFORM_INLINE text ltrim(text s, Set... set) {
  return without_outer_run<true>(s, set...);
}

template <class... Set>
JITFORM_INLINE text rtrim(text s, Set... set) {
  return without_outer_run<false>(s, set...);
}

template <class... Set>
JITFORM_INLINE text trim(text s, Set... set) {
  if (!has_wide_chunks || u64(s.size) > wide_chunk::width || ((set.size > 16) || ...))
    return rtrim(ltrim(s, set...), set...);
  ask_ahead(s.data);
  wide_chunk const bytes{s};
  u64 const kept = bytes.present() & ~trimmed_bytes(bytes, set...);
  if (kept == 0) return before(s, 0);
  i64 const first = lowest_in(kept);
  i64 const last = 63 - native::leading_zeros(kept);
  if (u8(s.data[first] | s.data[last]) >= 0x80) [[unlikely]]
    return any_trimmed<false>(any_trimmed<true>(s, set...), set...);
  return from(before(s, last + 1), first);
}

JITFORM_INLINE i32 first_code(text s) {
  if (s.size <= 0) return -1;
  u32 const code = code_of(first_character(s));
  return code == ill_formed ? 0xFFFD : i32(code);
}

JITFORM_INLINE i32 first_code_or_zero(text s) { return s.size <= 0 ? 0 : first_code(s); }

}  // namespace jitform::rt
