// Signatures as users read them, in messages and in the function reference.
#pragma once

#include "graph/operation.hpp"

#include <span>
#include <string>

namespace jitform {

/// "(x: integer, y: integer)", with its condition if it has one.
std::string parameters_text(overload const& declared);

/// "round(x: T[, places: int32]) -> T, where T is integer|float", or "(x: T) + (y: T) -> ...".
std::string signature_text(operation const& row, overload const& declared);

/// "a, b or c".
std::string alternatives(std::span<std::string const> texts);

/// Why none of `rows`, which are spelled `name`, takes these operands.
std::string refusal(std::string_view name, std::span<operation const* const> rows,
                    operand_list operands);
/// The same for a function that is not in the table.
std::string refusal(std::string_view name, std::string_view takes, operand_list operands);

/// "(int64, string)".
std::string types_of(operand_list operands);

}  // namespace jitform
