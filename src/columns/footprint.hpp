// How much memory a column's rows take, found without a pass over them.
#pragma once

#include <jitform/column.hpp>

#include <cstdint>

namespace jitform {

/// In bytes, at every level. Text on a GPU cannot be measured from the host, and is estimated.
std::int64_t footprint(column_view const& column);
/// Of a copy of so many `rows` of the average size. It leaves out what the copy would share with
/// the column's owner: dictionaries, the data of views and the items of list views.
std::int64_t copied_footprint(column_view const& column, std::int64_t rows);

}  // namespace jitform
