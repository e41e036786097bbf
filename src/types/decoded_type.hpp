// Kernels read a few layouts. Arrow has more for the same values, and a run decodes such a column
// into one of the few.
#pragma once

#include <jitform/data_type.hpp>

#include "types/type_traits.hpp"

#include <optional>

namespace jitform {

/// What a column of this type is decoded to, also within structs and lists; or else the type
/// itself. Runs become a dictionary, so that they too are computed once each.
data_type decoded_type(data_type const& type);

/// A decimal as Arrow describes it, which may have 256 bits or any scale.
struct arrow_decimal {
  int precision = 0;
  int scale = 0;
  int bits = 128;
};
/// Of a decimal that has no `type_id` of its own.
std::optional<arrow_decimal> as_arrow_decimal(data_type const& type);

inline bool is_tensor_element(data_type const& type) noexcept {
  return is_boolean(type) || is_number(type) || is_temporal(type) || is_narrow_float(type);
}

}  // namespace jitform
