// Plans a lambda's body as a stage of its own, over the items of all the lists in a chunk of rows.
// So its kernels are ordinary ones, and vectorise however short the lists are.
#pragma once

#include "plan/kernel_context.hpp"

#include <span>
#include <vector>

namespace jitform {

/// `order`, with each loop as an action to itself, after those that buffer what it reads.
std::vector<action> with_loops(stage_view& view, std::span<action const> order);

/// Adds a stage's kernels to the plan, and then those of its loops.
void plan_kernels(stage_context const& context, std::span<action const> order);

}  // namespace jitform
