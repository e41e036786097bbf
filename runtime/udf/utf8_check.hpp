// A UDF can point a string at any bytes, and Arrow's strings are UTF-8.
#pragma once

#include "text/utf8.hpp"
#include "udf/call.hpp"

namespace jitform::rt {

JITFORM_OUTLINE bool has_whole_characters(text s) {
  for (i64 at = 0; at < s.size;) {
    text const character = first_character({s.data + at, s.size - at});
    if (code_of(character) == ill_formed) return false;
    at += character.size;
  }
  return true;
}

JITFORM_INLINE bool is_well_formed(text s) {
  byte_mask beyond_ascii = 0;
  for (i64 at = 0; at < s.size; at += chunk::width)
    beyond_ascii |= chunk{s.data + at, s.size - at, s.limit}.beyond_ascii();
  return s.size >= 0 && (beyond_ascii == 0 || has_whole_characters(s));
}

/// `bytes` are read only where the row is good so far, and are dropped where it is not.
JITFORM_INLINE result<text> if_utf8(result<text> made, text bytes) {
  if (made.valid && !made.overflow && !made.invalid) made.invalid = !is_well_formed(bytes);
  if (made.overflow || made.invalid) made.value = {};
  return made;
}

JITFORM_INLINE result<text> if_utf8(result<text> made) { return if_utf8(made, made.value); }

}  // namespace jitform::rt
