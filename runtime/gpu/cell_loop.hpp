// A GPU's loops over the elements of cells. Neighbouring threads take neighbouring elements, so
// loads and stores coalesce however few rows there are.
#pragma once

#include "cells.hpp"
#include "loop.hpp"

namespace jitform::rt {

template <class T>
JITFORM_INLINE T add_in_any_order(T a, T b) {
  return a + b;
}

/// Makes `found` the lower of itself and a failure of the launch's row `index`.
JITFORM_INLINE void note_failure(thread_launch const& run, i64 begin, i64 index, u32 code,
                                 fault& found) {
  if (code == 0) return;
  i64 const input_row = run.selection != nullptr ? run.selection[index - begin] : index;
  if (input_row >= run.stop) return;  // An earlier launch's failure in that row comes first.
  if (found.code == 0 || input_row < found.row) found = {input_row, code};
  if (input_row == found.row) found.code = first_failure(found.code, code);
}

/// Calls `compute(row, outer, inner, code)` for this thread's elements.
template <i64 Outer, i64 Inner, class Compute>
JITFORM_INLINE fault for_each_element(thread_launch const& run, i64 begin, i64 end,
                                      Compute const& compute) {
  constexpr u64 size = Outer * Inner;
  fault found{};
#pragma unroll 1
  for (u64 next = thread_in_grid(); next < (end - begin) * size; next += run.threads) {
    row const at{begin + i64(next / size)};
    u32 code = 0;
    compute(at, i64(next % size / Inner), i64(next % Inner), code);
    note_failure(run, begin, at.index, code, found);
  }
  return found;
}

template <class T>
JITFORM_INLINE T state_of_lane(T state, int source) {
  if constexpr (floating<T>) {
    using bits = either<sizeof(T) == 4, u32, u64>;
    return __builtin_bit_cast(T, state_of_lane(__builtin_bit_cast(bits, state), source));
  } else if constexpr (sizeof(T) <= 4) {
    return T(native::word_of_lane(u32(state), source));
  } else if constexpr (sizeof(T) == 8) {
    return T(value_of_lane(i64(state), source));
  } else {
    return T(u128(state_of_lane(u64(state >> 64), source)) << 64 |
             state_of_lane(u64(state), source));
  }
}

/// Reduces the middle axis of cells of `Outer` x `Depth` x `Inner`. A long densest axis is shared
/// by a wave, and any other is one thread's.
template <class Fold, i64 Outer, i64 Depth, i64 Inner, class Compute, class Values, class Failures>
JITFORM_INLINE fault for_each_fold(thread_launch const& run, i64 begin, i64 end,
                                   Compute const& compute, Values const& values,
                                   Failures const& failures) {
  constexpr int team = Inner == 1 && Depth >= wave_lanes ? wave_lanes : 1;
  constexpr u64 size = Outer * Inner;
#pragma unroll 1
  for (u64 next = thread_in_grid() / team; next < (end - begin) * size;
       next += run.threads / team) {
    row const at{begin + i64(next / size)};
    typename Fold::state state = Fold::start();
    u32 failure = 0;
#pragma unroll 1
    for (i64 depth = lane() % team; depth < Depth; depth += team) {
      typename Fold::value element{};
      u32 code = 0;
      compute(at, i64(next % size / Inner), depth, i64(next % Inner), element, code);
      state = Fold::merge(state, Fold::lift(element));
      failure = first_failure(failure, code);
    }
    for (int step = team / 2; step > 0; step /= 2) {
      state = Fold::merge(state, state_of_lane(state, lane() ^ step));
      failure = first_failure(failure, state_of_lane(failure, lane() ^ step));
    }
    if (lane() % team != 0) continue;
    values.put(begin * size + next, Fold::finish(state));
    failures.put(begin * size + next, failure);
  }
  return {};
}

}  // namespace jitform::rt
