// How types, scalars and attributes are stored. Each says what it is, so that it can be read
// without the operation table. docs/saved-programs.md lists the forms.
#pragma once

#include <jitform/expr.hpp>

#include "serde/json.hpp"

namespace jitform::serde {

json write_type(data_type const& type);
data_type read_type(json const& stored);

/// A scalar's value alone, without its type.
json write_value(scalar const& value);
scalar read_value(json const& stored, data_type const& type);

json write_attribute(attribute const& value);
attribute read_attribute(json const& stored);

}  // namespace jitform::serde
