// DuckDB's HUGEINT is a decimal of 38 digits here. Where such a value was computed from integers
// alone, as their sum in a list is, it also takes what only integers do.
#pragma once

#include "graph/operation.hpp"

namespace jitform::ops {

/// An integer literal has become a decimal by the time that it meets one, so a whole constant may
/// have been either. An operation that would give another value for a decimal must not guess.
enum class whole_constants : bool { are_decimals, are_integers };

bool is_wide_integer(expr const& value, whole_constants constants = whole_constants::are_integers);
/// Whether one is such a value, and the others are too, or are integers or NULL.
bool meet_as_wide_integers(operand_list operands,
                           whole_constants constants = whole_constants::are_integers);

}  // namespace jitform::ops
