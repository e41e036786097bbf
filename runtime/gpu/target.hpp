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

}  // namespace native
}  // namespace jitform::rt
