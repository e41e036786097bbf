// Holds a build to `limits::run_bytes`. A few bytes of a saved program can name a cell of
// gigabytes, as a null constant or as something to fold.
#pragma once

#include "graph/graph.hpp"

#include <cstdint>

namespace jitform {

/// What a build may allocate for cells. By default the constants that `source` brings decide, as a
/// run's arguments do.
std::int64_t bytes_for_constants(graph const& source);

/// A `limit` error if the null cells among the constants, which kernels read as zeros, take more.
void check_null_cells(graph const& source);
/// The same for the outputs of a graph without inputs, which are about to be computed.
void check_folded_cells(graph const& constants);

}  // namespace jitform
