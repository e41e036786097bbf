// Casts to and from lists, structs and maps. Each is made of casts of their parts.
#pragma once

#include <jitform/expr.hpp>

#include <optional>

namespace jitform::ops {

/// Nothing if neither type is nested, or if there is no such cast. `attributes` are a cast's.
std::optional<expr> nested_cast(expr const& value, data_type const& type,
                                attribute_map const& attributes);

}  // namespace jitform::ops
