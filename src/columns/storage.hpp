// Gives the columns of a result their owners, so that they outlive the run, the program and the
// arguments that they came from.
#pragma once

#include <jitform/column.hpp>

#include "columns/buffer.hpp"

#include <cstdint>
#include <string_view>

namespace jitform {

struct column_buffers {
  buffer validity;
  buffer values;
  buffer bytes;  ///< For views, shrunk to what was written: all of it is exported.
};

/// A view's offset has 31 bits, so views index `bytes` through overlapping windows. Window `k`
/// starts at `k << view_window_bits`, and is 2 GiB - 1 long unless the data ends first.
inline constexpr int view_window_bits = 30;

/// The column that `parts` describes, which points into `buffers`, with an owner that keeps them
/// and the name. For views it supplies `parts.arrow`.
column_view own_column(std::string_view name, column_parts parts, column_buffers buffers);

/// A column of a fixed width without nulls, whose values are still to be written. They share one
/// allocation with the owner and the name.
column_view small_column(std::string_view name, data_type const& type, std::int64_t rows);

/// The same column under a name that it owns. It shares the source's owner, or is a copy.
column_view retain(column_view const& source, std::string_view name);

}  // namespace jitform
