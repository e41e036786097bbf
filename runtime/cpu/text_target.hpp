// What text needs from a compiler and a machine, here from Clang and a CPU.
#pragma once

#include "target.hpp"

namespace jitform::rt {
namespace native {

JITFORM_INLINE bool refill(scratch& memory, i64 bytes) { return memory.refill(memory, bytes); }

}  // namespace native

JITFORM_INLINE int compare_bytes(char const* a, char const* b, i64 size) {
  return __builtin_memcmp(a, b, size);
}

/// A short constant is a few words. A text of another size is not read: zeros stand in for it,
/// since a branch on the size would be mispredicted more often than not. Constants of one size then
/// share a load.
JITFORM_INLINE bool have_same_bytes(text a, text b) {
  static constexpr char zeros[32]{};
  bool const same_size = a.size == b.size;
  if (!native::is_constant(b.size) || b.size > i64{sizeof zeros})
    return same_size && compare_bytes(a.data, b.data, a.size) == 0;
  char const* data = same_size ? a.data : zeros;
  asm("" : "+r"(data));  // Or the compiler reads it in two branches.
  bool const is_unlike_zeros = b.size > 0 && b.data[0] != 0;
  return (is_unlike_zeros | same_size) & (compare_bytes(data, b.data, b.size) == 0);
}

JITFORM_INLINE void copy_bytes(char* to, char const* from, i64 size) {
  __builtin_memcpy(to, from, size);
}

}  // namespace jitform::rt
