// Whether and where one text occurs in another, and the parts between separators.
#pragma once

#include "text/search.hpp"
#include "text/utf8.hpp"

namespace jitform::rt {

/// A constant is compared as a few words, but any other part would take a call.
JITFORM_INLINE bool is_compared_in_a_chunk(text s, text part) {
  return has_wide_chunks && !native::is_constant(part.size) && s.size >= 0 &&
         u64(part.size) <= wide_chunk::width;
}

JITFORM_INLINE bool starts_with(text s, text part) {
  ask_ahead(s);
  if (is_compared_in_a_chunk(s, part)) return wide_chunk{s}.starts_with(wide_chunk{part});
  return s.size >= part.size && compare_bytes(s.data, part.data, part.size) == 0;
}

JITFORM_INLINE bool ends_with(text s, text part) {
  ask_ahead(s);
  if (is_compared_in_a_chunk(s, part))
    return starts_with(from(s, s.size > part.size ? s.size - part.size : 0), part);
  return s.size >= part.size &&
         compare_bytes(s.data + (s.size - part.size), part.data, part.size) == 0;
}

JITFORM_INLINE bool contains(text s, text part) { return find_part(s, part) != not_found; }

JITFORM_INLINE i64 strpos(text s, text part) {
  i64 const at = find_part(s, part);
  return at == not_found ? 0 : 1 + count_characters(before(s, at));
}

/// Moves the start of `s` past the first `part`, if there is one.
JITFORM_INLINE bool skip_past(text& s, text part) {
  i64 const at = find_part(s, part);
  if (at == not_found) return false;
  s = from(s, at + part.size);
  return true;
}

JITFORM_OUTLINE bool has_each_in_turn(text s, text const* parts, int count) {
  for (int i = 0; i < count; ++i) {
    if (!skip_past(s, parts[i])) return false;
  }
  return true;
}

/// LIKE 'prefix%part%part%suffix'.
template <class... Parts>
JITFORM_INLINE bool contains_in_order(text s, text prefix, text suffix, Parts... parts) {
  if (!starts_with(s, prefix)) return false;
  s = from(s, prefix.size);
  if (!ends_with(s, suffix)) return false;
  s.size -= suffix.size;
  // A search is a lot of code to repeat.
  if constexpr (sizeof...(parts) > 4) {
    text const all[] = {parts...};
    return has_each_in_turn(s, all, sizeof...(parts));
  } else {
    return (skip_past(s, parts) && ...);
  }
}

JITFORM_OUTLINE text any_part(text s, text separator, i64 place) {
  bool const by_character = separator.size <= 0;
  if (place < 0) place += 1 + (by_character ? count_characters(s) : 1 + count_parts(s, separator));
  if (place <= 0) return {};
  if (by_character) {
    s = from(s, end_of_first(s, place - 1));
    return s.size > 0 ? first_character(s) : s;
  }
  step_poll poll;
  for (i64 const size = s.size; place > 1; --place) {
    if (!poll.goes_on(size - s.size) || !skip_past(s, separator)) return {};
  }
  if (separator.size == 1) return before(s, size_before_byte(s, separator.data[0]));
  i64 const end = find_part(s, separator);
  return end == not_found ? s : before(s, end);
}

JITFORM_INLINE text split_part(text s, text separator, i64 place) {
  if (!has_wide_chunks || separator.size != 1 || s.size < 0) return any_part(s, separator, place);
  // The chunk at the end from which the parts are counted, with room for a bit past the text.
  i64 const at = place < 0 && s.size >= wide_chunk::width ? s.size + 1 - wide_chunk::width : 0;
  ask_ahead(s.data + at);
  wide_chunk const bytes{from(s, at)};
  u64 const ends = bytes.equal_to(separator.data[0]) | (bytes.present() + 1);
  i64 const count = ones_in(ends);
  i64 const earlier = place < 0 ? count + place : place - 1;
  if (s.size >= wide_chunk::width && (earlier >= count || earlier < (at > 0))) [[unlikely]]
    return any_part(s, separator, place);
  i64 const start = lowest_in(nth_bit(ends << 1 | 1, earlier & 63));
  i64 const end = lowest_in(nth_bit(ends, earlier & 63));
  i64 const kept = -i64{u64(earlier) < u64(count)};
  return {s.data + at + (start & kept), (end - start) & kept, s.limit};
}

}  // namespace jitform::rt
