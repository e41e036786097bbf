// Runs one stage on a device: each of its kernels in turn, over all of the rows.
#pragma once

#include "exec/gpu/run_context.hpp"

#include <functional>
#include <vector>

namespace jitform::gpu {

struct stage_rows {
  std::int64_t begin = 0;
  std::int64_t end = 0;
  rt::i64 const* selection = nullptr;
  bool raises = true;  ///< False where a failure is only stored beside its value.
};

/// More work for the device, whose counts come back in the same wait as the stage's own outcome.
struct follow_up {
  std::size_t counters = 0;
  /// Gets that many zeros on the device. It is called again if the stage has to be run again.
  std::function<void(rt::u64* counters)> queue;
};

struct stage_outcome {
  rt::fault failure{};  ///< The lowest row of the input that failed. Those before it are complete.
  std::vector<std::int64_t> counts;
};

/// Whether a row can fail, or the stage makes text or lists.
bool needs_wait(plan const& steps, stage const& work, stage_rows rows);

/// It waits for the device only if `needs_wait`, or if `next` has counters.
stage_outcome run_stage(run_context const& run, stage const& work, stage_rows rows,
                        follow_up const& next = {});

}  // namespace jitform::gpu
