// A graph as text for people: one value as SQL for messages, and the whole for `explain`.
#pragma once

#include "graph/graph.hpp"

#include <string>
#include <string_view>

namespace jitform {

/// The expression that gives `value`. Parts that are deep or far along are shown as `...`.
std::string as_sql(graph const& source, value_id value);

/// With control characters written as `\x0A`.
std::string printable(std::string_view given);

/// One line for each node that an output or the filter depends on, then those.
std::string listing(graph const& source);

}  // namespace jitform
