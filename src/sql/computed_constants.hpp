// Some arguments must be constants, like a format or a field's name. As in DuckDB, an expression
// of constants will do, such as `'%Y' || '-%m'`.
#pragma once

#include <jitform/expr.hpp>

#include <string_view>

namespace jitform::parser {

/// As `call`. If that refuses the arguments, it tries again with the values of those that depend on
/// constants alone.
expr call_with_constants(std::string_view name, list_view<expr> arguments);

}  // namespace jitform::parser
