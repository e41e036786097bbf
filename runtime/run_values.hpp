// What a run fixes for all of its rows, beside its arguments.
#pragma once

#include "abi.hpp"

namespace jitform::rt {

struct run_values {
  i64 now;  ///< In microseconds since 1970.
  u64 first_row;
  u64 key[2];  ///< Of the random values: the seed and 0, or two words from the system.
};

}  // namespace jitform::rt
