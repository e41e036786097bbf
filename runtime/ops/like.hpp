// LIKE with any pattern. Each segment between two `%` takes its leftmost match, which is never
// worse than a later one, so nothing is undone; the first and the last segment have only one place.
#pragma once

#include "known.hpp"
#include "ops/text_search.hpp"
#include "text/writing.hpp"

namespace jitform::rt {

/// A pattern up to its first `%`.
struct like_segment {
  static constexpr int no_escape = -1;
  static constexpr int wildcard = -1;

  text source;
  int escape;
  i64 steps = 0;         ///< Bytes to match, and wildcards.
  i64 characters = 0;    ///< In any text that it matches.
  i64 plain = 0;         ///< How many bytes at the start stand for themselves.
  bool dangles = false;  ///< It ends in an escape, which is read as a wildcard.

  JITFORM_INLINE like_segment(text pattern, int escape_byte)
      : source{pattern}, escape{escape_byte} {
    i64 at = 0;
    step_poll poll;
    while (at < pattern.size && (pattern.data[at] != '%' || escape == '%') && poll.goes_on(at)) {
      i64 const start = at;
      int const wanted = take_step(at);
      ++steps;
      characters += wanted == wildcard || !continues_character(char(wanted));
      plain += plain == start && at == start + 1 && wanted != wildcard;
      dangles = at == start + 1 && u8(pattern.data[start]) == escape;
    }
    source.size = at;
  }

  /// The byte that the pattern asks for at `at`, or `wildcard`. Moves `at` on.
  JITFORM_INLINE int take_step(i64& at) const {
    u8 const byte = source.data[at++];
    if (byte == escape) return at < source.size ? u8(source.data[at++]) : wildcard;
    return byte == '_' ? wildcard : byte;
  }
};

/// Where a match at the start of `s` ends.
JITFORM_OUTLINE i64 end_of_match(text s, like_segment const& segment) {
  i64 end = 0;
  step_poll poll;
  for (i64 at = 0; at < segment.source.size;) {
    if (end >= s.size || !poll.goes_on(end)) return not_found;
    int const wanted = segment.take_step(at);
    if (wanted != like_segment::wildcard && wanted != u8(s.data[end])) return not_found;
    end += wanted == like_segment::wildcard ? first_character(from(s, end)).size : 1;
  }
  return end;
}

/// Where the first match ends, by following all partial matches at once, a bit for each step.
JITFORM_OUTLINE i64 end_by_automaton(scratch& memory, text s, like_segment const& segment) {
  i64 const words = (segment.steps + 63) / 64;
  i64 const all_words = (256 + 2) * words;
  char* const room = reserve(memory, 8 * all_words + 8);
  if (room == nullptr) return not_found;
  u64* const steps_of_byte = reinterpret_cast<u64*>(room + (-reinterpret_cast<u64>(room) & 7));
  u64* const wildcards = steps_of_byte + 256 * words;
  u64* const reached = wildcards + words;
  i64 work = 0;
  step_poll poll;
  for (i64 row = 0; row < all_words; row += words) {
    work += words;
    if (!poll.goes_on(work)) return not_found;
    for (i64 i = 0; i < words; ++i) steps_of_byte[row + i] = 0;
  }
  for (i64 at = 0, step = 0; at < segment.source.size; ++step) {
    if (!poll.goes_on(++work)) return not_found;
    int const wanted = segment.take_step(at);
    u64* const set = wanted == like_segment::wildcard ? wildcards : steps_of_byte + wanted * words;
    set[step / 64] |= u64{1} << (step % 64);
  }

  for (i64 at = 0; at < s.size && poll.goes_on(work += words); ++at) {
    // A wildcard is entered on the first byte of a character, and stays for the others.
    u64 const stays = continues_character(s.data[at]) ? ~u64{0} : 0;
    u64 const* const allowed = steps_of_byte + u8(s.data[at]) * words;
    u64 carry = 1;
    for (i64 i = 0; i < words; ++i) {
      u64 const old = reached[i];
      reached[i] = ((old << 1 | carry) & (allowed[i] | (wildcards[i] & ~stays))) |
                   (old & wildcards[i] & stays);
      carry = old >> 63;
    }
    if ((reached[words - 1] >> ((segment.steps - 1) % 64) & 1) != 0) {
      return at + first_character(from(s, at)).size;
    }
  }
  return not_found;
}

/// Where the first match ends. It tries likely places until that proves slow.
JITFORM_INLINE i64 end_of_first_match(scratch& memory, text s, like_segment const& segment) {
  i64 at = 0;
  step_poll poll;
  for (i64 spent = 0; spent < 4 * s.size + 1024; spent += segment.steps) {
    if (!poll.goes_on(spent + at)) return not_found;
    i64 const skipped = find_part(from(s, at), before(segment.source, segment.plain));
    if (skipped == not_found) return not_found;
    at += skipped;
    if (segment.plain == segment.source.size) return at + segment.plain;
    if (s.size - at < segment.steps) return not_found;
    if (i64 const size = end_of_match(from(s, at), segment); size != not_found) return at + size;
    at += first_character(from(s, at)).size;
  }
  i64 const size = end_by_automaton(memory, from(s, at), segment);
  return size == not_found ? not_found : at + size;
}

JITFORM_OUTLINE result<bool> any_like(scratch& memory, text s, text pattern, text escape) {
  if (escape.size > 1) return {.invalid = true};
  int const escape_byte = escape.size == 1 ? u8(escape.data[0]) : like_segment::no_escape;
  i64 const all = s.size + pattern.size;
  step_poll poll;
  for (bool is_first = true;; is_first = false) {
    if (!poll.goes_on(all - s.size - pattern.size)) return {};
    like_segment const segment{pattern, escape_byte};
    bool const is_last = segment.source.size >= pattern.size;
    bool const at_end = is_last && !segment.dangles;
    if (at_end && !is_first) s = from(s, start_of_last(s, segment.characters));
    i64 const end =
        is_first || at_end ? end_of_match(s, segment) : end_of_first_match(memory, s, segment);
    if (end == not_found) return {.value = false};
    // As in DuckDB, an escape with nothing after it fails only the rows that get as far.
    if (is_last) return {.value = end == s.size, .invalid = segment.dangles};
    s = from(s, end);
    pattern = from(pattern, segment.source.size + 1);
  }
}

/// A short pattern without an escape, cut at each `%`. It is read when a second row has it too.
struct like_memo {
  static constexpr int most_parts = has_wide_chunks ? 8 : 1;
  static constexpr i64 longest = has_wide_chunks ? 256 : 0;
  static constexpr int longest_infix = 16;

  text pattern = nowhere();
  i64 uses = 0;
  int count = 0;  ///< Of its parts, or 0.
  bool has_wildcards = false;
  bool is_infix = false;  ///< It is `%part%`, and the part is short.
  text parts[most_parts];
  text plain;  ///< Its longest stretch without `%` and `_`, which every match contains.
  char copy[longest + scratch_slack];  ///< With room to read whole chunks.

  JITFORM_OUTLINE void read() {
    if (pattern.size > longest) return;
    put_text(copy, pattern);
    int found = 0;
    has_wildcards = false;
    plain = {};
    for (i64 at = 0, start = 0, stretch = 0; at <= pattern.size; ++at) {
      char const next = at < pattern.size ? pattern.data[at] : '%';
      if (next != '%' && next != '_') continue;
      if (at - stretch > plain.size) plain = {copy + stretch, at - stretch, copy + sizeof copy};
      stretch = at + 1;
      has_wildcards |= next == '_';
      if (next == '_') continue;
      if (found == most_parts) return;
      parts[found++] = {copy + start, at - start, copy + sizeof copy};
      start = at + 1;
    }
    count = found;
    is_infix = count == 3 && !has_wildcards && parts[0].size + parts[count - 1].size == 0 &&
               u64(parts[count - 2].size - 1) < longest_infix;
  }

  /// The places at which the infix's bytes from `First` on agree. Its branches go the same way in
  /// every row.
  template <int First = 0>
  JITFORM_INLINE u64 places_in(wide_chunk const& bytes, i64 size) const {
    u64 places = bytes.equal_to(copy[1 + First]) >> First;
    if constexpr (First + 1 < longest_infix) {
      if (First + 1 < size) places &= places_in<First + 1>(bytes, size);
    }
    return places;
  }

  /// For a text of one chunk.
  JITFORM_INLINE bool has_infix(wide_chunk const& bytes) const {
    i64 const size = pattern.size - 2;
    return (bytes.present() >> (size - 1) & places_in(bytes.whole(), size)) != 0;
  }

  /// For a text of under 64 bytes, which is ASCII. Each bit is a
  /// position up to which the pattern has matched so far.
  JITFORM_INLINE bool fits(wide_chunk const& bytes) const {
    u64 reached = 1;
    for (int i = 0; i < count; ++i) {
      if (i > 0) reached |= -reached;
      for (i64 at = 0; at < parts[i].size; ++at) {
        char const wanted = parts[i].data[at];
        reached = (reached & (bytes.equal_to(wanted) | (wanted == '_' ? bytes.present() : 0))) << 1;
      }
    }
    return (reached & (bytes.present() + 1)) != 0;
  }

  /// For a pattern without wildcards.
  JITFORM_INLINE bool has_parts(text s) const {
    text const prefix = parts[0];
    if (count == 1) return s == prefix;
    text const suffix = parts[count - 1];
    bool has_ends = s.size >= prefix.size + suffix.size;
    if (prefix.size > 0) has_ends &= starts_with(s, prefix);
    if (suffix.size > 0) has_ends &= ends_with(s, suffix);
    if (count == 2 || !has_ends) return has_ends;
    s = from(before(s, s.size - suffix.size), prefix.size);
    return (count == 3 || skips_parts(s)) && contains(s, parts[count - 2]);
  }

  /// Those between the prefix and the last that is searched for.
  JITFORM_INLINE bool skips_parts(text& s) const {
    for (int i = 1; i + 2 < count; ++i) {
      if (!skip_past(s, parts[i])) return false;
    }
    return true;
  }
};

JITFORM_INLINE result<bool> like(scratch& memory, like_memo& last, text s, text pattern,
                                 text escape = {}) {
  if (!has_wide_chunks || escape.size != 0 || s.size < 0)
    return any_like(memory, s, pattern, escape);
  if (!is_same_place(pattern, last.pattern)) {
    last.pattern = pattern;
    last.uses = last.count = 0;
    last.is_infix = false;
  }
  ask_ahead(s.data);
  if (last.is_infix && s.size <= wide_chunk::width) return {.value = last.has_infix(wide_chunk{s})};
  if (last.count == 0) {
    if (++last.uses == 2) last.read();
    return any_like(memory, s, pattern, escape);
  }
  if (!last.has_wildcards) return {.value = last.has_parts(s)};
  wide_chunk const bytes{s};
  if (s.size < wide_chunk::width && bytes.at_least(0x80) == 0) return {.value = last.fits(bytes)};
  // With no part between two `%`, the matcher reads less than a search would.
  if (last.count > 2 && !contains(s, last.plain)) return {.value = false};
  return any_like(memory, s, pattern, escape);
}

}  // namespace jitform::rt
