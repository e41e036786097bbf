// Lambdas in both of DuckDB's spellings, comprehensions, and comparisons with ANY and ALL. A body
// is read while its lambda is being bound, when its parameters have types.
#include <jitform/lists.hpp>

#include "graph/nested.hpp"
#include "graph/ops/list_rules.hpp"
#include "sql/expression_parser.hpp"
#include "types/names.hpp"

#include <exception>
#include <utility>

namespace jitform::parser {
namespace {

// An error in a body has its place already, and must pass the `located` around its lambda.
struct placed_error : std::exception {
  explicit placed_error(error found) : cause{std::move(found)} {}
  error cause;
};

template <class Bind>
expr bind_lambda(token_stream const& tokens, token const& place, Bind const& bind) try {
  return tokens.located(place, bind);
} catch (placed_error const& inside) {
  throw inside.cause;
}

}  // namespace

std::vector<std::string> expression_parser::read_parameter_names() {
  std::vector<std::string> names;
  do {
    names.push_back(unquoted(tokens_.expect_name("a parameter's name")));
  } while (tokens_.accept(","));
  return names;
}

// `lambda a, b:`, `a ->` or `(a, b) ->`
std::vector<std::string> expression_parser::read_lambda_head(std::size_t fewest, std::size_t most) {
  token const& first = tokens_.peek();
  bool const has_keyword = tokens_.accept("lambda");
  if (!has_keyword && !tokens_.peek(first.group).is("->"))
    tokens_.unexpected("a lambda, like `lambda x: x + 1`");
  bool const has_parentheses = tokens_.accept("(");
  std::vector<std::string> names = read_parameter_names();
  if (has_parentheses) tokens_.expect(")");
  tokens_.expect(has_keyword ? ":" : "->");
  if (names.size() < fewest || names.size() > most)
    tokens_.fail(first, error_code::type, "this lambda takes {}, got {}",
                 most == 1 ? "1 parameter" : fmt::format("{} or {} parameters", fewest, most),
                 names.size());
  return names;
}

expr expression_parser::read_body(std::size_t position, std::span<std::string const> names,
                                  list_view<expr> values) try {
  std::size_t const outer = names_.parameters.size();
  for (std::size_t i = 0; i < names.size(); ++i) names_.parameters.push_back({names[i], values[i]});
  tokens_.move_to(position);
  expr body = read_nested();
  while (names_.parameters.size() > outer) names_.parameters.pop_back();
  return body;
} catch (error const& cause) {
  throw placed_error{cause};
}

std::optional<expr> expression_parser::read_lambda_call(token const& name,
                                                        std::vector<expr> const& receiver) {
  auto const rows = operations_spelled(folded(unquoted(name)));
  if (rows.empty() || rows.front()->signature.text.find(": lambda") == std::string_view::npos)
    return std::nullopt;
  std::string_view const function = rows.front()->name;
  expr const list = receiver.empty() ? read_nested() : receiver.front();
  if (receiver.empty()) tokens_.expect(",");
  bool const reduces = function == "list_reduce";
  std::vector const names = read_lambda_head(reduces ? 2 : 1, reduces ? 3 : 2);
  std::size_t const body = tokens_.position();

  std::optional<expr> initial;
  std::optional<std::size_t> const comma = reduces ? tokens_.find_in_item(",") : std::nullopt;
  if (comma) {
    tokens_.move_to(*comma + 1);
    initial = read_nested();
  }
  std::size_t const end = tokens_.position();
  expr result = bind_lambda(tokens_, name, [&] {
    auto const of_item = [&](expr const& item, expr const& i) {
      return read_body(body, names, {item, i});
    };
    auto const of_both = [&](expr const& so_far, expr const& item, expr const& i) {
      return read_body(body, names, {so_far, item, i});
    };
    if (reduces) return list_reduce(list, of_both, initial);
    return function == "list_filter" ? list_filter(list, of_item) : list_transform(list, of_item);
  });
  if (comma) {
    tokens_.expect(",");
    tokens_.move_to(end);
  }
  tokens_.expect(")");
  return result;
}

// `[value FOR item[, index] IN list [IF condition]]`
expr expression_parser::read_comprehension(token const& open, std::size_t for_position) {
  std::size_t const body = tokens_.position();
  tokens_.move_to(for_position + 1);
  std::vector const names = read_parameter_names();
  if (names.size() > 2)
    tokens_.fail(open, error_code::type, "a comprehension has 1 or 2 variables, got {}",
                 names.size());
  tokens_.expect("in");
  expr const given = read_nested();
  bool const has_condition = tokens_.accept("if");
  std::size_t end = tokens_.position();
  expr result = bind_lambda(tokens_, open, [&] {
    auto const value = [&](expr const& item, expr const& i) {
      return read_body(body, names, {item, i});
    };
    if (!has_condition) return list_transform(given, value);
    auto const condition = [&](expr const& item, expr const& i) {
      expr holds = read_body(end, names, {item, i});
      end = tokens_.position();
      return holds;
    };
    if (names.size() == 1) return list_transform(list_filter(given, condition), value);
    // The index is the item's place before the filter.
    expr const list = as_list(given);
    expr const places = list_filter(ops::places_in(list), [&](expr const&, expr const& i) {
      return condition(item_at(list, i), i);
    });
    return mapped(places, [&](expr const& i) { return value(item_at(list, i), i); });
  });
  tokens_.expect("for");
  tokens_.move_to(end);
  tokens_.expect("]");
  return result;
}

// As a chain of ORs or of ANDs over the items. A null list counts as empty.
expr expression_parser::read_quantified(token const& place, std::string_view comparison,
                                        expr const& left) {
  bool const is_all = tokens_.take().is("all");
  tokens_.expect("(");
  expr const list = read_nested();
  tokens_.expect(")");
  return tokens_.located(place, [&] {
    expr const tests =
        mapped(as_list(list), [&](expr const& item) { return call(comparison, {left, item}); });
    expr const is_decided = !is_absent(primitive("list_find", {tests, !is_all}));
    return call("case", {is_decided, !is_all, ops::valid_count(tests) < size_of_list(tests),
                         std::nullopt, is_all});
  });
}

}  // namespace jitform::parser
