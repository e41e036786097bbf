// A UDF can point a string at any bytes, and Arrow's strings are UTF-8.
#pragma once

#include "text/utf8_check.hpp"
#include "udf/call.hpp"

namespace jitform::rt {

/// `bytes` are read only where the row is good so far, and are dropped where it is not.
JITFORM_INLINE result<text> if_utf8(result<text> made, text bytes) {
  if (made.valid && !made.overflow && !made.invalid)
    made.invalid = bytes.size < 0 || (!is_all_ascii(bytes) && !is_well_formed(bytes));
  if (made.overflow || made.invalid) made.value = {};
  return made;
}

JITFORM_INLINE result<text> if_utf8(result<text> made) { return if_utf8(made, made.value); }

}  // namespace jitform::rt
