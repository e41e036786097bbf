// To kernels, JSON is a string like any other, so a lowered graph does not have that type.
#pragma once

#include "graph/graph.hpp"
#include "types/json_type.hpp"

#include <vector>

namespace jitform {

/// As `copy_node`, with plain strings for JSON in the node's types and attributes.
std::vector<expr> copy_without_json(node const& made, operand_list operands, json_eraser& erased);

}  // namespace jitform
