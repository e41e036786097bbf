#include "columns/runs.hpp"

#include "types/fail.hpp"

namespace jitform {

extent used_runs(column_view const& column) {
  if (column.size() == 0) return {0, 0};
  column_view const ends = whole_child(column, 0);
  std::int64_t const width = layout_of(ends.type()).width;
  std::int64_t const count = std::min(ends.size(), column.arrow()->children[1]->length);
  // Whatever their order, a run that this finds ends after `position`.
  auto const run_of = [&](std::int64_t position, std::int64_t low) {
    for (std::int64_t high = count; low < high;) {
      std::int64_t const middle = low + (high - low) / 2;
      if (load_signed(ends.data(), ends.offset() + middle, width) > position) {
        high = middle;
      } else {
        low = middle + 1;
      }
    }
    if (low == count) fail(error_code::spec, "the runs end before the array does");
    return low;
  };
  std::int64_t const first = run_of(column.offset(), 0);
  return {first, run_of(column.offset() + column.size() - 1, first) - first + 1};
}

}  // namespace jitform
