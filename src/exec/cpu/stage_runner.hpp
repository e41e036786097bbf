// Runs one stage over a batch. Threads take morsels of rows in order, and each works through its
// morsel in chunks.
#pragma once

#include "exec/cpu/nested_output.hpp"
#include "exec/cpu/selection.hpp"
#include "exec/cpu/text_output.hpp"
#include "exec/run_state.hpp"

#include <span>
#include <vector>

namespace jitform::cpu {

/// From so many rows, a batch's columns are taken not to be in the cache.
inline constexpr std::int64_t shortest_long_batch = 32768;

struct stage_job {
  run_state& run;
  stage const& work;
  std::int64_t begin;  ///< With `end`, rows of the stage's domain.
  std::int64_t end;
  selection const* selected;     ///< Null unless they count the rows of a selection.
  std::span<text_output> texts;  ///< The outputs that are copied from the stage's buffers.
  std::span<nested_output> nested;
  std::vector<buffer>& kept;   ///< Takes the text of a stage that keeps its buffers.
  int threads_per_kernel = 1;  ///< Those that share each kernel over elements.

  /// Says that the outputs' rows will come in pieces of this many.
  void cut_outputs(std::int64_t piece_rows) const {
    for (text_output& text : texts) text.cut(piece_rows);
    for (nested_output& output : nested) output.cut(piece_rows);
  }

  rt::launch launch(rt::argument const* slots) const noexcept {
    return {.arguments = slots,
            .user_data = run.options.user_data,
            .is_long = end - begin >= shortest_long_batch};
  }
};

/// How many threads so much work is worth.
int workers_for(executable const& program, stage const& work, std::int64_t rows) noexcept;

/// The same for reading the rows that a filter kept, and `cost` nanoseconds of work on each.
int workers_for(executable const& program, selection const& selected, double cost) noexcept;

/// Up to so many rows, a stage of one kernel needs nothing but one call of it.
std::int64_t most_rows_for_one_call(executable const& program, stage const& work) noexcept;

/// Gives the failure of the lowest row, whatever the number of threads.
stage_failure run_stage(stage_job job);

}  // namespace jitform::cpu
