// A text or binary output that is one constant. It needs no kernel.
#pragma once

#include <jitform/spec.hpp>

#include "columns/storage.hpp"
#include "exec/run_budget.hpp"

#include <string_view>

namespace jitform::cpu {

/// The offsets or views, which the driver has counted, and the bytes. Views share one copy of
/// those.
column_buffers repeated_text(std::size_t index, transform_output_spec const& spec,
                             std::string_view text, std::int64_t rows, run_budget& budget);

}  // namespace jitform::cpu
