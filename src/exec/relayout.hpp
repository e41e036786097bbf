// Copies a column into another layout or encoding of the same type: for `layouts::any`, and for
// the outputs that are dictionaries.
#pragma once

#include <jitform/column.hpp>

#include "exec/run_budget.hpp"

#include <cstddef>
#include <span>

namespace jitform {

/// Whether `relayout` can turn the one into the other. They may differ in the layout of text or
/// binary data or lists, the width of a decimal, or in dictionary or run-end encoding, also inside
/// structs and lists. An order of categories or a list's fixed size can be dropped, not made up.
bool differ_in_layout_only(data_type const& given, data_type const& wanted);

/// `column` is on the host. It is a `limit` error if `wanted` cannot hold so much.
column_view relayout(column_view const& column, data_type const& wanted, run_budget& budget);

struct encoded_output {
  std::size_t index = 0;
  data_type type;
};

/// `result`, with those of its columns in these layouts.
table encode_outputs(table const& result, std::span<encoded_output const> wanted,
                     run_budget& budget);

}  // namespace jitform
