// The full validation of a column, which reads every row and so is done only on request.
// After it, no reader of the valid rows is led outside a buffer.
#pragma once

#include <jitform/column.hpp>

#include <string_view>

namespace jitform {

/// Checks offsets, views, dictionary indices, union codes, run ends, the count of nulls, decimals'
/// digits and UTF-8, at every level. A null row's view, index and text may be anything, as in
/// Arrow. Throws a `spec` error that starts with `what` and names the row.
void check_contents(column_view const& column, std::string_view what);

}  // namespace jitform
