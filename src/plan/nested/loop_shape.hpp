// What a loop's body is made of, as seen from the stage that holds the loop.
#pragma once

#include "graph/graph.hpp"

#include <span>
#include <vector>

namespace jitform {

class graph_facts;

struct loop_shape {
  value_id size = 0;
  std::span<value_id const> results;  ///< What each turn gives.
  std::vector<value_id> parameters;   ///< Those that it uses; of a fold, the states come first.
  /// What the body reads from outside. Cheap work on scalars is not here: the body repeats that.
  std::vector<value_id> captures;
  /// The size, and what the parameters start from.
  std::vector<value_id> sources;
  /// It holds work that must not be done for a row that does not use it.
  bool needs_guard = false;
};

/// Both take a loop of a graph that has been split, or of one that has not.
bool is_fold(node const& loop);
loop_shape shape_of_loop(graph const& source, graph_facts const& facts, node const& loop);

}  // namespace jitform
