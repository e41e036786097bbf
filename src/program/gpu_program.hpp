// Refuses, for a GPU, what only a CPU can run.
#pragma once

#include <jitform/spec.hpp>

#include "exec/executable.hpp"
#include "graph/graph.hpp"

#include <span>
#include <string_view>

namespace jitform {

/// An `unsupported` error that names the first thing that the target cannot run, if it is a GPU.
void check_gpu_can_run(graph const& source, std::span<transform_output_spec const> outputs,
                       std::string_view target);
/// The same for the layouts that a planned program decodes and encodes.
void check_gpu_layouts(executable const& program, std::string_view target);

}  // namespace jitform
