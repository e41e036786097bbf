// How a call into the model, or work on the modelled device, can go wrong.
// Each stand-in driver turns these into its vendor's error codes.
#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>

namespace device_model {

enum class status : std::uint8_t {
  invalid_value,
  invalid_handle,
  out_of_memory,
  not_permitted,
  illegal_address,
  misaligned_address,
  illegal_instruction,
  launch_failure,
};

/// Thrown by the model's functions, and by work on a stream, where it becomes the sticky fault.
struct fault : std::runtime_error {
  fault(status cause, std::string const& message) : std::runtime_error(message), code(cause) {}
  status code;
};

/// Records a misuse for tests to see, and prints it.
void report_violation(std::string const& message);

/// Records a misuse and throws it.
[[noreturn]] void violate(status code, std::string const& message);

std::string hex(std::uint64_t value);

}  // namespace device_model
