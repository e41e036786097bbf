#include "exec/gpu/list_support.hpp"

#include <algorithm>
#include <utility>

namespace jitform::gpu {

bool needs_list_support(plan const& steps) {
  return std::ranges::any_of(steps.stages, [](stage const& work) { return !work.loops.empty(); }) ||
         std::ranges::any_of(steps.outputs,
                             [](planned_output const& output) { return !output.leaves.empty(); });
}

list_kernels::list_kernels(std::shared_ptr<module const> loaded)
    : code{std::move(loaded)},
      count_turns{code->function("count_turns")},
      number_turns{code->function("number_turns")},
      lay_out_items{code->function("lay_out_items")},
      note_failures{code->function("note_failures")},
      cut_lists{code->function("cut_lists")},
      resize_values{code->function("resize_values")} {}

void list_support::place_turns(rt::count_job job, rt::u64* counters) const {
  job.most = (std::int64_t{1} << 62) / (job.rows + 1);
  job.excess = counters + 1;
  work_.launch(kernels_.count_turns, job.rows + 1, &job);
  scans_.scan(job.counts, job.rows + 1, counters);
}

}  // namespace jitform::gpu
