// Every match of a pattern, and the parts between them. As in DuckDB, a search starts where the
// last match ended, or a character later if that is where the last search started. So a place can
// give an empty match twice. One scan of the text serves all the searches.
#pragma once

#include "host_regex_lists.hpp"
#include "list.hpp"
#include "ops/regex.hpp"

namespace jitform::rt {
namespace regexes {

JITFORM_INLINE i64 after_character(text s, i64 at) {
  ++at;
  while (at < s.size && continues_character(s.data[at])) ++at;
  return at;
}

/// Not `valid` for a text that it does not decide, as with `parts_between`.
template <bool IsShort, class Code>
JITFORM_OUTLINE maybe<list> groups_in(text s, scratch& memory, Code code, i64 first, i64 count) {
  matcher<Code, true, IsShort> search{code, s};
  if (verdict const found = search.scan(); found != verdict::found)
    return {list{}, found == verdict::absent};
  bool const is_global = code.is().is_global;
  list_writer const out{memory, sizeof(text), (is_global ? 2 * search.count_starts() : 1) * count,
                        first + count > 1};
  if (!out) return {list{}, true};
  i64 size = 0;
  for (i64 start = 0; start <= s.size;) {
    i64 const at = search.next_start(start);
    if (at == search.none) break;
    group_edges edges;
    search.walk(at, edges, -1);
    for (i64 group = first; group < first + count; ++group) {
      if (edges.at[2 * group] < 0) {
        out.put_null(size++);
      } else {
        out.put(size++, edges.group(s, group));
      }
    }
    if (!is_global) break;
    start = edges.at[1] > start ? edges.at[1] : after_character(s, start);
  }
  return {out.finish(size), true};
}

template <bool IsShort, class Code>
JITFORM_OUTLINE maybe<list> parts_between(text s, scratch& memory, Code code) {
  // What is left of the text counts as a text of its own, which matters only to these steps.
  bool looks_back = false;
  code.backwards([&](step const& next, i64 /*place*/) JITFORM_LAMBDA {
    looks_back |= next.is == opcode::text_start || next.is == opcode::word_edge;
  });
  if (looks_back) return {};
  matcher<Code, true, IsShort> search{code, s};
  if (search.scan() == verdict::undecided) return {};
  if (s.size >= step_poll::interval && native::is_stopped(s.size)) return {list{}, true};
  list_writer const out{memory, sizeof(text), 2 * search.count_starts() + 1};
  if (!out) return {list{}, true};
  i64 size = 0;
  i64 start = 0;
  while (start < s.size) {
    i64 at = search.next_start(start);
    if (at == search.none) break;
    group_edges edges;
    search.walk(at, edges);
    i64 end = edges.at[1];
    if (end == start) {
      at = end = after_character(s, start);
      if (end == s.size) break;
    }
    out.put(size++, from(before(s, at), start));
    start = end;
  }
  out.put(size++, from(s, start));
  return {out.finish(size), true};
}

template <class Code, class Engine>
JITFORM_INLINE result<list> groups(scratch& memory, Code code, Engine const& engine, text s,
                                   i64 first, i64 count) {
  if (first < 0 || count <= 0) return {};
  if (count <= code.is().groups - first) {
    maybe<list> const made = fits_a_block(s) ? groups_in<true>(s, memory, code, first, count)
                                             : groups_in<false>(s, memory, code, first, count);
    if (made.valid) [[likely]]
      return {.value = made.value};
  }
  list found;
  void const* const regex = engine();
  bool const exist =
      regex == nullptr || jitform_regex_groups(memory, regex, s, first, count, found);
  return {.value = found, .invalid = !exist};
}

template <class Code, class Engine>
JITFORM_INLINE list split(scratch& memory, Code code, Engine const& engine, text s) {
  maybe<list> const made = fits_a_block(s) ? parts_between<true>(s, memory, code)
                                           : parts_between<false>(s, memory, code);
  if (made.valid) [[likely]]
    return made.value;
  list parts;
  if (void const* const regex = engine()) jitform_regex_split(memory, regex, s, parts);
  return parts;
}

}  // namespace regexes

JITFORM_INLINE result<list> regex_groups(scratch& memory, void const* regex, text s, i64 first,
                                         i64 count) {
  return regexes::groups(memory, regexes::code_at(regex), regexes::given_engine{regex}, s, first,
                         count);
}

template <class Known>
JITFORM_INLINE result<list> regex_groups(Known, scratch& memory, void const* regex, text s,
                                         i64 first, i64 count) {
  return regexes::groups(memory, regexes::written_code<Known>{}, regexes::given_engine{regex}, s,
                         first, count);
}

JITFORM_INLINE list regex_split(scratch& memory, void const* regex, text s) {
  return regexes::split(memory, regexes::code_at(regex), regexes::given_engine{regex}, s);
}

template <class Known>
JITFORM_INLINE list regex_split(Known, scratch& memory, void const* regex, text s) {
  return regexes::split(memory, regexes::written_code<Known>{}, regexes::given_engine{regex}, s);
}

JITFORM_INLINE result<list> varying_regex_groups(scratch& memory, pattern_memo& last, i64 flags,
                                                 text s, text pattern, i64 first, i64 count) {
  regexes::recent_engine const engine{memory, pattern, flags};
  if (!is_valid(last, engine)) return {.invalid = true};
  return regexes::groups(memory, regexes::code_at(&last.program), engine, s, first, count);
}

JITFORM_INLINE result<list> varying_regex_split(scratch& memory, pattern_memo& last, i64 flags,
                                                text s, text pattern) {
  regexes::recent_engine const engine{memory, pattern, flags};
  if (!is_valid(last, engine)) return {.invalid = true};
  return {.value = regexes::split(memory, regexes::code_at(&last.program), engine, s)};
}

}  // namespace jitform::rt
