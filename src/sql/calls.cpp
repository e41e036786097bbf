// Function calls, and the four that standard SQL writes with keywords between their arguments.
#include "graph/unknown_function.hpp"
#include "sql/computed_constants.hpp"
#include "sql/expression_parser.hpp"
#include "types/fail.hpp"
#include "types/names.hpp"

#include <optional>
#include <utility>

namespace jitform::parser {

expr expression_parser::read_call(token const& name, std::vector<expr> receiver) {
  // Before its arguments are read, which may be `*` or DISTINCT.
  if (std::string const written = unquoted(name);
      is_aggregate(written) && names_.function(written) == nullptr)
    tokens_.located(name, [&] { fail_unknown_function(written); });
  tokens_.expect("(");
  if (std::string const written = folded(unquoted(name)); names_.function(written) == nullptr) {
    if (auto result = read_lambda_call(name, receiver)) return *std::move(result);
    if (written == "struct_pack" || written == "struct_insert" || written == "struct_update")
      return read_field_arguments(name, std::move(receiver));
  }
  argument_list arguments{.values = std::move(receiver)};
  if (!tokens_.accept(")")) {
    read_argument(arguments);
    read_further_arguments(arguments);
  }
  // Before the call is bound, or `f(a) OVER ()` would be only an unknown function.
  if (tokens_.at({"over"}) || tokens_.at({"filter", "("}) || tokens_.at({"within", "group"})) {
    tokens_.unexpected("an operator");
  }
  return apply_function(name, arguments);
}

void expression_parser::read_further_arguments(argument_list& arguments) {
  while (tokens_.accept(",") && !tokens_.at({")"})) read_argument(arguments);
  if (!tokens_.accept(")")) tokens_.unexpected("`,` or `)`");
}

// `value`, `name := value`, `name => value` or `*COLUMNS(...)`
void expression_parser::read_argument(argument_list& arguments) {
  token const& first = tokens_.peek();
  if (first.is_name() && (tokens_.peek(1).is(":=") || tokens_.peek(1).is("=>"))) {
    arguments.names.push_back(folded(unquoted(tokens_.take())));
    tokens_.take();
  } else if (!arguments.names.empty()) {
    tokens_.fail(first, error_code::syntax, "an argument after a named one needs a name too");
  } else if (auto const columns = read_unpacked()) {
    for (item const& column : *columns) arguments.values.push_back(column.value);
    return;
  }
  arguments.values.push_back(read_nested());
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
  argument_list arguments;
  read_argument(arguments);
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
  arguments.values.push_back(start ? *start : tokens_.located(name, [] { return expr{1}; }));
  if (length) arguments.values.push_back(*length);
  return apply(name, "substring", arguments.values);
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
  argument_list arguments;
  read_argument(arguments);
  if (!only_text && tokens_.accept("from")) {
    arguments.values.insert(arguments.values.begin(), read_nested());
    tokens_.expect(")");
    return apply(name, function.empty() ? "trim" : function, arguments.values);
  }
  read_further_arguments(arguments);
  if (function.empty()) return apply_function(name, arguments);
  return tokens_.located(name, [&] { return call(function, by_position(function, arguments)); });
}

expr expression_parser::apply_function(token const& name, argument_list const& arguments) const {
  return tokens_.located(name, [&] {
    std::string const written = unquoted(name);
    named_udf const* const function = names_.function(written);
    if (function == nullptr && folded(written) == "date" && arguments.values.size() == 1)
      return cast(arguments.values.front(), date32);
    if (function == nullptr)
      return call_with_constants(folded(written), by_position(folded(written), arguments));
    if (!arguments.names.empty())
      fail(error_code::type, "{} is a UDF, whose parameters have no names", shown(written));
    return call(*function, arguments.values);
  });
}

expr expression_parser::apply(token const& place, std::string_view name,
                              list_view<expr> arguments) const {
  return tokens_.located(place, [&] { return call_with_constants(name, arguments); });
}

}  // namespace jitform::parser
