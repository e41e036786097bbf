// What every function of the runtime does around its own work: the lock, injected failures, and
// turning what was thrown into HIP's error code.
#pragma once

#include "api/hip.hpp"
#include "code_object.hpp"
#include "device_model/streams.hpp"

#include <functional>
#include <string>

namespace jitform::hip_stand_in {

namespace model = device_model;

inline constexpr unsigned max_block_threads = 1024;
inline constexpr unsigned max_processor_threads = 2048;
inline constexpr unsigned max_shared_bytes = 64 << 10;

hipError_t entry(char const* function, std::function<void()> const& body);

/// Ends the call with an error that a correct client may meet.
[[noreturn]] void answer(hipError_t code);
/// Ends the call with an error that is the client's mistake, and counts a violation.
[[noreturn]] void refuse(hipError_t code, std::string const& why);

/// The place for a result.
template <class T>
T& out(T* pointer) {
  if (!pointer) refuse(hipErrorInvalidValue, "a pointer for a result is null");
  return *pointer;
}

/// The calling thread's.
int current_device();
int existing_device(int device);
target_id target_of(int device);

model::stream_id resolve(hipStream_t stream);
/// Also throws the fault of the stream's device, if it has one.
model::stream_id resolve_for_work(hipStream_t stream);

}  // namespace jitform::hip_stand_in
