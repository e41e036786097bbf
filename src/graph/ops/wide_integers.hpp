// DuckDB's HUGEINT is a decimal of 38 digits here. Where such a value was computed from integers
// alone, as their sum in a list is, it also takes what only integers do.
#pragma once

#include "graph/operation.hpp"

namespace jitform::ops {

bool is_wide_integer(expr const& value);
/// Whether one is such a value, and the others are too, or are integers or NULL.
bool meet_as_wide_integers(operand_list operands);

}  // namespace jitform::ops
