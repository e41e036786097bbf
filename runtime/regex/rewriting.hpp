// Replaces the matches of a common pattern, as RE2 does.
#pragma once

#include "regex/matcher.hpp"
#include "text/utf8.hpp"
#include "text/writing.hpp"

namespace jitform::rt::regexes {

/// A substitute, cut into plain text and the groups between.
struct substitute {
  static constexpr int most_parts = 10;
  static constexpr i64 longest = 256;
  struct part {
    text plain;
    i64 group;  ///< That comes after it; of the last part, none.
  };

  text source = nowhere();
  i64 count;  ///< Of its groups. It is negative for a substitute that is left to RE2.
  i64 highest_group;
  part parts[most_parts];
  char copy[longest + scratch_slack];  ///< Without escapes, and with room to read whole chunks.

  JITFORM_OUTLINE void read(text rewrite) {
    source = rewrite;
    count = -1;
    highest_group = 0;
    if (u64(rewrite.size) > longest) return;
    i64 groups = 0;
    char* out = copy;
    parts[0].plain = {out, 0, copy + sizeof copy};
    for (i64 at = 0; at < rewrite.size; ++at) {
      bool const is_escape = rewrite.data[at] == '\\';
      if (is_escape && ++at == rewrite.size) return;
      char const c = rewrite.data[at];
      if (!is_escape || c == '\\') {
        *out++ = c;
        ++parts[groups].plain.size;
        continue;
      }
      i64 const group = u8(c - '0');
      if (group > 9 || groups + 1 == most_parts) return;
      highest_group = group > highest_group ? group : highest_group;
      parts[groups].group = group;
      parts[++groups].plain = {out, 0, copy + sizeof copy};
    }
    count = groups;
  }

  JITFORM_INLINE char* put(char* out, text s, group_edges const& edges) const {
    for (i64 i = 0; i < count; ++i)
      out = put_text(put_text(out, parts[i].plain), edges.group(s, parts[i].group));
    return put_text(out, parts[count].plain);
  }
};

/// The commonest replacement, of every character or run of a set by one byte or none, needs no
/// walk. Not `valid` for any other.
JITFORM_INLINE maybe<text> with_set_replaced(text s, scratch& memory, outline const& is,
                                             step const& set, substitute const& rewrite) {
  bool const is_run = set.is == opcode::run && set.number == 1 && !set.is_lazy;
  text const plain = rewrite.parts[0].plain;
  bool const is_one_set = is.steps == 1 && (is_run || set.is == opcode::one);
  if (!is.is_global || !is_one_set || rewrite.count != 0 || plain.size > 1 ||
      u64(s.size) > scan_interval) {
    return {};
  }
  char* out = reserve(memory, s.size + 1);
  if (out == nullptr) return {s, true};
  u64 before = 0;
  for (i64 at = 0; at < s.size; at += wide_chunk::width) {
    ask_ahead(s.data + at);
    wide_chunk bytes{from(s, at)};
    if ((is.has_others || is.ignores_case || is.needs_ascii) && bytes.at_least(0x80) != 0)
      return {};
    u64 const taken = bytes.in_set(set.members);
    u64 dropped = taken;
    if (plain.size == 1) {
      bytes.fill(taken, plain.data[0]);
      dropped &= is_run ? taken << 1 | before : 0;
      before = taken >> 63;
    }
    bytes.store_only(out, bytes.present() & ~dropped);
    out += ones_in(bytes.present() & ~dropped);
  }
  return {keep_until(memory, out), true};
}

/// Not `valid` for a text that it does not decide.
template <bool IsShort, class Code>
JITFORM_OUTLINE maybe<text> replaced(text s, scratch& memory, Code code,
                                     substitute const& rewrite) {
  if (rewrite.count < 0) return {};
  if (maybe<text> const made = with_set_replaced(s, memory, code.is(), code.first(), rewrite);
      made.valid) {
    return made;
  }
  if (rewrite.highest_group >= code.is().groups) return {s, true};
  matcher<Code, true, IsShort> search{code, s};
  if (verdict const found = search.scan(); found != verdict::found)
    return {s, found == verdict::absent};

  bool const is_global = code.is().is_global;
  char* out = reserve(memory, (is_global ? search.count_starts() : 1) * rewrite.source.size +
                                  (rewrite.count > 1 ? rewrite.count : 1) * s.size);
  if (out == nullptr) return {s, true};
  i64 copied = 0;
  i64 last_end = -1;
  for (i64 at = search.next_start(0); at != search.none; at = search.next_start(at)) {
    group_edges edges;
    search.walk(at, edges);
    if (edges.at[1] == last_end) {
      // An empty match right after another does not count: try from the next character.
      ++at;
      while (at < s.size && continues_character(s.data[at])) ++at;
      if (at > s.size) break;
      continue;
    }
    out = rewrite.put(put_text(out, from(before(s, at), copied)), s, edges);
    at = copied = last_end = edges.at[1];
    if (!is_global) break;
  }
  return {keep_until(memory, put_text(out, from(s, copied))), true};
}

}  // namespace jitform::rt::regexes
