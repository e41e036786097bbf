// A struct's field as a column of its own. Arrow lets a field hold anything under a null struct.
#pragma once

#include <jitform/column.hpp>

#include <cstddef>

namespace jitform {

/// The field, null wherever it or the struct is. Only its validity is new: the rest is shared, or
/// copied where the struct has no owner. The field's type is one that has a bitmap.
column_view struct_field(column_view const& parent, std::size_t index);
/// The same for any column that has the struct's rows. One without a bitmap is left as it is.
column_view with_nulls_of(column_view const& parent, column_view const& part);

}  // namespace jitform
