// Reads the JSON that describes one of Arrow's fixed-shape tensors.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace jitform {

/// Empty unless the metadata is well formed, and leaves the axes in the order in which they lie.
std::vector<std::int64_t> declared_shape(std::string const& metadata);

}  // namespace jitform
