// How a UDF says that a row has no result.
#pragma once

#include "abi.hpp"

namespace jitform::udf_library {

/// Ours are `overflow` and `invalid_value`.
enum class errc : rt::i8 { SUCCESS, ARITHMETIC_OVERFLOW, DIVISION_BY_ZERO };

}  // namespace jitform::udf_library
