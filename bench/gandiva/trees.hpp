// Gandiva's expression trees, from the JSON that compare/peers/gandiva.py writes.
#pragma once

#include <arrow/type_fwd.h>
#include <gandiva/gandiva_aliases.h>

#include <istream>

namespace jitform::bench {

/// Reads a list of trees. A tree is a column's name, a number, a `{"type": value}` literal, or
/// `["function", operand...]`, where `and`, `or` and `case` count as functions.
gandiva::ExpressionVector read_trees(std::istream& text, arrow::Schema const& schema);

}  // namespace jitform::bench
