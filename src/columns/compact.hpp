// Keeps the rows of a column that a mask selects. It is how a filter carries the columns that it
// passes through, whatever their type.
#pragma once

#include <jitform/column.hpp>

#include <cstdint>
#include <string_view>

namespace jitform {

/// The `kept` rows whose bit is set in `mask`, which starts at bit 0 and covers the source's rows.
/// The result owns its memory and its name. Dictionaries, the data of views, and the children of
/// list views and dense unions are shared with the source's owner, if it has one.
column_view compact(column_view const& source, std::uint8_t const* mask, std::int64_t kept,
                    std::string_view name, int workers = 1);

}  // namespace jitform
