// Runs a stage's lambdas between its kernels. The turns of all rows are counted and laid end to
// end, the body's kernels go over them as over rows, and the results are cut into lists again.
#pragma once

#include "exec/gpu/counted_memory.hpp"
#include "exec/gpu/run_context.hpp"

namespace jitform::gpu {

class loop_runner {
 public:
  explicit loop_runner(run_context const& run) noexcept : run_{run}, lists_{run} {}

  /// Queues the stage's kernels and loops, and waits once for each loop. It gives up, and returns
  /// false, when it learns there that the job's scratch memory has run out.
  bool launch_with_loops(stage const& work, rt::rows_job const& job);

  /// For a stage that is to run again.
  void forget_lists() noexcept { lists_.free(); }
  /// The lists that the loops have made last until the run ends.
  void keep_lists() { lists_.keep(); }

 private:
  class pass;

  run_context const& run_;
  counted_memory lists_;
};

}  // namespace jitform::gpu
