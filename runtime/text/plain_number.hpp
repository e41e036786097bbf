// What plain_numbers.hpp reads, on any target.
#pragma once

#include "core.hpp"

namespace jitform::rt {

/// `digits` over ten to the power of `places`.
struct plain_number {
  u64 digits = 0;  ///< Below 10^19.
  i64 places = 0;  ///< Below 32.
  bool is_negative = false;
  bool is_plain = false;  ///< If not, the text may still be a number, for a slower reader.
};

}  // namespace jitform::rt
