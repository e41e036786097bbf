// Text made by putting others end to end. Each function reserves its result once, at its full size.
#pragma once

#include "text/utf8.hpp"
#include "text/writing.hpp"

namespace jitform::rt {

/// The type rules keep the number of parts small.
template <class... Parts>
JITFORM_INLINE text concatenate(scratch& memory, Parts... parts) {
  ((native::is_constant(parts.size) ? void() : ask_ahead(parts.data)), ...);
  char* out = reserve(memory, ((parts.size > 0 ? parts.size : 0) + ...));
  if (out == nullptr) return {};
  ((out = put_text(out, parts)), ...);
  return keep_until(memory, out);
}

/// A null part is written as an empty one without a separator, so that nulls cost no branch.
template <class... Parts>
JITFORM_INLINE result<text> join_valid(scratch& memory, maybe<text> separator, Parts... parts) {
  if (!separator.valid) return {.valid = false};
  i64 const between = separator.value.size > 0 ? separator.value.size : 0;
  ((parts.value.size = parts.valid & (parts.value.size > 0) ? parts.value.size : 0), ...);
  char* const start = reserve(memory, ((parts.value.size + between) + ...));
  if (start == nullptr) return {};
  char* out = start;
  ((out = put_text(put_text(out, parts.value), before(separator.value, parts.valid ? between : 0))),
   ...);
  return {.value = keep_until(memory, out == start ? out : out - between)};
}

JITFORM_INLINE text repeat(scratch& memory, text s, i64 count) {
  if (count <= 0 || s.size <= 0) return {};
  i64 const size = size_of_copies(s.size, count);
  char* const out = reserve(memory, size);
  if (out == nullptr) return {};
  if (!has_wide_chunks || s.size > wide_chunk::width || count > 32)
    return keep_until(memory, put_cycle(out, s, size));
  wide_chunk const bytes{s};
  for (i64 at = 0; at < size; at += s.size) bytes.store(out + at);
  return keep(memory, size);
}

template <bool OnLeft>
JITFORM_INLINE result<text> padded(scratch& memory, text s, i64 length, text filler) {
  i64 const missing = length - count_characters(s);
  if (missing <= 0 || s.size < 0) return {.value = before(s, end_of_first(s, length))};
  if (filler.size <= 0) return {.invalid = true};
  i64 fill = missing;
  if (filler.size > 1) {
    i64 const each = 1 + count_characters(from(filler, 1));
    fill = size_of_copies(filler.size, missing / each) + end_of_first(filler, missing % each);
  }
  char* const out = reserve(memory, s.size + fill);
  if (out == nullptr) return {};
  return {.value = keep_until(memory, OnLeft ? put_text(put_cycle(out, filler, fill), s)
                                             : put_cycle(put_text(out, s), filler, fill))};
}

JITFORM_INLINE result<text> lpad(scratch& memory, text s, i64 length, text filler) {
  return padded<true>(memory, s, length, filler);
}

JITFORM_INLINE result<text> rpad(scratch& memory, text s, i64 length, text filler) {
  return padded<false>(memory, s, length, filler);
}

JITFORM_INLINE result<text> chr(scratch& memory, i64 code) {
  if (!is_scalar_value(u32(code))) return {.invalid = true};
  char* const out = reserve(memory, 4);
  return {.value = out == nullptr ? text{} : keep_until(memory, put_code(out, u32(code)))};
}

}  // namespace jitform::rt
