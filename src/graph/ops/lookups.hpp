// Puts tables in the place of long chains of comparisons with constants: a CASE whose results are
// constants too, and an OR. It is for the planner, so a saved program keeps what was written.
#pragma once

#include "graph/graph.hpp"

#include <memory>
#include <string>
#include <vector>

namespace jitform::ops {

/// `source` itself, if it has no such chain. `choices` gets a line for each, for `explain`.
std::shared_ptr<graph> with_lookups(std::shared_ptr<graph> source,
                                    std::vector<std::string>& choices);

}  // namespace jitform::ops
