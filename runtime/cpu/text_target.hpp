// What text needs from a compiler and a machine, here from Clang and a CPU.
#pragma once

#include "stopping.hpp"

namespace jitform::rt {
namespace native {

JITFORM_INLINE bool refill(scratch& memory, i64 bytes) { return memory.refill(memory, bytes); }
/// 64 for 0.
JITFORM_INLINE int leading_zeros(u64 x) { return x == 0 ? 64 : __builtin_clzl(x); }

}  // namespace native

/// The C library is given so much at once, since it cannot be stopped.
inline constexpr i64 slice_bytes = 256 << 10;

__attribute__((pure, cold)) JITFORM_OUTLINE int compare_in_slices(char const* a, char const* b,
                                                                  i64 size) {
  for (i64 at = 0; at < size; at += slice_bytes) {
    if (native::is_stopped(at)) return 1;
    int const order =
        __builtin_memcmp(a + at, b + at, size - at < slice_bytes ? size - at : slice_bytes);
    if (order != 0) return order;
  }
  return 0;
}

JITFORM_INLINE int compare_bytes(char const* a, char const* b, i64 size) {
  return size <= slice_bytes ? __builtin_memcmp(a, b, size) : compare_in_slices(a, b, size);
}

/// Texts of up to two words, where so much can be read, are compared without a branch on their
/// bytes.
JITFORM_INLINE bool have_same_varying_bytes(text a, text b) {
  auto const has_room = [](text s) JITFORM_LAMBDA {
    return reinterpret_cast<u64>(s.data) + sizeof(u128) <= reinterpret_cast<u64>(s.limit);
  };
  if (u64(b.size) > sizeof(u128) || !has_room(a) || !has_room(b))
    return a.size == b.size && compare_bytes(a.data, b.data, a.size) == 0;
  static constexpr u64 ones_then_zeros[4] = {~u64{0}, ~u64{0}};
  auto const read = [](char const* data) JITFORM_LAMBDA {
    u128 words = 0;
    __builtin_memcpy(&words, data, sizeof words);
    return words;
  };
  u128 const used = read(reinterpret_cast<char const*>(ones_then_zeros + 2) - b.size);
  return (a.size == b.size) & (((read(a.data) ^ read(b.data)) & used) == 0);
}

/// A short constant is a few words. A text of another size is not read: zeros stand in for it,
/// since a branch on the size would be mispredicted more often than not. Constants of one size then
/// share a load.
JITFORM_INLINE bool have_same_bytes(text a, text b) {
  static constexpr char zeros[32]{};
  if (!native::is_constant(b.size) || b.size > i64{sizeof zeros})
    return have_same_varying_bytes(a, b);
  bool const same_size = a.size == b.size;
  if (b.size == 0) return same_size;
  char const* data = same_size ? a.data : zeros;
  asm("" : "+r"(data));  // Or the compiler reads it in two branches.
  bool const is_unlike_zeros = b.size > 0 && b.data[0] != 0;
  return (is_unlike_zeros | same_size) & (compare_bytes(data, b.data, b.size) == 0);
}

__attribute__((cold)) JITFORM_OUTLINE void copy_in_slices(char* to, char const* from, i64 size) {
  for (i64 at = 0; at < size && !native::is_stopped(at); at += slice_bytes)
    __builtin_memcpy(to + at, from + at, size - at < slice_bytes ? size - at : slice_bytes);
}

JITFORM_INLINE void copy_bytes(char* to, char const* from, i64 size) {
  if (size <= slice_bytes) {
    __builtin_memcpy(to, from, size);
  } else {
    copy_in_slices(to, from, size);
  }
}

}  // namespace jitform::rt
