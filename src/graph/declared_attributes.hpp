// A node holds only the attributes that its row declares. Later stages look some up by name on any
// node, and a saved program must mean the same to every release that accepts it.
#pragma once

#include <jitform/error.hpp>

#include "graph/operation.hpp"

namespace jitform {

/// As a row spells it: flag, integer, text, type, scalar, integers, scalars, types or udf.
std::string_view kind_name(attribute const& value) noexcept;

/// Fails with `code` for an attribute that `row` does not declare, or declares as another kind.
void check_attributes(operation const& row, attribute_map const& attributes, error_code code);

}  // namespace jitform
