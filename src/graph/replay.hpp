// Makes a new graph from an old one, node by node. Every rewrite is one of these, so none has to
// keep a graph in order while it changes it.
#pragma once

#include "graph/graph.hpp"

#include <functional>
#include <memory>
#include <vector>

namespace jitform {

/// For each node, whether an output or the filter depends on it.
std::vector<bool> live_nodes(graph const& source);

/// Gives the results that stand for a node's in the new graph, which is the current one. The
/// operands are of the new graph too.
using rebinder = std::function<std::vector<expr>(node const&, operand_list)>;

/// The rebinder that changes nothing. The operands must be of the types that the node took.
std::vector<expr> copy_node(node const& made, operand_list operands);

/// Rebinds the live nodes in order, into `target`, and gives it the outputs and the filter.
void replay(graph const& source, graph& target, rebinder const& rebind);
/// The same into a new graph with the same inputs.
std::shared_ptr<graph> replay(graph const& source, rebinder const& rebind);

}  // namespace jitform
