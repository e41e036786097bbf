// Walks the runs of a run-end encoded column. Their ends are not trusted.
#pragma once

#include "columns/arrays.hpp"
#include "columns/long_passes.hpp"

#include <algorithm>
#include <cstdint>

namespace jitform {

/// The runs that the column's rows lie in: rows of both of its children.
extent used_runs(column_view const& column);

/// Calls `visit(run, first_row, rows)` for each of `runs`, which counts from 0 and is what
/// `used_runs` gave. Throws a `spec` error for ends that are out of order.
template <class Visit>
void for_each_run(column_view const& column, extent runs, Visit const& visit) {
  column_view const ends = whole_child(column, 0);
  std::int64_t const width = layout_of(ends.type()).width;
  std::int64_t const last = column.offset() + column.size();
  std::int64_t start = column.offset();
  for_each_index(runs.size, [&](std::int64_t run) {
    std::int64_t const end =
        std::min(load_signed(ends.data(), ends.offset() + runs.first + run, width), last);
    if (end <= start) fail_at(start - column.offset(), "the run ends are not in order");
    visit(run, start - column.offset(), end - start);
    start = end;
  });
}

}  // namespace jitform
