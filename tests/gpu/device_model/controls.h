// What a test may ask of a stand-in driver, beside the vendor's interface.
// Both stand-ins export these functions; find them with dlsym. README.md lists the names.
#pragma once

#include <cstdint>

#define STAND_IN_EXPORT extern "C" __attribute__((visibility("default")))

/// A count by name, such as "allocations" or "calls:cuLaunchKernel". An unknown name gives -1.
STAND_IN_EXPORT std::int64_t stand_in_count(char const* name);

/// Changes a setting, such as "memory_cap", until the next reset.
STAND_IN_EXPORT void stand_in_set(char const* name, std::int64_t value);

/// Makes the `nth` call of `function` from now on (1 is the next, 0 is each one) return `code`.
/// The name has no version suffix. "*" stands for any function.
STAND_IN_EXPORT void stand_in_fail(char const* function, std::int64_t nth, int code);

/// The latest violation, or "". Valid until this thread asks again.
STAND_IN_EXPORT char const* stand_in_last_violation();

/// Finishes queued work, then forgets faults, violations, injected failures and settings.
/// What is allocated or loaded stays.
STAND_IN_EXPORT void stand_in_reset();
