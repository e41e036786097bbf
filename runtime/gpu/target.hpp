// What the rest of the runtime needs from a compiler and a machine, here from a GPU of either kind.
// vendor.hpp, in the folder of each kind, has the little that they do not share.
#pragma once

#include "vendor.hpp"

/// The body that follows is what each thread runs; loop.hpp has the rest.
#define JITFORM_KERNEL(name)                                                                      \
  JITFORM_INLINE fault name##_rows(thread_launch const& run, i64 begin, i64 end);                 \
  JITFORM_GLOBAL name(rows_job const job, i64 threads) { run_thread<name##_rows>(job, threads); } \
  JITFORM_INLINE fault name##_rows(thread_launch const& run, i64 begin, i64 end)

#define JITFORM_ONE(T) (T a)
#define JITFORM_TWO(T) (T a, T b)
#define JITFORM_THREE(T) (T a, T b, T c)

namespace jitform::rt {

/// An element of a column. A GPU cannot load from an address that is not a multiple of the size,
/// so a run refuses columns that lie at one.
template <class T, int Tag = 0>
struct alignas(sizeof(T) & -sizeof(T)) cell {
  T value;
};

/// One thread's scratch, which it refills from the launch's pool.
struct thread_scratch : scratch {
  scratch_pool pool;
  char* start;  ///< Of the piece in use.
};

namespace native {

// Each is exact, or correctly rounded.
JITFORM_VENDOR_MATH(abs, fabs, JITFORM_ONE, (a))
JITFORM_VENDOR_MATH(fma, fma, JITFORM_THREE, (a, b, c))
JITFORM_VENDOR_MATH(sqrt, sqrt, JITFORM_ONE, (a))
JITFORM_VENDOR_MATH(floor, floor, JITFORM_ONE, (a))
JITFORM_VENDOR_MATH(ceil, ceil, JITFORM_ONE, (a))
JITFORM_VENDOR_MATH(trunc, trunc, JITFORM_ONE, (a))
JITFORM_VENDOR_MATH(round_half_away, round, JITFORM_ONE, (a))
JITFORM_VENDOR_MATH(round_half_even, rint, JITFORM_ONE, (a))
JITFORM_VENDOR_MATH(fmod, fmod, JITFORM_TWO, (a, b))

template <class T>
JITFORM_INLINE bool is_constant(T /*x*/) {
  return false;
}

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
