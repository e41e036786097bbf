// SQL text to a graph: a select list and a condition, in DuckDB's dialect. The text may come from
// anyone, so its size and depth are bounded and every error says where it is.
#pragma once

#include <jitform/program.hpp>

namespace jitform {

/// Adds the outputs of `text.select` to `target`, and then the filter of `text.where`. One of the
/// two may be empty. The stack that it needs grows with the nesting, which `bounds` limits.
void bind_sql(builder& target, sql const& text, limits const& bounds);

/// The type of that name, as a cast would write it.
data_type parse_type(std::string_view name);

}  // namespace jitform
