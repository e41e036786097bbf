// Has the vendor's GEMM multiply for a matrix kernel, which then only packs the factors and runs
// the epilogue (runtime/gpu/product/library.hpp).
#pragma once

#include "backend/gpu/gemm_library.hpp"
#include "exec/gpu/queue.hpp"
#include "plan/plan.hpp"
#include "runtime/gpu_abi.hpp"

#include <string>

namespace jitform::gpu {

/// The library for a plan's products, or null if it has none that could use one.
gemm_library const* library_for(plan const& steps, device const& on);

/// Queues the work of `function`, a kernel with that loop, on the job's rows. False, with nothing
/// queued, if the kernel had better do it all.
bool multiply_by_library(gemm_library const& library, queue& work, void* function,
                         loops::product const& loop, rt::rows_job const& job);

/// For `explain`: a line for each kernel whose product may go to the library.
std::string describe_library_products(plan const& steps, gemm_library const* library,
                                      device_kind kind);

}  // namespace jitform::gpu
