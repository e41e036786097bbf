// Gives each column that kernels cannot read a stand-in: a further input, which a run decodes from
// it. The planner then meets only layouts that it knows, and the column can still pass through.
#pragma once

#include <jitform/spec.hpp>

#include "graph/graph.hpp"
#include "plan/plan.hpp"

#include <memory>
#include <span>
#include <vector>

namespace jitform {

/// `source` is lowered, and is replaced if it needs any. Outputs beyond `outputs` stay as they are.
std::vector<decoded_input> add_decoded_inputs(std::shared_ptr<graph>& source,
                                              std::span<transform_output_spec const> outputs);

/// Replaces `source` by a graph in which a row fails if it reads a tensor that holds a null.
std::vector<decoded_input> add_element_checks(std::shared_ptr<graph const>& source,
                                              std::span<transform_output_spec const> outputs);

}  // namespace jitform
