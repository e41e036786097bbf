// The values of tokens: names and strings without their quotes, and numbers with the types that
// DuckDB gives them. The lexer has checked their form, so nothing here reads bad text.
#pragma once

#include <jitform/expr.hpp>

#include "sql/lexer.hpp"

#include <string>

namespace jitform::parser {

/// What a word, a quoted name, a scalar's name or a string stands for.
std::string unquoted(token const& written);

/// A number token, with the minus signs before it folded in.
struct number_literal {
  token const* digits;
  bool negative = false;
};

/// An integer literal, a decimal if it has a point, or a double if it has an exponent or more
/// than 38 digits.
expr number_value(number_literal number);

}  // namespace jitform::parser
