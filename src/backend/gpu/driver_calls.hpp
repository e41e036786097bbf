// The functions that CUDA's driver and HIP's runtime have in the same shape, declared here so that
// no vendor's header is needed to build.
#pragma once

#include <cstddef>
#include <cstdint>

// Each row: our name, CUDA's symbol, HIP's symbol, and the parameters. All return a status.
// clang-format off
#define JITFORM_DRIVER_CALLS(row)                                                                  \
  row(init, cuInit, hipInit, (unsigned))                                                           \
  row(count_devices, cuDeviceGetCount, hipGetDeviceCount, (int*))                                  \
  row(load_module, cuModuleLoadData, hipModuleLoadData, (void**, void const*))                     \
  row(unload_module, cuModuleUnload, hipModuleUnload, (void*))                                     \
  row(find_function, cuModuleGetFunction, hipModuleGetFunction, (void**, void*, char const*))      \
  row(launch, cuLaunchKernel, hipModuleLaunchKernel,                                               \
      (void*, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, void*, void**, \
       void**))                                                                                    \
  row(create_pool, cuMemPoolCreate, hipMemPoolCreate,                                              \
      (void**, ::jitform::gpu::pool_properties const*))                                            \
  row(set_pool, cuMemPoolSetAttribute, hipMemPoolSetAttribute, (void*, int, void*))                \
  row(allocate, cuMemAllocFromPoolAsync, hipMallocFromPoolAsync,                                   \
      (void**, std::size_t, void*, void*))                                                         \
  row(free, cuMemFreeAsync, hipFreeAsync, (void*, void*))                                          \
  row(upload, cuMemcpyHtoDAsync_v2, hipMemcpyHtoDAsync, (void*, void const*, std::size_t, void*))  \
  row(download, cuMemcpyDtoHAsync_v2, hipMemcpyDtoHAsync,                                          \
      (void*, void const*, std::size_t, void*))                                                    \
  row(copy, cuMemcpyDtoDAsync_v2, hipMemcpyDtoDAsync, (void*, void const*, std::size_t, void*))    \
  row(fill, cuMemsetD8Async, hipMemsetD8Async, (void*, unsigned char, std::size_t, void*))         \
  row(synchronise, cuStreamSynchronize, hipStreamSynchronize, (void*))                             \
  row(wait_for_event, cuStreamWaitEvent, hipStreamWaitEvent, (void*, void*, unsigned))             \
  row(create_event, cuEventCreate, hipEventCreateWithFlags, (void**, unsigned))                    \
  row(record_event, cuEventRecord, hipEventRecord, (void*, void*))                                 \
  row(query_event, cuEventQuery, hipEventQuery, (void*))                                           \
  row(destroy_event, cuEventDestroy_v2, hipEventDestroy, (void*))
// clang-format on

namespace jitform::gpu {

// Both vendors use these numbers.
inline constexpr int status_out_of_memory = 2;
inline constexpr int status_deinitialised = 4;
inline constexpr int status_no_device = 100;
inline constexpr int status_not_ready = 600;
inline constexpr unsigned event_without_timing = 2;
inline constexpr int pool_release_threshold = 4;

struct pool_properties {
  int allocation_type = 1;  ///< Pinned.
  int handle_types = 0;
  int location_type = 1;  ///< A device.
  int location_id = 0;
  std::uint64_t unused[9]{};
};

struct driver_calls {
// NOLINTNEXTLINE(bugprone-macro-parentheses)
#define JITFORM_MEMBER(name, cuda, hip, parameters) int(*name) parameters = nullptr;
  JITFORM_DRIVER_CALLS(JITFORM_MEMBER)
#undef JITFORM_MEMBER
};

}  // namespace jitform::gpu
