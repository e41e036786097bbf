// The types that kernels compute with. Many types of the graph share one: a decimal is its unscaled
// integer, a time its count, and a tensor one element.
#pragma once

#include <jitform/data_type.hpp>

#include <cstdint>
#include <string_view>

namespace jitform {

enum class machine_type : std::uint8_t {
  i1,  ///< A `bool`.
  i8,
  i16,
  i32,
  i64,
  i128,
  u8,
  u16,
  u32,
  u64,
  f32,
  f64,
  f16,
  bf16,
  e4m3,
  e5m2,
  e8m0,
  interval,
  id128,  ///< A UUID.
  text,
  list,
  failure,  ///< An `rt::fault::code`, which is 0 where nothing has failed.
};

/// In which a kernel holds a value, whatever its layout. A type that is only ever tested for null
/// is a boolean that nothing reads.
machine_type held_type(data_type const& type);
/// In which a column stores its values; for text, its offsets.
machine_type stored_type(data_type const& type);

/// As runtime/ spells it.
std::string_view name_of(machine_type type) noexcept;
int bytes_of(machine_type type) noexcept;

inline bool is_narrow(machine_type type) noexcept {
  return type >= machine_type::f16 && type <= machine_type::e8m0;
}

/// One of the structs of runtime/wide_values.hpp.
inline bool is_wide_value(machine_type type) noexcept {
  return type == machine_type::interval || type == machine_type::id128;
}

}  // namespace jitform
