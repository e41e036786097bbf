// The conversions that `bind()` adds between a value and the type that an operation wants.
#pragma once

#include <jitform/expr.hpp>

namespace jitform {

/// `value` as `type`, by a cast that messages do not show. Layouts need no conversion.
expr convert(expr const& value, data_type const& type);

}  // namespace jitform
