// Makes the compiler refuse a UDF whose parameter would change the value that it is passed.
#pragma once

#include <jitform/udf.hpp>

#include "emit/udf_types.hpp"

#include <span>
#include <string>
#include <string_view>

namespace jitform {

/// `chosen_types`, and assertions about a call of `function`, for a namespace of their own in
/// `jitform::rt`.
std::string parameter_checks(udf const& code, std::string_view function,
                             std::span<udf_argument const> arguments);

}  // namespace jitform
