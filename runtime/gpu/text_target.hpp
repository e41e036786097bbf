// What text needs from a compiler and a machine, here from a GPU.
#pragma once

#include "target.hpp"

namespace jitform::rt {
namespace native {

/// Pieces double up to a bound, so that a thread seldom asks and an idle one holds little.
JITFORM_INLINE bool refill(scratch& erased, i64 bytes) {
  auto& self = static_cast<thread_scratch&>(erased);
  u64 const last = self.end - self.start;
  u64 const usual = last < 32 ? 64 : last < 512 ? 2 * last : 1024;
  // A request that can never be met counts as twice the pool, so that the sum cannot wrap.
  u64 const asked = u64(bytes) > self.pool.capacity ? 2 * self.pool.capacity : u64(bytes);
  u64 const size = asked > usual ? (asked + 15) / 16 * 16 : usual;
  if (*static_cast<u64 volatile*>(self.pool.used) > u64{1} << 60) return false;
  u64 const place = atomic_add(self.pool.used, size + scratch_slack);
  if (place + size + scratch_slack > self.pool.capacity) return false;
  self.next = self.start = self.pool.base + place;
  self.end = self.start + size;
  return true;
}

}  // namespace native

JITFORM_INLINE int compare_bytes(char const* a, char const* b, i64 size) {
#pragma unroll 1
  for (i64 i = 0; i < size; ++i) {
    if (a[i] != b[i]) return u8(a[i]) - u8(b[i]);
  }
  return 0;
}

JITFORM_INLINE bool have_same_bytes(text a, text b) {
  return a.size == b.size && compare_bytes(a.data, b.data, a.size) == 0;
}

JITFORM_INLINE void copy_bytes(char* to, char const* from, i64 size) {
#pragma unroll 1
  for (i64 i = 0; i < size; ++i) to[i] = from[i];
}

}  // namespace jitform::rt
