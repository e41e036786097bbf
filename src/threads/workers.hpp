// Spreads a run over threads. It uses the caller's oneTBB arena, so a host that has one stays in
// charge of how many threads there are.
#pragma once

#include <functional>

namespace jitform {

/// JITFORM_THREADS, or else the cores that this process may use. A bad value is a `spec` error.
int default_threads();

/// Calls `work` up to `workers` times at once, and at least once. So each call should take jobs
/// from a shared list until none is left. What one throws is thrown here.
void run_workers(int workers, std::function<void()> const& work);

}  // namespace jitform
