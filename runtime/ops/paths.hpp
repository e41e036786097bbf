// The parts of a file's path. Each function is told whether `/` and whether `\` separates them.
#pragma once

#include "stopping.hpp"
#include "text/views.hpp"
#include "wide_bytes.hpp"

namespace jitform::rt {

JITFORM_INLINE bool is_separator(char c, bool slash, bool backslash) {
  return (slash && c == '/') || (backslash && c == '\\');
}

/// Just after the last separator, or 0.
JITFORM_INLINE i64 start_of_last_part(text s, bool slash, bool backslash) {
  scan_poll poll;
  for (i64 end = s.size; end > 0 && poll.goes_on(s.size - end); end -= wide_chunk::width) {
    i64 const at = end > wide_chunk::width ? end - wide_chunk::width : 0;
    wide_chunk const bytes{from(before(s, end), at)};
    u64 const found = (slash ? bytes.equal_to('/') : 0) | (backslash ? bytes.equal_to('\\') : 0);
    if (found != 0) return at + 64 - native::leading_zeros(found);
  }
  return 0;
}

JITFORM_OUTLINE text top_folder(text s, bool slash, bool backslash) {
  step_poll poll;
  for (i64 at = 0; at < s.size && poll.goes_on(at); ++at) {
    if (is_separator(s.data[at], slash, backslash)) return before(s, at > 0 ? at : 1);
  }
  return before(s, 0);
}

JITFORM_OUTLINE text parent_path(text s, bool slash, bool backslash) {
  i64 const at = start_of_last_part(s, slash, backslash);
  return before(s, at == 0 || s.size == 1 ? at : at - 1);
}

JITFORM_OUTLINE text file_name(text s, bool slash, bool backslash, bool drops_extension) {
  s = from(s, start_of_last_part(s, slash, backslash));
  step_poll poll;
  for (i64 at = s.size; drops_extension && at > 0 && poll.goes_on(s.size - at); --at) {
    if (s.data[at - 1] == '.') return before(s, at - 1);
  }
  return s;
}

}  // namespace jitform::rt
