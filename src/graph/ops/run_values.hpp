// The operations that read what a run fixes: its time, and the key of its random values.
#pragma once

#include "graph/graph.hpp"

namespace jitform::ops {

/// Its prepared data is an `rt::run_values`, which each run makes anew.
bool reads_run_values(node const& made) noexcept;
/// What stands for it until then.
prepared_data no_run_yet(attribute_map const&);

}  // namespace jitform::ops
