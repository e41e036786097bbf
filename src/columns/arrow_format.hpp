// The format strings by which Arrow's C interface names types, read and written.
// Whatever is malformed is a `spec` error.
#pragma once

#include <jitform/data_type.hpp>

#include "columns/layout.hpp"

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace jitform {

inline constexpr std::string_view extension_name_key = "ARROW:extension:name";
inline constexpr std::string_view extension_metadata_key = "ARROW:extension:metadata";

/// The flat type that `format` names, if it names one.
std::optional<data_type> flat_type_of_format(std::string_view format);

/// The narrow floats that Arrow lacks are extension types, like "jitform.bfloat16". Their storage
/// is fixed-size binary, which a library that does not know them cannot mistake for numbers.
/// UUIDs and JSON have Arrow's own names. The name is empty for any other type.
std::string flat_extension_name(data_type const& type);
std::optional<data_type> flat_type_of_extension(std::string_view name, data_type const& storage);
/// The layout of a type that has no `type_id` of its own, or of a struct.
layout layout_of_format(std::string_view format);
/// The code that stands for each child of a union.
std::vector<int> union_codes(std::string_view format);

/// For a dictionary, that of its indices. Not for extension types.
std::string format_of(data_type const& type);

}  // namespace jitform
