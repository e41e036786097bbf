// Columns of tensors. Arrow has them as fixed-size lists, nested or under an extension type; a
// kernel wants only the address of their elements.
#pragma once

#include <jitform/cells.hpp>

#include "types/type_detail.hpp"

#include <optional>
#include <string_view>
#include <vector>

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

/// Finds the rows that are not null and yet hold one, in a column on the host.
class null_elements {
 public:
  explicit null_elements(column_view cells);
  bool are_in(std::int64_t row) const;
  /// The number of rows if there is none.
  std::int64_t first_row() const;

 private:
  column_view cells_;
  std::vector<column_view> levels_;  // Those that may have nulls.
};

}  // namespace jitform
