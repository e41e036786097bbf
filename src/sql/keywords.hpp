// The words that cannot be bare names, and the tokens that start SQL which jitform does not do.
// With the second list, valid SQL is refused by the feature's name and not as a syntax error.
#pragma once

#include "sql/lexer.hpp"

#include <string_view>

namespace jitform::parser {

/// Whether it is a word that is a name only in quotes, after AS or after a dot.
bool is_reserved(token const& candidate);
/// A function that is called without parentheses, unless a column has its name.
bool is_clock_word(token const& candidate);

/// The feature that an unexpected token belongs to, in the plural; empty if there is none.
std::string_view unsupported_feature(token const& found);

}  // namespace jitform::parser
