// What every function of the driver does first and last: the lock, injected failures, the checks
// of initialisation and context, and the turning of faults into CUDA's codes.
#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "cuda_stand_in/cuda_api.hpp"
#include "device_model/ledger.hpp"
#include "device_model/streams.hpp"

namespace cuda_stand_in {

namespace model = device_model;

enum class needs : std::uint8_t {
  nothing,
  init,
  context,
  /// A context, whose fault is reported only after the body has run. Tests can then count leaks
  /// on a device that has faulted.
  context_to_release,
};

/// `name` is the caller's `__func__`.
CUresult entry(std::string_view name, needs what, std::function<void()> const& body);

/// Ends a call with a result that a correct program may get.
[[noreturn]] void give(CUresult code);
/// Ends a call that a correct program would not make, and counts a violation.
[[noreturn]] void misuse(CUresult code, std::string const& why);

template <class Value>
Value& required(Value* pointer) {
  if (!pointer) misuse(CUDA_ERROR_INVALID_VALUE, "a required pointer is null");
  return *pointer;
}

// devices.cpp
bool is_initialised();
int checked_device(CUdevice device);
/// 90 for sm_90.
int architecture();
int driver_version();
inline constexpr int max_shared_bytes = 48 << 10;
inline constexpr int max_threads_per_multiprocessor = 2048;

// contexts.cpp
int current_device();
CUcontext context_of(int device);

// streams.cpp
/// Resolves the default streams, in the current context.
model::stream_id stream_of(CUstream stream);

}  // namespace cuda_stand_in
