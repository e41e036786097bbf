// A number as a bar of block characters.
#pragma once

#include "text/utf8.hpp"
#include "text/writing.hpp"

namespace jitform::rt {

JITFORM_OUTLINE result<text> bar(scratch& memory, f64 x, f64 low, f64 high, f64 width = 80) {
  constexpr u32 full_block = 0x2588;  // Each of the next seven is an eighth narrower.
  f64 filled = x >= high ? width : width * (x - low) / (high - low);
  if (!(x > low) || high != high) filled = 0;
  bool const fits = width >= 1 && width <= 1000 && filled <= 1001;  // A NaN does not.
  if (!fits) return {.invalid = true};
  char* out = reserve(memory, 3 * (i64(width) + 2));
  if (out == nullptr) return {};
  auto const eighths = u32(8 * filled);
  char const* const eight_blocks = "████████";
  for (i64 i = 0; i < eighths / 8; i += 8) copy_bytes(out + 3 * i, eight_blocks, 24);
  out += i64{3} * (eighths / 8);
  if (eighths % 8 != 0) out = put_code(out, full_block + 8 - eighths % 8);
  if (i64 const blanks = i64(width) - (eighths + 7) / 8; blanks > 0)
    out = put_cycle(out, {" ", 1}, blanks);
  return {.value = keep_until(memory, out)};
}

}  // namespace jitform::rt
