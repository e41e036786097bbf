// Between a graph and a document of the current version.
#pragma once

#include "graph/graph.hpp"
#include "serde/document.hpp"

#include <span>

namespace jitform::serde {

/// Only the nodes that an output or the filter needs.
document to_document(graph const& source, std::span<transform_output_spec const> outputs,
                     filter_result filter);

/// Binds the nodes, the filter and the outputs into the current graph, which has their inputs.
void replay(document const& program, builder& target);

bool has_native_code(document const& program) noexcept;

}  // namespace jitform::serde
