// The host's side of runtime/gpu/list_support.hpp, which lambdas and nested outputs share.
#pragma once

#include "exec/gpu/support.hpp"
#include "plan/plan.hpp"
#include "runtime/gpu_list_abi.hpp"

#include <cstddef>
#include <memory>
#include <string_view>

namespace jitform::gpu {

inline constexpr std::string_view list_support_source = "#include \"list_support.hpp\"\n";

/// Whether the plan has a lambda or a nested output.
bool needs_list_support(plan const& steps);

struct list_kernels {
  explicit list_kernels(std::shared_ptr<module const> loaded);

  std::shared_ptr<module const> code;
  void* count_turns;
  void* number_turns;
  void* lay_out_items;
  void* note_failures;
  void* cut_lists;
  void* resize_values;
};

class list_support {
 public:
  list_support(list_kernels const& kernels, support const& scans, queue& work) noexcept
      : kernels_{kernels}, scans_{scans}, work_{work} {}

  /// Leaves in `job.counts` each row's first turn. Two counters: the turns, and whether a row has
  /// too many to be counted.
  void place_turns(rt::count_job job, rt::u64* counters) const;

  void launch(rt::number_job const& job) const {
    work_.launch(kernels_.number_turns, job.turns.count, &job);
  }
  void launch(rt::item_job const& job) const {
    work_.launch(kernels_.lay_out_items, job.turns.count, &job);
  }
  void launch(rt::failure_job const& job) const {
    work_.launch(kernels_.note_failures, job.turns.count, &job);
  }
  void launch(rt::cut_job const& job) const { work_.launch(kernels_.cut_lists, job.rows, &job); }
  void launch(rt::resize_job const& job) const {
    work_.launch(kernels_.resize_values, job.count, &job);
  }

 private:
  list_kernels const& kernels_;
  support const& scans_;
  queue& work_;
};

}  // namespace jitform::gpu
