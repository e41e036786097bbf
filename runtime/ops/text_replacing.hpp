// Text with parts or characters exchanged for others.
#pragma once

#include "text/search.hpp"
#include "text/utf8.hpp"
#include "text/writing.hpp"

namespace jitform::rt {

JITFORM_INLINE text replace(scratch& memory, text s, text part, text substitute) {
  i64 at = part.size > 0 ? find_part(s, part) : not_found;
  if (at == not_found) return s;
  i64 const growth = substitute.size - part.size;
  char* out = reserve(
      memory, s.size + (growth > 0 ? size_of_copies(growth, count_parts(from(s, at), part)) : 0));
  if (out == nullptr) return {};
  do {
    out = put_text(put_text(out, before(s, at)), substitute);
    s = from(s, at + part.size);
    at = find_part(s, part);
  } while (at != not_found);
  return keep_until(memory, put_text(out, s));
}

JITFORM_OUTLINE text translate(scratch& memory, text s, text sources, text targets) {
  i64 widest = 1;
  for (text rest = targets; rest.size > 0;) {
    i64 const size = first_character(rest).size;
    widest = size > widest ? size : widest;
    rest = from(rest, size);
  }
  char* out = reserve(memory, size_of_copies(s.size, widest));
  if (out == nullptr) return {};
  while (s.size > 0) {
    text character = first_character(s);
    s = from(s, character.size);
    if (i64 const at = find_part(sources, character); at != not_found) {
      text const rest = from(targets, end_of_first(targets, count_characters(before(sources, at))));
      character = rest.size > 0 ? first_character(rest) : rest;
    }
    out = put_text(out, character);
  }
  return keep_until(memory, out);
}

}  // namespace jitform::rt
