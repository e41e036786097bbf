// Regular expressions. A kernel matches the common patterns itself, and asks RE2 about the rest. A
// constant pattern arrives compiled; one that varies is looked up whenever it changes.
#pragma once

#include "host_text.hpp"
#include "regex/forwards.hpp"
#include "regex/rewriting.hpp"

namespace jitform::rt {

/// The last match, for the calls that take its other groups.
struct match_memo {
  text subject = nowhere();
  i64 groups = 0;  ///< How many were asked for.
  bool is_found = false;
  regexes::group_edges edges;
};

using rewrite_memo = regexes::substitute;

struct pattern_memo {
  text pattern = nowhere();
  bool is_valid = false;
  regexes::program program;  ///< A copy, since the host keeps only a few.
  match_memo match;
  rewrite_memo rewrite;
};

namespace regexes {

// `engine()` gives the pattern as the host knows it, or null if the run has run out of memory.

template <bool IsShort, class Code>
JITFORM_OUTLINE verdict search_in(Code code, text s) {
  if (code.is().is_fixed) {
    if (verdict const found = search_fixed(code, s); found != verdict::undecided) return found;
  }
  return matcher<Code, false, IsShort>{code, s}.scan();
}

template <bool IsShort, class Code>
JITFORM_OUTLINE verdict search_in(Code code, text s, group_edges& edges) {
  matcher<Code, true, IsShort> made{code, s};
  verdict const found = made.scan();
  if (found == verdict::found) made.walk(made.next_start(0), edges);
  return found;
}

template <class Code, class... Edges>
JITFORM_INLINE verdict search(Code code, text s, Edges&... edges) {
  return fits_a_block(s) ? search_in<true>(code, s, edges...) : search_in<false>(code, s, edges...);
}

JITFORM_INLINE verdict search(loaded_code code, text s) {
  if (code.source->is.is_chain) {
    if (verdict const found = search_chain(*code.source, s); found != verdict::undecided) [[likely]]
      return found;
  }
  return search<loaded_code>(code, s);
}

template <class Engine>
JITFORM_INLINE bool is_found(scratch& memory, verdict found, Engine const& engine, text s,
                             i64 groups, i64* edges) {
  if (found != verdict::undecided) [[likely]]
    return found == verdict::found;
  void const* const regex = engine();
  return regex != nullptr && jitform_regex_search(memory, regex, s, groups, edges);
}

template <class Code, class Engine>
JITFORM_INLINE bool matches(scratch& memory, Code code, Engine const& engine, text s) {
  return is_found(memory, search(code, s), engine, s, 0, nullptr);
}

template <class Code, class Engine>
JITFORM_INLINE text extract(scratch& memory, match_memo& last, Code code, Engine const& engine,
                            text s, i64 group) {
  if (u64(group) >= code.is().groups) return {};
  if (!is_same_place(s, last.subject) || group >= last.groups) {
    last.subject = s;
    verdict const found = search(code, s, last.edges);
    // RE2 is much quicker without the groups.
    last.groups = group == 0 && found == verdict::undecided ? 1 : code.is().groups;
    last.is_found = is_found(memory, found, engine, s, last.groups, last.edges.at);
  }
  return last.is_found ? last.edges.group(s, group) : text{};
}

template <class Code, class Engine>
JITFORM_INLINE text replace(scratch& memory, substitute& last, Code code, Engine const& engine,
                            text s, text rewrite) {
  if (!is_same_place(rewrite, last.source)) last.read(rewrite);
  maybe<text> const made = fits_a_block(s) ? replaced<true>(s, memory, code, last)
                                           : replaced<false>(s, memory, code, last);
  if (made.valid) [[likely]]
    return made.value;
  text whole = s;
  if (void const* const regex = engine()) jitform_regex_replace(memory, regex, whole, rewrite);
  return whole;
}

JITFORM_INLINE loaded_code code_at(void const* regex) {
  return {static_cast<program const*>(regex)};
}

struct given_engine {
  void const* regex;
  JITFORM_INLINE void const* operator()() const { return regex; }
};

struct recent_engine {
  scratch& memory;
  text pattern;
  i64 flags;
  JITFORM_INLINE void const* operator()() const { return jitform_regex_of(memory, pattern, flags); }
};

JITFORM_OUTLINE void look_up(pattern_memo& last, scratch& memory, text pattern, i64 flags) {
  recent_engine const engine{memory, pattern, flags};
  if (last.pattern.size >= 0 && last.pattern == engine.pattern) return;
  last.pattern = engine.pattern;
  last.match.subject = nowhere();
  auto const* const found = static_cast<program const*>(engine());
  last.is_valid = found != nullptr;
  if (last.is_valid)
    __builtin_memcpy(&last.program, found, sizeof(outline) + found->is.steps * sizeof(step));
}

JITFORM_INLINE bool is_valid(pattern_memo& last, recent_engine const& engine) {
  if (!is_same_place(engine.pattern, last.pattern)) [[unlikely]]
    look_up(last, engine.memory, engine.pattern, engine.flags);
  return last.is_valid;
}

}  // namespace regexes

JITFORM_INLINE bool regex_matches(scratch& memory, void const* regex, text s) {
  return regexes::matches(memory, regexes::code_at(regex), regexes::given_engine{regex}, s);
}

template <class Known>
JITFORM_INLINE bool regex_matches(Known, scratch& memory, void const* regex, text s) {
  return regexes::matches(memory, regexes::written_code<Known>{}, regexes::given_engine{regex}, s);
}

JITFORM_INLINE text regex_extract(scratch& memory, match_memo& last, void const* regex, text s,
                                  i64 group) {
  return regexes::extract(memory, last, regexes::code_at(regex), regexes::given_engine{regex}, s,
                          group);
}

template <class Known>
JITFORM_INLINE text regex_extract(Known, scratch& memory, match_memo& last, void const* regex,
                                  text s, i64 group) {
  return regexes::extract(memory, last, regexes::written_code<Known>{},
                          regexes::given_engine{regex}, s, group);
}

JITFORM_INLINE text regex_replace(scratch& memory, rewrite_memo& last, void const* regex, text s,
                                  text rewrite) {
  return regexes::replace(memory, last, regexes::code_at(regex), regexes::given_engine{regex}, s,
                          rewrite);
}

template <class Known>
JITFORM_INLINE text regex_replace(Known, scratch& memory, rewrite_memo& last, void const* regex,
                                  text s, text rewrite) {
  return regexes::replace(memory, last, regexes::written_code<Known>{},
                          regexes::given_engine{regex}, s, rewrite);
}

JITFORM_INLINE result<bool> varying_regex_matches(scratch& memory, pattern_memo& last, i64 flags,
                                                  text s, text pattern) {
  regexes::recent_engine const engine{memory, pattern, flags};
  if (!is_valid(last, engine)) return {.invalid = true};
  return {.value = regexes::matches(memory, regexes::code_at(&last.program), engine, s)};
}

JITFORM_INLINE result<text> varying_regex_extract(scratch& memory, pattern_memo& last, i64 flags,
                                                  text s, text pattern, i64 group) {
  regexes::recent_engine const engine{memory, pattern, flags};
  if (!is_valid(last, engine)) return {.invalid = true};
  return {.value = regexes::extract(memory, last.match, regexes::code_at(&last.program), engine, s,
                                    group)};
}

JITFORM_INLINE result<text> varying_regex_replace(scratch& memory, pattern_memo& last, i64 flags,
                                                  text s, text pattern, text rewrite) {
  regexes::recent_engine const engine{memory, pattern, flags};
  if (!is_valid(last, engine)) return {.invalid = true};
  return {.value = regexes::replace(memory, last.rewrite, regexes::code_at(&last.program), engine,
                                    s, rewrite)};
}

}  // namespace jitform::rt
