// What stands for several columns: `*`, `name.*`, UNNEST of a struct, and COLUMNS(...). An item
// with COLUMNS in it is read again for each of them.
#include "graph/graph.hpp"
#include "graph/unknown_function.hpp"
#include "host/regex.hpp"
#include "sql/expression_parser.hpp"
#include "types/fail.hpp"
#include "types/names.hpp"

#include <algorithm>
#include <optional>
#include <set>
#include <utility>

namespace jitform::parser {
namespace {

std::vector<named_value> fields_of(expr const& record) {
  if (record.type().id() != type_id::structure)
    fail(error_code::type, "`.*` takes a struct, got {}", to_string(record.type()));
  std::vector<named_value> fields;
  for (field const& part : record.type().fields())
    fields.push_back({part.name, call("struct_extract", {record, std::string_view{part.name}})});
  return fields;
}

template <class Read>
void read_one_or_list(token_stream& tokens, Read const& read_one) {
  bool const is_list = tokens.accept("(");
  read_one();
  if (!is_list) return;
  while (tokens.accept(",") && !tokens.at({")"})) read_one();
  if (!tokens.accept(")")) tokens.unexpected("`,` or `)`");
}

}  // namespace

bool expression_parser::at_star() const {
  if (tokens_.at({"unnest", "("})) return names_.function("unnest") == nullptr;
  std::size_t ahead = 0;
  while (tokens_.peek(ahead).is_name() && tokens_.peek(ahead + 1).is(".")) ahead += 2;
  return tokens_.peek(ahead).is("*");
}

std::vector<named_value> expression_parser::read_star() {
  std::vector<named_value> all = read_bare_star();
  change_columns(all);
  token const& place = tokens_.peek();
  token const& word = tokens_.peek(place.is("not") ? 1 : 0);
  if (!word.is("like") && !word.is("ilike") && !word.is("similar") && !word.is("glob")) return all;
  std::vector kept = columns_where(place, std::move(all), [&](expr const& name) {
    // As in DuckDB, this form alone searches the name.
    if (!tokens_.accept({"similar", "to"})) return read_infix(*peek_infix(), name);
    return apply(place, "regexp_matches", {name, read_right_side(precedence::membership)});
  });
  if (kept.empty()) tokens_.fail(place, error_code::type, "no column's name matches this pattern");
  return kept;
}

// The condition is a program of its own, which is run on the names.
std::vector<named_value> expression_parser::columns_where(
    token const& place, std::vector<named_value> all,
    std::function<expr(expr const& name)> const& read_condition) {
  graph const& outer = graph::current();
  auto const test = std::make_shared<graph>(
      std::vector<transform_input_spec>{{.name = "name", .type = large_string}}, outer.bounds());
  test->map_constants = outer.map_constants;
  test->read_type = outer.read_type;
  graph::scope const here{*test};
  try {
    expr const holds = read_condition(builder{*test}.input(0));
    test->outputs.push_back(
        {.value = tokens_.located(place, [&] { return test->id_of(call("is true", {holds})); })});
  } catch (error const& why) {
    if (why.code() != error_code::spec) throw;
    tokens_.fail(place, error_code::type,
                 "a condition on the names of columns cannot read an input");
  }
  if (outer.map_constants == nullptr)
    tokens_.fail(place, error_code::unsupported, "a condition on names cannot be run here");
  std::vector<scalar> names;
  for (named_value const& column : all) names.emplace_back(column.name);
  std::vector const flags =
      tokens_.located(place, [&] { return outer.map_constants(test, names); });
  std::vector<named_value> kept;
  for (std::size_t i = 0; i < all.size(); ++i) {
    if (flags[i].count() != 0) kept.push_back(std::move(all[i]));
  }
  return kept;
}

std::vector<named_value> expression_parser::read_bare_star() {
  if (token const& place = tokens_.peek(); tokens_.accept({"unnest", "("})) {
    expr const record = read_nested();
    tokens_.expect(")");
    return tokens_.located(place, [&] {
      if (record.type().id() != type_id::structure) fail_unknown_function("unnest");
      return fields_of(record);
    });
  }
  skip_qualifiers();
  if (tokens_.at({"*"})) return tokens_.located(tokens_.take(), [&] { return names_.columns(); });
  expr record = read_token_value();
  while (tokens_.accept(".") && !tokens_.at({"*"})) {
    token const& name = tokens_.take();
    record = apply(name, "struct_extract", {record, text_of(name)});
  }
  return tokens_.located(tokens_.take(), [&] { return fields_of(record); });
}

// [EXCLUDE (column, ...)] [REPLACE (value AS column, ...)] [RENAME (column AS name, ...)]
void expression_parser::change_columns(std::vector<named_value>& all) {
  if (!tokens_.at({"exclude"}) && !tokens_.at({"replace"}) && !tokens_.at({"rename"})) return;
  std::vector<named_value> const given = all;
  name_index index{"column"};
  for (std::size_t i = 0; i < given.size(); ++i) index.add(given[i].name, i);
  std::set<std::size_t> changed;
  auto const read_column = [&] {
    skip_qualifiers();
    token const& name = tokens_.expect_name("a column");
    std::size_t const place = tokens_.located(name, [&] {
      auto const found = index.find(unquoted(name));
      if (!found) names_.fail_unknown_column(unquoted(name), index.names());
      return *found;
    });
    if (!changed.insert(place).second) {
      tokens_.fail(name, error_code::syntax, "{} is excluded, replaced or renamed twice",
                   shown(name.text));
    }
    return place;
  };

  if (tokens_.accept("exclude")) read_one_or_list(tokens_, read_column);
  std::set<std::size_t> const excluded = changed;
  if (tokens_.accept("replace")) {
    read_one_or_list(tokens_, [&] {
      expr const value = read_nested();
      tokens_.expect("as");
      all[read_column()].value = value;
    });
  }
  if (tokens_.accept("rename")) {
    read_one_or_list(tokens_, [&] {
      std::size_t const place = read_column();
      tokens_.expect("as");
      all[place].name = unquoted(tokens_.expect_name("a name after AS"));
    });
  }
  std::vector<named_value> kept;
  for (std::size_t i = 0; i < all.size(); ++i) {
    if (!excluded.contains(i)) kept.push_back(std::move(all[i]));
  }
  all = std::move(kept);
}

bool expression_parser::at_columns() const {
  return tokens_.at({"columns", "("}) && names_.function("columns") == nullptr;
}

// COLUMNS(*), COLUMNS('regular expression'), COLUMNS(['name', ...]) or COLUMNS(lambda name: ...)
std::vector<item> expression_parser::read_column_set() {
  token const& place = tokens_.take();
  tokens_.expect("(");
  auto outer = std::exchange(expansion_, std::nullopt);
  auto const take_text = [&](std::string_view expected) -> token const& {
    if (tokens_.peek().kind != token_kind::string) tokens_.unexpected(expected);
    return tokens_.take();
  };
  std::vector<item> found;
  if (at_star()) {
    for (named_value const& column : read_star()) found.push_back({column, {column.name}});
  } else if (tokens_.accept("[")) {
    std::set<std::string> wanted;
    do {
      token const& name = take_text("a column's name in single quotes");
      wanted.insert(tokens_.located(name, [&] { return names_.column(unquoted(name)).name; }));
    } while (tokens_.accept(",") && !tokens_.at({"]"}));
    tokens_.expect("]");
    for (named_value const& column : names_.columns()) {
      if (wanted.contains(column.name)) found.push_back({column, {column.name}});
    }
  } else if (tokens_.at({"lambda"}) || tokens_.peek(tokens_.peek().group).is("->")) {
    std::string const parameter = read_lambda_head(1, 1).front();
    auto const read_condition = [&](expr const& name) {
      names_.parameters.push_back({parameter, name});
      expr holds = read_nested();
      names_.parameters.pop_back();
      return holds;
    };
    for (named_value const& column : columns_where(place, names_.columns(), read_condition))
      found.push_back({column, {column.name}});
  } else {
    token const& pattern = take_text("`*`, a regular expression, a list of names or a lambda");
    tokens_.located(pattern, [&] { found = columns_matching(unquoted(pattern)); });
  }
  tokens_.expect(")");
  expansion_ = std::move(outer);
  if (found.empty())
    tokens_.fail(place, error_code::type, "{} stands for no column",
                 shown(tokens_.text_since(place)));
  return found;
}

std::optional<std::vector<item>> expression_parser::read_unpacked() {
  token const& first = tokens_.peek();
  bool const is_call = tokens_.at({"unpack", "(", "columns", "("});
  if (!tokens_.accept("*") && !(is_call && tokens_.accept({"unpack", "("}))) return std::nullopt;
  if (!at_columns()) {
    tokens_.fail(first, error_code::unsupported,
                 "`*` as an argument is not supported. For every column, write `*COLUMNS(*)`");
  }
  std::vector<item> columns = read_column_set();
  if (is_call) tokens_.expect(")");
  return columns;
}

std::vector<item> expression_parser::columns_matching(std::string const& pattern) const {
  graph::current().count_constant_bytes(host::regex_bytes(pattern, 0));
  std::vector<item> found;
  for (named_value const& column : names_.columns()) {
    auto groups = host::first_match(pattern, column.name);
    if (!groups) continue;
    groups->front() = column.name;
    found.push_back({column, std::move(*groups)});
  }
  return found;
}

expr expression_parser::read_columns() {
  token const& place = tokens_.peek();
  if (!expansion_)
    tokens_.fail(place, error_code::syntax, "COLUMNS cannot stand inside `*` or another COLUMNS");
  std::size_t const start = tokens_.position();
  if (!expansion_->ends.contains(start)) {
    std::vector<item> found = read_column_set();
    expansion_->ends[start] = tokens_.position();
    auto const is_same = [](item const& a, item const& b) {
      return a.name == b.name && graph::id_in_owner(a.value) == graph::id_in_owner(b.value);
    };
    if (expansion_->columns.empty()) {
      expansion_->columns = std::move(found);
    } else if (!std::ranges::equal(found, expansion_->columns, is_same)) {
      tokens_.fail(place, error_code::syntax,
                   "every COLUMNS in one expression must stand for the same columns");
    }
  }
  tokens_.move_to(expansion_->ends[start]);
  return expansion_->columns[expansion_->current].value;
}

std::vector<item> expression_parser::read() {
  token const& first = tokens_.peek();
  std::size_t const start = tokens_.position();
  expansion_.emplace();
  std::vector<item> items;
  do {
    tokens_.move_to(start);
    expr value = value_of(read_term(precedence::disjunction));
    std::string_view const text = tokens_.text_since(first);
    if (expansion_->columns.empty()) {
      items.push_back(
          {{last_name_.empty() ? std::string{text} : last_name_, std::move(value)}, {}});
    } else {
      items.emplace_back(expansion_->columns[expansion_->current]).value = std::move(value);
      tokens_.located(first, [&] { graph::current().count_constant_bytes(std::ssize(text)); });
    }
  } while (++expansion_->current < expansion_->columns.size());
  expansion_.reset();
  return items;
}

}  // namespace jitform::parser
