// The C++ types of a UDF's arguments. A decimal or a time is libcudf's type for a function that can
// take that, and otherwise the integer that its column stores.
#pragma once

#include <jitform/data_type.hpp>
#include <jitform/udf.hpp>

#include <cstdint>
#include <optional>
#include <span>
#include <string>

namespace jitform {

struct udf_argument {
  enum class role : std::uint8_t { leading, output, input };

  role is = role::input;
  std::string type;               ///< In C++, without its `optional` and an output's `*`.
  std::string typed;              ///< The same with its unit, or empty if it is never passed so.
  std::optional<data_type> data;  ///< Absent for user data.
  bool is_optional = false;

  /// The argument's own type, if its value has that one.
  std::string passed_as(std::string const& value_type) const;
};

udf_argument udf_argument_for(udf_argument::role is, data_type const& declared, udf const& code,
                              bool takes_counts);

/// C++ that defines `type_0`, `type_1` and so on: the type of each argument's value. It follows
/// `JITFORM_UDF_CALLS(calls, ...)`.
std::string chosen_types(udf const& code, std::span<udf_argument const> arguments);

}  // namespace jitform
