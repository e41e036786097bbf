// Finds the nulls of a column that has no bitmap for them: in a union, a dictionary or a run, a row
// is null where the value that it stands for is.
#pragma once

#include <jitform/column.hpp>

#include "columns/bitmap.hpp"
#include "columns/buffer.hpp"
#include "columns/long_passes.hpp"
#include "exec/run_budget.hpp"

#include <algorithm>
#include <cstdint>

namespace jitform {

/// A boolean column with the nulls of `column`, which is on the host and of any type.
column_view null_rows(column_view const& column, run_budget& budget);

/// A bitmap of `test(row)`.
template <class Test>
buffer bits_where(std::int64_t rows, run_budget& budget, Test const& test) {
  budget.take(rows / 8);
  buffer bits{bitmap_bytes(rows)};
  auto* const out = bits.as<std::uint8_t>();
  for_each_index(static_cast<std::int64_t>(bitmap_bytes(rows)), [&](std::int64_t byte) {
    unsigned found = 0;
    for (std::int64_t row = 8 * byte; row < std::min(8 * byte + 8, rows); ++row)
      found |= (test(row) ? 1U : 0U) << (row % 8);
    out[byte] = static_cast<std::uint8_t>(found);
  });
  return bits;
}

}  // namespace jitform
