// What stands between operators: literals, names, parentheses, CASE and casts.
#include "sql/expression_parser.hpp"
#include "sql/interval.hpp"
#include "sql/keywords.hpp"
#include "sql/read_type.hpp"

#include <optional>
#include <utility>

namespace jitform::parser {

expression_parser::term expression_parser::read_operand() {
  token const& first = tokens_.peek();
  if (first.is("(")) return read_parenthesized();
  if (first.is("[") || first.is("{") || tokens_.at({"array", "["}) || tokens_.at({"map", "{"})) {
    bool const is_map = tokens_.accept("map");
    tokens_.accept("array");
    expr value = tokens_.at({"["}) ? read_list() : read_braces(is_map);
    last_name_.clear();
    return value;
  }
  last_name_.clear();
  if (first.kind == token_kind::number) return number_literal{&tokens_.take()};
  // DuckDB writes its schema before a function when it prints a view.
  if (tokens_.at({"main", "."}) && tokens_.peek(2).is_name() && tokens_.peek(3).is("(") &&
      !names_.has_value("main")) {
    tokens_.accept({"main", "."});
    expr value = read_call(tokens_.take(), {});
    last_name_.clear();
    return value;
  }
  bool const is_keyword = is_reserved(first);
  if (!is_keyword && !(first.is_name() && at_named_form())) {
    skip_qualifiers();
    return read_token_value();
  }
  expr value = is_keyword ? read_keyword_form() : read_named_form();
  last_name_.clear();
  return value;
}

expression_parser::term expression_parser::read_parenthesized() {
  token const& open = tokens_.take();
  term inner = read_nested_term(precedence::disjunction);
  if (tokens_.at({","})) return read_row(open, value_of(inner));
  tokens_.expect(")");
  return inner;
}

void expression_parser::skip_qualifiers() {
  constexpr std::size_t most_qualifiers = 3;
  for (std::size_t ahead = 0; ahead < 2 * most_qualifiers; ahead += 2) {
    token const& name = tokens_.peek(ahead);
    if (!name.is_name() || !tokens_.peek(ahead + 1).is(".") || names_.has_value(unquoted(name)))
      return;
    token const& next = tokens_.peek(ahead + 2);
    bool const is_column = next.is_name() && names_.has_column(unquoted(next));
    if (!next.is("*") && (!is_column || tokens_.peek(ahead + 3).is("("))) continue;
    tokens_.located(name, [&] { names_.name_table(unquoted(name)); });
    tokens_.move_to(tokens_.position() + ahead + 2);
    return;
  }
}

expr expression_parser::read_token_value() {
  token const& written = tokens_.peek();
  if (written.kind == token_kind::symbol || tokens_.at_end()) tokens_.unexpected("an expression");
  tokens_.take();
  if (written.kind == token_kind::string) return text_of(written);
  return tokens_.located(written, [&] {
    if (written.kind == token_kind::scalar_name) return names_.scalar_input(unquoted(written));
    if (written.kind == token_kind::placeholder) return names_.scalar_input(written.ordinal);
    if (is_clock_word(written) && !names_.has_value(written.text)) return call(written.text);
    named_value found = names_.value(unquoted(written));
    last_name_ = std::move(found.name);
    return found.value;
  });
}

expr expression_parser::read_keyword_form() {
  token const& word = tokens_.peek();
  if (word.is("case")) return read_case();
  if (tokens_.at({"cast", "("})) return read_cast();
  if (tokens_.accept("null")) return tokens_.located(word, [] { return expr{std::nullopt}; });
  if (tokens_.accept("true") || tokens_.accept("false")) {
    return tokens_.located(word, [&] { return expr{word.is("true")}; });
  }
  if (!names_.has_column(word.text)) tokens_.unexpected("an expression");
  tokens_.fail(word, error_code::syntax,
               "expected an expression, found the keyword `{0}`. Write `\"{0}\"` for the column",
               word.text);
}

bool expression_parser::at_named_form() const {
  return tokens_.peek(1).is("(") || at_interval(tokens_) || at_typed_literal(tokens_);
}

expr expression_parser::read_named_form() {
  token const& first = tokens_.peek();
  if (at_computed_interval(tokens_)) {
    tokens_.take();
    expr const count = value_of(read_parenthesized());
    std::string_view const unit = read_interval_unit(tokens_);
    return tokens_.located(first, [&] { return call("interval", {count, unit}); });
  }
  if (at_interval(tokens_)) {
    std::string const text = read_interval(tokens_);
    return tokens_.located(first, [&] { return call("interval", {std::string_view{text}}); });
  }
  if (at_columns()) return read_columns();
  if (at_typed_literal(tokens_)) return read_typed_literal();
  if (first.is("try_cast") || first.is("saturating_cast")) return read_cast();
  tokens_.take();
  if (first.is("extract")) return read_extract(first);
  if (first.is("position")) return read_position(first);
  if (first.is("substring")) return read_substring(first);
  if (first.is("trim")) return read_trim(first);
  return read_call(first, {});
}

expr expression_parser::read_case() {
  token const& place = tokens_.take();
  std::optional<expr> subject;
  if (!tokens_.at({"when"})) subject = read_nested();
  std::vector<expr> arguments;
  do {
    token const& when = tokens_.peek();
    tokens_.expect("when");
    arguments.push_back(read_nested());
    if (subject) arguments.back() = apply(when, "=", {*subject, arguments.back()});
    tokens_.expect("then");
    arguments.push_back(read_nested());
  } while (tokens_.at({"when"}));
  bool const has_else = tokens_.accept("else");
  if (has_else) arguments.push_back(read_nested());
  if (!tokens_.accept("end")) tokens_.unexpected(has_else ? "END" : "WHEN, ELSE or END");
  return apply(place, "case", arguments);
}

expr expression_parser::read_cast() {
  token const& place = tokens_.take();
  tokens_.expect("(");
  expr const value = read_nested();
  tokens_.expect("as");
  data_type const type = read_type(tokens_);
  tokens_.expect(")");
  return tokens_.located(place, [&] {
    if (place.is("saturating_cast")) return call("saturating_cast", {value}, {{"to", type}});
    return place.is("cast") ? cast(value, type) : try_cast(value, type);
  });
}

expr expression_parser::read_typed_literal() {
  token const& place = tokens_.peek();
  data_type const type = read_type(tokens_);
  if (tokens_.peek().kind != token_kind::string) tokens_.unexpected("a string");
  expr const text = text_of(tokens_.take());
  return tokens_.located(place, [&] { return cast(text, type); });
}

expr expression_parser::value_of(term const& operand) const {
  auto const* const number = std::get_if<number_literal>(&operand);
  if (number == nullptr) return std::get<expr>(operand);
  return tokens_.located(*number->digits, [&] { return number_value(*number); });
}

expr expression_parser::text_of(token const& written) const {
  return tokens_.located(written, [&] { return expr{std::string_view{unquoted(written)}}; });
}

}  // namespace jitform::parser
