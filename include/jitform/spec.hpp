// What a program takes and what it gives. It is compiled for these, and checks each run by them.
#pragma once

#include <jitform/data_type.hpp>

#include <cstdint>
#include <string>

namespace jitform {

/// One argument of every run.
struct transform_input_spec {
  std::string name;
  data_type type;
  bool is_scalar = false;  ///< One value for the whole batch: `$name` in SQL.
  bool nullable = true;    ///< If false, an argument that holds a null is refused.
  friend bool operator==(transform_input_spec const&, transform_input_spec const&) = default;
};

enum class nullability : std::uint8_t {
  preserve,   ///< A null result is stored as a null.
  all_valid,  ///< There is no validity bitmap, and a null result is an `invalid_value` error.
};

/// One column of every result.
struct transform_output_spec {
  std::string name;
  data_type type;
  jitform::nullability nullability = nullability::preserve;
  /// For text that a UDF writes in place: each run brings `run_options::string_offsets`.
  bool supplied_offsets = false;
  friend bool operator==(transform_output_spec const&, transform_output_spec const&) = default;
};

}  // namespace jitform
