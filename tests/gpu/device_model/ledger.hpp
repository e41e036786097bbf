// The counts, settings and injected failures that tests reach through controls.h.
// It also holds the one lock that every entry point of a stand-in takes before it uses the model.
#pragma once

#include <cstdint>
#include <mutex>
#include <string_view>

namespace device_model {

/// Nothing else in the model locks: hold this for the whole of a driver call.
[[nodiscard]] std::unique_lock<std::recursive_mutex> lock();

struct counters {
  // What is alive now.
  std::int64_t allocations = 0;
  std::int64_t allocated_bytes = 0;
  std::int64_t pinned_allocations = 0;
  std::int64_t events = 0;
  std::int64_t streams = 0;
  std::int64_t pending = 0;
  std::int64_t descriptors = 0;
  std::int64_t modules = 0;   ///< Kept by the stand-in.
  std::int64_t contexts = 0;  ///< Kept by the stand-in.
  // What has happened so far.
  std::int64_t launches = 0;
  std::int64_t copies = 0;
  std::int64_t synchronisations = 0;
  std::int64_t violations = 0;
};
counters& counts();

/// The value from `stand_in_set`, else from the environment's STAND_IN_<NAME>, else `otherwise`.
std::int64_t setting(std::string_view name, std::int64_t otherwise);

/// Counts a call of a driver function. Returns the error code that a test asked it to give, or 0.
int enter(std::string_view function);

}  // namespace device_model
