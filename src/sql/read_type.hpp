// Type names, in casts and in declarations: DuckDB's, and those that `to_string(data_type)` prints,
// so that every layout has a spelling. Only `int8` is in both: it is BIGINT, but not inside `<>`.
#pragma once

#include <jitform/data_type.hpp>

#include "sql/token_stream.hpp"

namespace jitform::parser {

data_type read_type(token_stream& tokens);

/// Whether the next tokens have the shape of a type and then a string, like `DATE '2024-02-03'`.
bool at_typed_literal(token_stream const& tokens);

}  // namespace jitform::parser
