// Queues one of the generated kernels.
#pragma once

#include "exec/gpu/run_context.hpp"

#include <cstddef>

namespace jitform::gpu {

/// Gives a job the run's slots as they are now.
void set_slots(run_context const& run, rt::slot_list& list);

/// `kernel` counts among the stage's. `will_wait` says that the host is going to wait for it.
void launch_kernel(run_context const& run, stage const& work, std::size_t kernel,
                   rt::rows_job const& job, bool will_wait);

}  // namespace jitform::gpu
