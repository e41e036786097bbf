// DuckDB's notation for nested values, like `[1, NULL]`, `{'a': x y}` and `{k='v,w'}`.
#pragma once

#include "list.hpp"
#include "text/views.hpp"

namespace jitform::rt {
namespace notation {

JITFORM_INLINE bool is_quote(char c) { return c == '\'' || c == '"'; }
JITFORM_INLINE bool opens(char c) { return c == '[' || c == '{' || c == '('; }
JITFORM_INLINE bool closes(char c) { return c == ']' || c == '}' || c == ')'; }

JITFORM_INLINE bool says_null(text s) {
  return s.size == 4 && (s.data[0] | ' ') == 'n' && (s.data[1] | ' ') == 'u' &&
         (s.data[2] | ' ') == 'l' && (s.data[3] | ' ') == 'l';
}

/// Follows a text, a byte at a time, to tell where it is inside quotes or brackets.
struct cursor {
  char quote = 0;
  bool is_escaped = false;
  i64 depth = 0;

  JITFORM_INLINE bool is_outside() const { return quote == 0 && depth == 0 && !is_escaped; }

  /// Says whether the byte only quotes or escapes others, at the outermost level.
  JITFORM_INLINE bool pass(char c, char next) {
    if (is_escaped) {
      is_escaped = false;
      return false;
    }
    is_escaped = c == '\\' && (quote != 0 || is_quote(next));
    bool const is_mark = is_escaped || (quote != 0 ? c == quote : is_quote(c));
    if (is_mark && !is_escaped) quote = quote != 0 ? '\0' : c;
    if (!is_mark && quote == 0) depth += i64{opens(c)} - i64{closes(c) && depth > 0};
    return is_mark && depth == 0;
  }
};

JITFORM_INLINE char byte_after(text s, i64 at) { return at + 1 < s.size ? s.data[at + 1] : '\0'; }

/// Writes an item without its quotes, and moves `out` past it.
JITFORM_INLINE text unquoted(text s, char*& out) {
  char const* const start = out;
  cursor where;
  step_poll poll;
  for (i64 at = 0; at < s.size && poll.goes_on(at); ++at) {
    if (!where.pass(s.data[at], byte_after(s, at))) *out++ = s.data[at];
  }
  return {start, out - start};
}

}  // namespace notation

/// In quotes, if it could otherwise be misread inside a nested value.
JITFORM_OUTLINE text quoted_item(scratch& memory, text s) {
  using namespace notation;
  bool needs_quotes = without_blanks(s).size != s.size || s.size == 0 || says_null(s);
  step_poll scanning;
  for (i64 at = 0; at < s.size && !needs_quotes && scanning.goes_on(at); ++at) {
    char const c = s.data[at];
    needs_quotes = is_quote(c) || opens(c) || closes(c) || c == ',' || c == ':' || c == '=';
  }
  if (!needs_quotes) return s;
  char* const out = reserve(memory, 2 * s.size + 2);
  if (out == nullptr) return {};
  i64 size = 0;
  out[size++] = '\'';
  step_poll poll;
  for (i64 at = 0; at < s.size && poll.goes_on(at); ++at) {
    if (s.data[at] == '\'' || s.data[at] == '\\') out[size++] = '\\';
    out[size++] = s.data[at];
  }
  out[size++] = '\'';
  return keep(memory, size);
}

/// The items between `open` and its closing bracket. Where `link` is not 0, each is a key, that
/// byte and a value, and gives two strings.
JITFORM_OUTLINE result<list> written_items(scratch& memory, i64 open, i64 link, text s) {
  using namespace notation;
  s = without_blanks(s);
  i64 const close = open == '(' ? ')' : open + 2;
  if (s.size < 2 || s.data[0] != open || s.data[s.size - 1] != close) return {.invalid = true};
  s = without_blanks({s.data + 1, s.size - 2});
  if (s.size == 0) return {};

  char* bytes = reserve(memory, s.size);
  if (bytes == nullptr) return {};
  keep(memory, s.size);
  list_writer const out{memory, sizeof(text), s.size + 1, true};
  if (!out) return {};
  i64 size = 0;
  cursor where;
  step_poll poll;
  for (i64 at = 0, start = 0; at <= s.size && poll.goes_on(at); ++at) {
    bool const is_key = link != 0 && size % 2 == 0;
    if (at < s.size && (!where.is_outside() || s.data[at] != (is_key ? link : ','))) {
      if (where.is_outside() && s.data[at] == close) return {.invalid = true};
      where.pass(s.data[at], byte_after(s, at));
      continue;
    }
    if (at == s.size && (is_key || !where.is_outside())) return {.invalid = true};
    text const item = without_blanks({s.data + start, at - start});
    if (says_null(item)) {
      out.put_null(size++);
    } else {
      out.put(size++, unquoted(item, bytes));
    }
    start = at + 1;
  }
  return {.value = out.finish(size)};
}

}  // namespace jitform::rt
