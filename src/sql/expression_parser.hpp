// A Pratt parser that binds as it reads, so there is no syntax tree: where a lambda's body comes
// before its list, it reads ahead and comes back. It knows no types and no
// functions: each form becomes a `call` by name, and the graph decides what that means.
#pragma once

#include <jitform/expr.hpp>

#include "sql/literals.hpp"
#include "sql/named_arguments.hpp"
#include "sql/scope.hpp"
#include "sql/token_stream.hpp"

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace jitform::parser {

/// How tightly an operator binds, loosest first, as in DuckDB's grammar.
enum class precedence : std::uint8_t {
  disjunction,
  conjunction,
  negation,    ///< NOT, and NOT NULL after an operand.
  test,        ///< IS, ISNULL, NOTNULL. This and the next two do not associate.
  comparison,  ///< = <> < <= > >=
  membership,  ///< BETWEEN, IN, LIKE, ILIKE, GLOB, SIMILAR TO
  other,       ///< & | << >> || == ~ ! and the prefixes ~ and @
  sum,
  product,
  power,
  time_zone,
  sign,
  postfix,  ///< ::, . and []
};

struct infix_operator;

struct item : named_value {
  /// If it comes from COLUMNS: the column's name, and then the groups of the pattern.
  std::vector<std::string> groups;
};

/// The COLUMNS of the expression that is being read.
struct column_expansion {
  std::vector<item> columns;
  std::size_t current = 0;
  std::map<std::size_t, std::size_t> ends;  ///< The position after each, by that of its start.
};

class expression_parser {
 public:
  expression_parser(token_stream& tokens, scope& names, std::int64_t most_nesting) noexcept
      : tokens_{tokens}, names_{names}, most_nesting_{most_nesting} {}

  /// Reads one expression, which with COLUMNS in it is one for each column. Its name is that of its
  /// column or field, or else its text.
  std::vector<item> read();

  bool at_star() const;
  /// `*` or `name.*`, and what it excludes, replaces and renames.
  std::vector<named_value> read_star();

 private:
  // A number stays out of the graph until it is used, so that `-(128)` can become one literal.
  using term = std::variant<expr, number_literal>;

  // operators.cpp
  term read_term(precedence loosest);
  /// The same, one level deeper. Every cycle in the grammar passes through here.
  term read_nested_term(precedence loosest);
  expr read_nested(precedence loosest = precedence::disjunction);
  term read_prefixed();
  infix_operator const* peek_infix();
  expr read_infix(infix_operator const& op, expr const& left);
  expr read_right_side(precedence level);
  expr read_test(token const& place, expr const& left);
  expr read_between(token const& place, expr const& left);
  expr read_in(token const& place, expr const& left);
  expr read_like(token const& place, std::string_view name, expr const& left);
  expr read_member(expr const& left);
  void refuse_chain(precedence level);

  // operands.cpp
  term read_operand();
  term read_parenthesized();
  /// Passes over `table.` before a column or `*`, and over `schema.` and `catalog.` before that.
  void skip_qualifiers();
  expr read_token_value();
  expr read_keyword_form();
  bool at_named_form() const;
  expr read_named_form();
  expr read_case();
  expr read_cast();
  expr read_typed_literal();
  expr value_of(term const& operand) const;
  expr text_of(token const& written) const;

  // calls.cpp
  /// Reads from `(` on. `receiver` has the `a` of a call like `a.upper()`.
  expr read_call(token const& name, std::vector<expr> receiver);
  expr read_extract(token const& name);
  expr read_position(token const& name);
  expr read_substring(token const& name);
  expr read_trim(token const& name);
  /// Reads the arguments after the last of `arguments`, and the closing parenthesis.
  void read_further_arguments(argument_list& arguments);
  void read_argument(argument_list& arguments);
  expr apply_function(token const& name, argument_list const& arguments) const;
  expr apply(token const& place, std::string_view name, list_view<expr> arguments) const;

  // nested_forms.cpp
  expr read_list();
  expr read_braces(bool is_map);
  /// Reads on after the first field.
  expr read_row(token const& open, expr const& first);
  expr read_subscript(token const& open, expr const& left);
  /// The rest of a call whose arguments name a struct's fields.
  expr read_field_arguments(token const& name, std::vector<expr> values);
  /// Some expressions with commas between, and the closing mark.
  void read_until(std::string_view close, std::vector<expr>& values);

  // lambdas.cpp
  /// Nothing, with no token taken, for a function that takes no lambda.
  std::optional<expr> read_lambda_call(token const& name, std::vector<expr> const& receiver);
  std::vector<std::string> read_lambda_head(std::size_t fewest, std::size_t most);
  std::vector<std::string> read_parameter_names();
  /// Reads the expression at `position`, in which the names have those values.
  expr read_body(std::size_t position, std::span<std::string const> names, list_view<expr> values);
  expr read_comprehension(token const& open, std::size_t for_position);
  expr read_quantified(token const& place, std::string_view comparison, expr const& left);

  // stars.cpp
  std::vector<named_value> read_bare_star();
  void change_columns(std::vector<named_value>& all);
  bool at_columns() const;
  std::vector<item> read_column_set();
  /// `*COLUMNS(...)` or `UNPACK(COLUMNS(...))`. Nothing, with no token taken, for anything else.
  std::optional<std::vector<item>> read_unpacked();
  std::vector<item> columns_matching(std::string const& pattern) const;
  /// Those of whose names the condition is true.
  std::vector<named_value> columns_where(
      token const& place, std::vector<named_value> all,
      std::function<expr(expr const& name)> const& read_condition);
  /// The column that COLUMNS stands for in this reading of the expression.
  expr read_columns();

  token_stream& tokens_;
  scope& names_;
  std::int64_t most_nesting_;
  std::int64_t nesting_ = 0;
  std::optional<column_expansion> expansion_;  // None where COLUMNS cannot stand.
  // The name of the term last read, if it is a column or a field; else empty.
  std::string last_name_;
};

}  // namespace jitform::parser
