// The functions of HIP's runtime that CUDA has no twin of, and those of hiprtc. A test holds them
// to the real headers.
#pragma once

#include <cstddef>

// Each row: our name, the symbol, and the parameters. All return a status.
// clang-format off
#define JITFORM_HIP_CALLS(row)          \
  row(get_device, hipGetDevice, (int*)) \
  row(set_device, hipSetDevice, (int))  \
  row(get_properties, hipGetDevicePropertiesR0600, (::jitform::hip::device_properties*, int))

#define JITFORM_HIPRTC_CALLS(row)                                                      \
  row(version, hiprtcVersion, (int*, int*))                                            \
  row(create, hiprtcCreateProgram,                                                     \
      (void**, char const*, char const*, int, char const* const*, char const* const*)) \
  row(compile, hiprtcCompileProgram, (void*, int, char const* const*))                 \
  row(log_size, hiprtcGetProgramLogSize, (void*, std::size_t*))                        \
  row(get_log, hiprtcGetProgramLog, (void*, char*))                                    \
  row(code_size, hiprtcGetCodeSize, (void*, std::size_t*))                             \
  row(get_code, hiprtcGetCode, (void*, char*))
// clang-format on

namespace jitform::hip {

/// `hipDeviceProp_tR0600`, whose layout the symbol's name fixes.
struct device_properties {
  char name[256];
  char before_memory[32];
  std::size_t memory_bytes;
  char before_processors[92];
  int processors;
  char before_architecture[768];
  char architecture[256];
  char rest[56];
};

}  // namespace jitform::hip
