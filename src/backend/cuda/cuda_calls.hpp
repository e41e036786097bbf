// The functions of CUDA's driver that HIP has no twin of.
#pragma once

#include <cstddef>

// Each row: our name, the symbol, and the parameters. All return a status.
// clang-format off
#define JITFORM_CUDA_CALLS(row)                                    \
  row(error_name, cuGetErrorName, (int, char const**))             \
  row(error_string, cuGetErrorString, (int, char const**))         \
  row(driver_version, cuDriverGetVersion, (int*))                  \
  row(get_device, cuDeviceGet, (int*, int))                        \
  row(device_name, cuDeviceGetName, (char*, int, int))             \
  row(device_attribute, cuDeviceGetAttribute, (int*, int, int))    \
  row(device_memory, cuDeviceTotalMem_v2, (std::size_t*, int))     \
  row(retain_context, cuDevicePrimaryCtxRetain, (void**, int))     \
  row(push_context, cuCtxPushCurrent_v2, (void*))                  \
  row(pop_context, cuCtxPopCurrent_v2, (void**))
// clang-format on

namespace jitform::cuda {

inline constexpr int attribute_processors = 16;
inline constexpr int attribute_major = 75;
inline constexpr int attribute_minor = 76;

}  // namespace jitform::cuda
