// Binds a recorded tree of expressions through the C++ builder.
#pragma once

#include "c/expressions.hpp"

#include <span>

namespace jitform::c {

/// Binds the nodes that `results` depend on. Node `n` is `nodes[n - 1]`.
void replay(std::span<recorded_node const> nodes, recorded_results const& results,
            std::span<named_udf const> functions, builder& target);

}  // namespace jitform::c
