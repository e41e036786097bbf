// Prints a plan's kernels as C++. It changes nothing in the plan, and knows no operation.
#pragma once

#include "plan/plan.hpp"

#include <map>
#include <span>
#include <string>

namespace jitform {

struct kernel_source {
  /// Holds no name, and no trace of inputs or nodes that are unused: programs that differ only in
  /// those have the same source, and share their code.
  std::string text;
  std::map<std::string, std::string> headers;  ///< The UDFs, and what they include.
  std::size_t kernels = 0;                     ///< `launch_0`, `launch_1` and so on.
};

kernel_source emit(plan const& steps);
/// The same, with the loops that only a GPU has (plan/gpu_loops.hpp).
kernel_source emit_for_gpu(plan const& steps);
/// Only these kernels of the plan, numbered afresh.
kernel_source emit(plan const& steps, std::span<std::size_t const> chosen);

}  // namespace jitform
