// Writes parsed JSON that needs no escape and no exponent, as the host would. Each `put` returns
// the end of what it wrote, or null for a value that is left to the host.
#pragma once

#include "json/known_paths.hpp"
#include "text/float_digits.hpp"
#include "text/signed_numbers.hpp"
#include "text/writing.hpp"

namespace jitform::rt::json {

/// Of a value that is written here.
inline constexpr u64 longest_plain = 4096;
inline constexpr i64 deepest_pretty = 7;

JITFORM_INLINE bool is_integer_as_written(text token) {
  if (u64(token.size - 1) >= chunk::width) return false;
  chunk const bytes{token.data, token.size, token.limit};
  return (bytes.equal_to('.') | bytes.equal_to('e') | bytes.equal_to('E') |
          (bytes.equal_to('-') << 1 & bytes.equal_to('0'))) == 0;
}

JITFORM_OUTLINE char* put_fraction(char* out, text token) {
  plain_number const number = plain_number_in<true>(token);
  maybe<f64> const value = nearest_float<f64>(number);
  if (number.places == 0 || !value.valid || !is_printed_plainly(value.value)) return nullptr;
  return put_shortest(out, value.value);
}

JITFORM_INLINE char* put_string(char* out, text s) {
  u64 escaped = 0;
  i64 at = 0;
  do {
    wide_chunk const bytes{from(s, at)};
    escaped |=
        (bytes.present() & ~bytes.at_least(' ')) | bytes.equal_to('"') | bytes.equal_to('\\');
    bytes.store(out + 1 + at);
    at += wide_chunk::width;
  } while (at < s.size);
  out[0] = out[s.size + 1] = '"';
  return escaped == 0 ? out + s.size + 2 : nullptr;
}

template <bool IsPretty>
JITFORM_INLINE char* start_line(char* out, i64 depth) {
  if (!IsPretty) return out;
  *out = '\n';
  __builtin_memset(out + 1, ' ', 4 * (deepest_pretty + 1));
  return out + 1 + 4 * depth;
}

template <bool IsPretty>
JITFORM_OUTLINE char* put_parts(char* out, text rest, bool is_object, i64 depth);

/// `value` is whole.
template <bool IsPretty>
JITFORM_INLINE char* put_value(char* out, text value, i64 depth) {
  auto const kind = json_kind(*value.data);
  text const contents = from(value, json_header_bytes);
  if (kind == json_kind::string) return put_string(out, contents);
  if (kind == json_kind::array || kind == json_kind::object)
    return put_parts<IsPretty>(out, contents, kind == json_kind::object, depth + 1);
  if (kind == json_kind::number && !is_integer_as_written(contents))
    return put_fraction(out, contents);
  return put_text(out, contents);
}

template <bool IsPretty>
JITFORM_OUTLINE char* put_parts(char* out, text rest, bool is_object, i64 depth) {
  constexpr i64 deepest = IsPretty ? deepest_pretty : 32;
  if (depth > deepest) return nullptr;
  *out++ = is_object ? '{' : '[';
  while (rest.size > 0) {
    out = start_line<IsPretty>(out, depth);
    if (is_object) {
      i64 const size = size_of_value(rest);
      if (size > rest.size) return nullptr;
      out = put_string(out, from(before(rest, size), json_header_bytes));
      if (out == nullptr) return nullptr;
      *out++ = ':';
      if (IsPretty) *out++ = ' ';
      rest = from(rest, size);
    }
    i64 const size = size_of_value(rest);
    out = size <= rest.size ? put_value<IsPretty>(out, before(rest, size), depth) : nullptr;
    if (out == nullptr) return nullptr;
    rest = from(rest, size);
    *out = ',';
    out = rest.size > 0 ? out + 1 : start_line<IsPretty>(out, depth - 1);
  }
  *out = is_object ? '}' : ']';
  return out + 1;
}

/// Empty for a value that is left to the host.
template <bool IsPretty>
JITFORM_OUTLINE text written_if_plain(scratch& memory, text value) {
  // Each part has a header, and starts at most two lines.
  constexpr i64 growth = 3 + (IsPretty ? 2 * (1 + 4 * deepest_pretty) / json_header_bytes + 1 : 0);
  char* const out =
      u64(value.size) <= longest_plain ? reserve(memory, growth * value.size) : nullptr;
  char const* const end = out != nullptr ? put_value<IsPretty>(out, value, 0) : nullptr;
  return end != nullptr ? keep_until(memory, end) : text{};
}

}  // namespace jitform::rt::json
