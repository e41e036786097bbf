// Makes an output that is a string column with each character mapped, as `lower(name)` is. Its
// kernel gets the bytes of many rows as one row, and the output gets the column's own offsets.
// Where those turn out not to fit, the kernel goes over the rows after all.
#pragma once

#include "columns/storage.hpp"
#include "exec/run_state.hpp"

#include <cstddef>
#include <cstdint>

namespace jitform::cpu {

/// Sets `values` and `bytes` for an output that is `planned_output::mapped`.
void make_mapped_text(run_state& run, std::size_t index, std::int64_t rows,
                      column_buffers& buffers);

}  // namespace jitform::cpu
