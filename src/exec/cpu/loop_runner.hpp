// Runs the loops of one thread's chunk. The body's kernels go over a slice of the turns at a time,
// so that all but the results stays in the cache.
#pragma once

#include "columns/buffer.hpp"
#include "exec/cpu/arena.hpp"
#include "exec/cpu/nested_output.hpp"
#include "exec/run_state.hpp"

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace jitform::cpu {

/// The most turns in a slice, and the most rows in a pass.
inline constexpr std::int64_t slice_turns = 2048;

class loop_runner {
 public:
  /// `slots` are this thread's own. The lists that loops make lie in `scratch`, or in `outputs`.
  loop_runner(run_state& run, std::span<rt::argument> slots, arena& scratch,
              std::span<nested_output> outputs) noexcept
      : run_{run}, slots_{slots}, scratch_{scratch}, outputs_{outputs} {}

  /// Runs those of `owner`'s loops that come before its kernel of that number, on these rows.
  void run_before(stage const& owner, std::size_t kernel, std::int64_t begin, std::int64_t end) {
    for (planned_loop const& loop : owner.loops) {
      if (loop.before_kernel == kernel && begin < end) run(loop, begin, end);
    }
  }

 private:
  friend class loop_pass;

  void run(planned_loop const& loop, std::int64_t begin, std::int64_t end);

  run_state& run_;
  std::span<rt::argument> slots_;
  arena& scratch_;
  std::span<nested_output> outputs_;
  std::vector<buffer> memory_;  // Of the bodies' buffers, by depth. Loops take turns to use it.
  std::size_t depth_ = 0;
};

}  // namespace jitform::cpu
