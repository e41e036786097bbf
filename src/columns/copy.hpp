// Copies a column of any Arrow type out of memory that it only borrows.
// A slice's copy holds the slice's rows alone, wherever the layout lets them be told apart.
#pragma once

#include <jitform/column.hpp>

#include "columns/array_builder.hpp"
#include "columns/buffer.hpp"

#include <cstdint>
#include <string_view>

namespace jitform {

/// Whether the owner alone keeps the column's memory alive. A scalar's may lie in the view.
inline bool can_share(column_view const& column) noexcept {
  return column.owner() != nullptr && !column.is_scalar();
}

/// Children and dictionaries that can be shared are, and all else is copied.
column_view copy_column(column_view const& source, std::string_view name);

/// Adds `views`, which are new and point into the data of `source`, and then a copy of that data.
/// `validity` is theirs, or null.
void add_views_with_data(array_builder& builder, buffer views, std::uint8_t const* validity,
                         column_view const& source);

}  // namespace jitform
