// Function calls, and the four that standard SQL writes with keywords between their arguments.
#include "sql/expression_parser.hpp"
#include "types/names.hpp"

#include <optional>

namespace jitform::parser {

expr expression_parser::read_call(token const& name, std::vector<expr> arguments) {
  tokens_.expect("(");
  if (tokens_.at({"*"})) {
    tokens_.fail(tokens_.peek(), error_code::unsupported,
                 "`*` as an argument, as in aggregates and COLUMNS, is not supported");
  }
  if (!tokens_.accept(")")) {
    arguments.push_back(read_nested());
    read_further_arguments(arguments);
  }
  // Before the call is bound, or `sum(a) OVER ()` would be only an unknown function.
  if (tokens_.at({"over"}) || tokens_.at({"filter", "("}) || tokens_.at({"within", "group"})) {
    tokens_.unexpected("an operator");
  }
  return apply_function(name, arguments);
}

void expression_parser::read_further_arguments(std::vector<expr>& arguments) {
  while (tokens_.accept(",") && !tokens_.at({")"})) arguments.push_back(read_nested());
  if (!tokens_.accept(")")) tokens_.unexpected("`,` or `)`");
}

// EXTRACT(part FROM value)
expr expression_parser::read_extract(token const& name) {
  tokens_.expect("(");
  token const& part = tokens_.peek();
  if (part.is("from")) {
    tokens_.fail(part, error_code::syntax, "expected a part such as YEAR, found {}",
                 shown(part.text));
  }
  if (!part.is_name() && part.kind != token_kind::string) tokens_.unexpected("a part such as YEAR");
  tokens_.take();
  expr const part_name =
      tokens_.located(part, [&] { return expr{std::string_view{folded(unquoted(part))}}; });
  tokens_.expect("from");
  expr const value = read_nested();
  tokens_.expect(")");
  return apply(name, "date_part", {part_name, value});
}

// POSITION(part IN text)
expr expression_parser::read_position(token const& name) {
  tokens_.expect("(");
  expr const part = read_nested(precedence::other);
  tokens_.expect("in");
  expr const text = read_nested();
  tokens_.expect(")");
  return apply(name, "strpos", {text, part});
}

// SUBSTRING(text [FROM start] [FOR length]), with the two in either order.
expr expression_parser::read_substring(token const& name) {
  tokens_.expect("(");
  std::vector<expr> arguments{read_nested()};
  std::optional<expr> start;
  std::optional<expr> length;
  if (tokens_.accept("from")) start = read_nested();
  if (tokens_.accept("for")) length = read_nested();
  if (!start && tokens_.accept("from")) start = read_nested();
  if (!start && !length) {
    read_further_arguments(arguments);
    return apply_function(name, arguments);
  }
  tokens_.expect(")");
  arguments.push_back(start ? *start : tokens_.located(name, [] { return expr{1}; }));
  if (length) arguments.push_back(*length);
  return apply(name, "substring", arguments);
}

// TRIM([BOTH | LEADING | TRAILING] [[characters] FROM] text)
expr expression_parser::read_trim(token const& name) {
  tokens_.expect("(");
  std::string_view function;  // Stays empty for a plain call.
  if (tokens_.accept("leading")) {
    function = "ltrim";
  } else if (tokens_.accept("trailing")) {
    function = "rtrim";
  } else if (tokens_.accept("both") || tokens_.at({"from"})) {
    function = "trim";
  }
  bool const only_text = tokens_.accept("from");
  std::vector<expr> arguments{read_nested()};
  if (!only_text && tokens_.accept("from")) {
    arguments.insert(arguments.begin(), read_nested());
    tokens_.expect(")");
    return apply(name, function.empty() ? "trim" : function, arguments);
  }
  read_further_arguments(arguments);
  return function.empty() ? apply_function(name, arguments) : apply(name, function, arguments);
}

expr expression_parser::apply_function(token const& name,
                                       std::vector<expr> const& arguments) const {
  return tokens_.located(name, [&] {
    std::string const written = unquoted(name);
    named_udf const* const function = names_.function(written);
    return function != nullptr ? call(*function, arguments) : call(folded(written), arguments);
  });
}

expr expression_parser::apply(token const& place, std::string_view name,
                              list_view<expr> arguments) const {
  return tokens_.located(place, [&] { return call(name, arguments); });
}

}  // namespace jitform::parser
