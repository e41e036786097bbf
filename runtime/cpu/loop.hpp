// The CPU's loop over rows. It goes a block at a time, so that each bitmap is read and written as
// one word, and what is left for each row is straight-line code that Clang vectorises.
#pragma once

#include "core.hpp"

namespace jitform::rt {

struct row {
  i64 index;
  i64 lane;  ///< The row's place in its block.
};

/// Computes a whole block, and says whether some row failed.
template <pace Pace, class Compute>
JITFORM_INLINE bool any_fails(i64 first, Compute const& compute) {
  bool failed = false;
  u32 unused = 0;
  if constexpr (Pace == pace::wide) {
#pragma clang loop unroll(disable) vectorize_width(16) interleave_count(1)
    for (i64 lane = 0; lane < block_rows; ++lane)
      failed |= compute(row{first + lane, lane}, unused);
  } else {
#pragma clang loop unroll(disable)
    for (i64 lane = 0; lane < block_rows; ++lane)
      failed |= compute(row{first + lane, lane}, unused);
  }
  return failed;
}

/// Calls `compute(row, code)`, which stores a row's results and returns whether it failed, until
/// one does. In vectors, a whole block is first done with no thought for which row failed or
/// why, and only one that fails is done again, row by row.
template <pace Pace, class Compute, class... Followers>
JITFORM_INLINE fault for_each_row(launch const& run, i64 begin, i64 end, Compute const& compute,
                                  Followers&... followers) {
  // Without flags to prepare, whole blocks have a loop to themselves, which is shorter.
  constexpr bool is_bare = Pace != pace::by_row && sizeof...(Followers) == 0;
  if constexpr (is_bare) {
#pragma clang loop unroll(disable)
    while (begin <= end - block_rows && !any_fails<Pace>(begin, compute)) begin += block_rows;
  }
  u32 code = 0;
#pragma clang loop unroll(disable)
  for (i64 first = begin; first < end; first += block_rows) {
    i64 const count = end - first < block_rows ? end - first : block_rows;
    if (run.is_long) (followers.look_ahead(first), ...);
    (followers.begin_block(first, count), ...);
    i64 lane = 0;
    if constexpr (Pace != pace::by_row && !is_bare) {
      if (count == block_rows && !any_fails<Pace>(first, compute)) [[likely]]
        lane = count;
    }
#pragma clang loop vectorize(disable) unroll(disable)
    while (lane < count && !compute(row{first + lane, lane}, code)) ++lane;
    (followers.end_block(first, count), ...);  // A filter's rows before a failure still count.
    if (lane < count) return {first + lane, code};
  }
  return {};
}

}  // namespace jitform::rt
