// A plan with its kernels loaded: all that a run needs, and nothing that a run changes.
#pragma once

#include <jitform/column.hpp>
#include <jitform/options.hpp>
#include <jitform/spec.hpp>

#include "plan/plan.hpp"
#include "runtime/abi.hpp"

#include <span>
#include <vector>

namespace jitform {

struct executable {
  std::vector<transform_input_spec> inputs;
  std::vector<transform_output_spec> outputs;
  plan steps;
  std::span<rt::kernel const> kernels;  ///< Borrowed.
  int threads = 1;
  std::int64_t text_bytes = 0;  ///< `limits::run_bytes`.
};

table run(executable const& program, std::span<column_view const> arguments,
          run_options const& options);

/// Without a filter, dictionaries, text or a very large graph, it allocates nothing; and on one
/// thread it takes no lock.
std::int64_t run_into(executable const& program, std::span<column_view const> arguments,
                      std::span<mutable_column_view const> outputs, run_options const& options);

}  // namespace jitform
