// Runs an `unfused_plan`, and shows each primitive's values to the interceptors that need them.
#pragma once

#include <jitform/interceptor.hpp>

#include "program/unfused_plan.hpp"

namespace jitform {

class unfused_program {
 public:
  /// `whole` has the graph, the specs and the options, and outlives this.
  unfused_program(built_program const& whole, interceptor_list observers);

  table run(std::span<column_view const> arguments, run_options const& options) const;
  std::int64_t run_into(std::span<column_view const> arguments,
                        std::span<mutable_column_view const> outputs,
                        run_options const& options) const;

  /// In place of the plan, for `explain`.
  std::string explain(explain_options const& options) const;

 private:
  class execution;

  built_program const& whole_;
  interceptor_list observers_;
  std::shared_ptr<graph> source_;
  unfused_plan plan_;
};

}  // namespace jitform
