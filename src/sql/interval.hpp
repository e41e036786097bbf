// Interval literals. SQL has several ways to write one, and the graph takes a single text such as
// '3 month', so that only one place has to know what units mean.
#pragma once

#include "sql/token_stream.hpp"

#include <string>

namespace jitform::parser {

/// Whether an interval literal is next. INTERVAL is not reserved, so it may also be a column.
bool at_interval(token_stream const& tokens);
/// Whether it is one like `INTERVAL (a + 1) DAY`, whose count the caller reads.
bool at_computed_interval(token_stream const& tokens);
/// Reads the unit after such a count.
std::string_view read_interval_unit(token_stream& tokens);

/// Reads `INTERVAL 3 MONTH`, `INTERVAL '3' MONTH`, `INTERVAL (-3) MONTHS` or `INTERVAL '3 months'`.
std::string read_interval(token_stream& tokens);

}  // namespace jitform::parser
