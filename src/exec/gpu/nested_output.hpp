// Builds a list, struct or map output on the device, from the leaves that the last stage left in
// its buffers. It waits once for the sizes and nulls of the top level, and once for each list's
// items.
#pragma once

#include "exec/gpu/run_context.hpp"

#include <cstddef>
#include <cstdint>

namespace jitform::gpu {

column_view collect_nested(run_context const& run, std::size_t index, std::int64_t rows);

}  // namespace jitform::gpu
