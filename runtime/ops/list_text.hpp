// Between strings and lists of them. A part of a string is a view of it.
#pragma once

#include "list.hpp"
#include "ops/paths.hpp"
#include "text/search.hpp"
#include "text/utf8.hpp"
#include "text/writing.hpp"
#include "text_parts.hpp"
#include "wide_bytes.hpp"

namespace jitform::rt {

/// The bytes from `start` up to `end`.
JITFORM_INLINE text between(text s, i64 start, i64 end) {
  return {s.data + start, end - start, s.limit};
}

JITFORM_OUTLINE list split_in_general(scratch& memory, text s, text separator) {
  bool const by_character = separator.size <= 0;
  i64 const capacity = 1 + (by_character ? s.size : count_parts(s, separator));
  list_writer const out{memory, sizeof(text), capacity};
  if (!out) return {};
  i64 size = 0;
  step_poll poll;
  while (size + 1 < capacity && s.size > 0 && poll.goes_on(size)) {
    i64 const end = by_character ? first_character(s).size : find_part(s, separator);
    if (end == not_found || end == s.size) break;
    out.put(size++, before(s, end));
    s = from(s, end + separator.size);
  }
  out.put(size++, s);
  return out.finish(size);
}

JITFORM_INLINE list string_split(scratch& memory, text s, text separator) {
  constexpr i64 longest_guessed = 1024;  // It needs no count of its parts to reserve room.
  if (separator.size != 1 || s.size > longest_guessed)
    return split_in_general(memory, s, separator);
  list_writer const out{memory, sizeof(text), s.size + 1 + parts_at_once};
  if (!out) return {};
  ask_ahead(s.data);
  i64 size = 0;
  // The string's end counts as a separator.
  for (i64 start = 0;; s = from(s, wide_chunk::width)) {
    bool const is_last = s.size < wide_chunk::width;
    u64 ends = wide_chunk{s}.equal_to(separator.data[0]) | u64{is_last} << (s.size & 63);
    if (put_parts_at_once(out.item(size), s, start, ends)) {
      size += ones_in(ends);
      if (ends != 0) start = 64 - native::leading_zeros(ends);
    } else {
      for (; ends != 0; start = lowest_in(ends) + 1, ends &= ends - 1)
        out.put(size++, between(s, start, lowest_in(ends)));
    }
    if (is_last) return out.finish(size);
    start -= wide_chunk::width;
  }
}

/// A separator at the start is a part itself, and other empty parts are left out.
JITFORM_OUTLINE list path_parts(scratch& memory, text s, bool slash, bool backslash) {
  list_writer const out{memory, sizeof(text), s.size / 2 + 2};
  if (!out) return {};
  i64 size = 0;
  step_poll poll;
  for (i64 at = 0, start = 0; at <= s.size && poll.goes_on(at); ++at) {
    if (at < s.size && !is_separator(s.data[at], slash, backslash)) continue;
    if (at > start || (at == 0 && s.size > 0)) out.put(size++, between(s, start, at > 0 ? at : 1));
    start = at + 1;
  }
  return out.finish(size);
}

JITFORM_INLINE result<text> list_joined(scratch& memory, list l, text separator) {
  constexpr i64 too_large = i64{1} << 56;
  i64 count = 0;
  i64 bytes = 0;
  for_each_valid<text>(l, [&](i64, text part) JITFORM_LAMBDA {
    ++count;
    bytes = bytes < too_large ? bytes + part.size + separator.size : bytes;
  });
  if (l.size >= scan_interval && native::is_stopped(count)) return {};
  char* out = count > 0 ? reserve(memory, bytes + 1) : nullptr;
  if (out == nullptr) return {.valid = false};
  scan_poll poll;
  for_each_valid<text>(l, [&](i64, text part) JITFORM_LAMBDA {
    if (!poll.goes_on(out - memory.next)) return;
    out = put_text(out, part);
    if (--count > 0) out = put_text(out, separator);
  });
  return {.value = keep_until(memory, out)};
}

}  // namespace jitform::rt
