// Splits a filter into stages, so that a costly conjunct sees only the rows that cheaper ones left,
// and finds the costly values that later stages can take from those.
#pragma once

#include "plan/facts.hpp"

#include <cstddef>
#include <unordered_map>
#include <vector>

namespace jitform {

/// For a node that a stage computes in every row that it keeps, the place of the first such stage.
using shared_nodes = std::unordered_map<node_id, std::size_t>;

struct filter_stages {
  /// Each is tested on the rows where those before it are true. That keeps the filter's rows, and
  /// meets the filter's failures.
  std::vector<value_id> conditions;
  shared_nodes shared;
};

/// The graph must have a filter. It gets the nodes of the conditions.
filter_stages split_filter(graph& source, graph_facts& facts);

}  // namespace jitform
