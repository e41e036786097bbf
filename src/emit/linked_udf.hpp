// Declares a UDF that is PTX or LTO-IR. The back end finds its code among the unit's headers, links
// it, and supplies the header that tells its signature (backend/cuda/linked_udfs.hpp).
#pragma once

#include <jitform/udf.hpp>

#include "emit/udf_types.hpp"

#include <cstddef>
#include <span>
#include <string>

namespace jitform {

/// The name among the headers for the code of the unit's UDF with that number.
std::string linked_file(udf const& code, std::size_t number);

/// C++ that defines `type_0`, `type_1` and so on, and `call`, which takes the arguments as a C++
/// UDF would. It is for a namespace of its own in `jitform::rt`.
std::string linked_call(std::size_t number, std::span<udf_argument const> arguments);

}  // namespace jitform
