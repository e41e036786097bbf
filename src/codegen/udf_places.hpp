// Gives each branch that calls a UDF a call of its own.
//
// A built-in operation is safe in any row, so its guard may be wider than its uses, and is where
// the exact one would need conditions that are not known yet. A UDF may divide by zero there.
#pragma once

#include "graph/graph.hpp"

namespace jitform {

/// Afterwards all the uses of a call lie within its first. One that only some rows reach has the
/// attribute "place", and is neither hoisted nor run for a dictionary's entries.
void separate_udf_calls(graph& source);

}  // namespace jitform
