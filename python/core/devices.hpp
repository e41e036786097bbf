// Columns that may lie on a GPU, and the protocols by which they come and go without a copy:
// Arrow's `__arrow_c_device_array__`, and DLPack's capsules.
#pragma once

#include "capsules.hpp"

#include <cstdint>
#include <string>

namespace jitform::python {

struct resident {
  table columns;
  std::vector<transform_output_spec> fields;
};

/// Python gives a stream as its handle's value.
inline device_stream to_stream(std::uintptr_t handle) noexcept {
  return reinterpret_cast<device_stream>(handle);  // NOLINT(performance-no-int-to-ptr)
}

void bind_devices(nb::module_& module);

}  // namespace jitform::python
