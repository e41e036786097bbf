// Columns of tensors. Arrow has them as fixed-size lists, nested or under an extension type; a
// kernel wants only the address of their elements.
#pragma once

#include <jitform/cells.hpp>

#include "types/type_detail.hpp"

#include <optional>
#include <string_view>

namespace jitform {

/// The tensor that an imported type is, in that layout. Cells of booleans are not, nor are those
/// whose axes an extension type permutes.
std::optional<data_type> as_tensor(type_detail const& imported);

/// Puts `elements` in the lists of `type`. Their owner is that of `validity` too.
column_view in_cells(data_type const& type, column_view const& elements,
                     std::uint8_t const* validity, std::int64_t nulls, std::string_view name = {});

std::span<std::byte const> bytes_of_cells(column_view const& cells);

/// False if nothing inside any cell is null. It reads no buffer.
bool may_hold_nulls(column_view const& cells);
/// The first row that is not null and yet holds one; the number of rows if there is none.
std::int64_t first_row_holding_null(column_view const& cells);

}  // namespace jitform
