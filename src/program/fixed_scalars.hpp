// `with_scalars`: the same graph, with constants in the place of some of its scalar inputs.
#pragma once

#include <jitform/column.hpp>

#include "graph/graph.hpp"

#include <map>
#include <memory>
#include <string>

namespace jitform {

/// Each value is checked as a run would check it, and copied.
std::shared_ptr<graph> with_fixed_scalars(graph const& source,
                                          std::map<std::string, column_view> const& values);

}  // namespace jitform
