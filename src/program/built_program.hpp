// A finished graph, taken through the planner to something that runs.
#pragma once

#include "exec/executable.hpp"
#include "exec/gpu/loaded_plan.hpp"
#include "program/front_end.hpp"
#include "program/kernels.hpp"
#include "program/observer.hpp"
#include "program/tiered_code.hpp"

#include <memory>
#include <mutex>
#include <optional>
#include <string>

namespace jitform {

class built_program {
 public:
  /// The graph has been through the interceptors' `bind` already. `what` is only for the cache to
  /// show. Without it, the graph is written as SQL.
  built_program(typed_graph const& built, program_options build, computation const* what = nullptr);
  /// Of a graph that is planned as it stands.
  struct lowered {};
  built_program(lowered, typed_graph const& built, program_options build);
  /// See `executable::for_null_elements`.
  struct checking_elements {};
  built_program(checking_elements, typed_graph const& built, program_options build);
  /// Goes through every step of a build that can refuse the program, and gives its outputs.
  static std::vector<transform_output_spec> check(typed_graph const& built, program_options build);
  built_program(built_program const&) = delete;
  built_program& operator=(built_program const&) = delete;

  /// `own_outputs`, and the report of errors if there is one.
  std::vector<transform_output_spec> const& outputs() const noexcept {
    return runnable.report ? runnable.report->outputs() : own_outputs;
  }
  /// What to build for another graph with the same outputs.
  typed_graph with_graph(std::shared_ptr<graph> other) const {
    return {std::move(other), own_outputs, options.filter, carried_};
  }

  /// Whether a run is no more than `jitform::run` or `run_into` of `runnable`.
  bool is_plain() const noexcept { return !on_gpu_ && !observer_ && !options.compile_only; }
  /// A `spec` error under `compile_only`.
  void check_can_run() const;
  table run(std::span<column_view const> arguments, run_options const& settings) const;
  std::int64_t run_into(std::span<column_view const> arguments,
                        std::span<mutable_column_view const> outputs,
                        run_options const& settings) const;

  bool is_compiled() const { return runnable.steps.kernels.empty() || compiled() != nullptr; }
  void wait_until_compiled(std::optional<time_limit> timeout) const;
  void tell_of_new_code() const;
  std::string explain(explain_options const& wanted) const;

  std::shared_ptr<graph const> source;  ///< As it is explained and saved.
  std::vector<transform_output_spec> own_outputs;
  program_options options;  ///< With a compile mode, and without a stop token.
  interceptor_list hooks;   ///< Those that hook dispatch.
  executable runnable;

 private:
  built_program(typed_graph const& built, program_options build, std::string text);
  void find_encoded_outputs();
  void plan_steps();
  void make_kernels();
  executable const& for_null_elements() const;
  void load_on_gpu();
  code_request request_for(kernel_source code) const;
  std::shared_ptr<compiled_kernels const> obtain(code_request const& wanted) const;
  std::shared_ptr<compiled_kernels const> compiled() const {
    return tiers_ ? tiers_->compiled() : code_;
  }
  slot_observer observing(std::span<column_view const> arguments,
                          run_options const& settings) const;

  std::string text_;  // As the user wrote it, if they did.
  std::size_t carried_;
  std::optional<observer> observer_;
  // A program has one of these two, unless it has no kernels.
  std::shared_ptr<compiled_kernels const> code_;
  std::unique_ptr<tiered_code const> tiers_;
  std::shared_ptr<gpu::loaded_plan const> on_gpu_;
  mutable std::mutex mutex_;
  mutable std::unique_ptr<built_program const> for_null_elements_;
};

}  // namespace jitform
