// What the planner must know of `error()`.
#pragma once

#include "graph/graph.hpp"

namespace jitform::ops {

/// Its operand is the reason for which it fails.
bool is_raised_error(node const& made) noexcept;

}  // namespace jitform::ops
