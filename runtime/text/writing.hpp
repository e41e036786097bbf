// Writing text into reserved scratch memory, whose slack lets a short copy be one whole chunk.
#pragma once

#include "text/views.hpp"
#include "wide_bytes.hpp"

namespace jitform::rt {

/// The size of `count` copies, or one that `reserve` refuses. Sums of these do not overflow.
JITFORM_INLINE i64 size_of_copies(i64 size, i64 count) {
  constexpr i64 too_large = i64{1} << 56;
  return f64(size) * f64(count) < f64(too_large) ? size * count : too_large;
}

/// Each `put` returns the end of what it wrote, and may spoil the slack after that.
JITFORM_INLINE char* put_text(char* out, text s) {
  if (native::is_constant(s.size) || !has_wide_chunks || u64(s.size) > wide_chunk::width) {
    if (s.size <= 0) return out;
    copy_bytes(out, s.data, s.size);
  } else {
    wide_chunk{s}.store(out);
  }
  return out + s.size;
}

/// `bytes` bytes of `s` over and over. `s` is not empty.
JITFORM_INLINE char* put_cycle(char* out, text s, i64 bytes) {
  if (has_wide_chunks && s.size == 1 && u64(bytes) <= 32) {
    char const byte = s.data[0];
    for (i64 i = 0; i < 32; ++i) out[i] = byte;
    return out + bytes;
  }
  char* end = out;
  scan_poll poll;
  while (end - out < bytes && poll.goes_on(end - out)) {
    i64 const left = bytes - (end - out);
    end = put_text(end, before(s, s.size < left ? s.size : left));
    // Doubling pays only for long runs, since it reads what was just written.
    if (end - out >= 32) s = {out, end - out};
  }
  return end;
}

/// Keeps what has been written since `reserve`.
JITFORM_INLINE text keep_until(scratch& memory, char const* end) {
  return keep(memory, end - memory.next);
}

}  // namespace jitform::rt
