// From a graph to a plan of launches, and the C++ of their kernels.
#pragma once

#include <jitform/spec.hpp>

#include "graph/graph.hpp"
#include "plan/plan.hpp"

#include <map>
#include <span>
#include <string>

namespace jitform {

struct generated_code {
  plan steps;
  /// Holds no name, and no trace of inputs or nodes that are unused: programs that differ only in
  /// those have the same source, and share their code.
  std::string source;
  std::map<std::string, std::string> headers;  ///< The UDFs, and what they include.
};

/// `source` is a lowered graph, to which guards are added. `outputs` gives the layout of each of
/// its outputs.
generated_code generate(graph& source, std::span<transform_output_spec const> outputs);

}  // namespace jitform
