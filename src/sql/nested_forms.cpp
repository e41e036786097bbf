// The literals of lists, structs and maps, and subscripts.
#include "graph/nested.hpp"
#include "sql/expression_parser.hpp"

#include <array>
#include <utility>

namespace jitform::parser {

void expression_parser::read_until(std::string_view close, std::vector<expr>& values) {
  while (!tokens_.accept(close)) {
    if (auto const columns = read_unpacked()) {
      for (item const& column : *columns) values.push_back(column.value);
    } else {
      values.push_back(read_nested());
    }
    if (!tokens_.accept(",") && !tokens_.at({close}))
      tokens_.unexpected(fmt::format("`,` or `{}`", close));
  }
}

expr expression_parser::read_list() {
  token const& open = tokens_.take();
  if (auto const position = tokens_.find_in_item("for")) return read_comprehension(open, *position);
  std::vector<expr> items;
  read_until("]", items);
  return apply(open, "list_value", items);
}

// `{name: value, ...}`, or after MAP `{key: value, ...}`
expr expression_parser::read_braces(bool is_map) {
  token const& open = tokens_.take();
  std::vector<std::string> names;
  std::vector<expr> keys;
  std::vector<expr> values;
  if (!is_map && tokens_.at({"}"})) tokens_.unexpected("a field's name");
  while (!tokens_.accept("}")) {
    if (is_map) {
      keys.push_back(read_nested());
    } else {
      bool const is_quoted = tokens_.peek().kind == token_kind::string;
      token const& name = is_quoted ? tokens_.take() : tokens_.expect_name("a field's name");
      names.push_back(tokens_.located(name, [&] { return unquoted(name); }));
    }
    tokens_.expect(":");
    values.push_back(read_nested());
    if (!tokens_.accept(",") && !tokens_.at({"}"})) tokens_.unexpected("`,` or `}`");
  }
  return tokens_.located(open, [&] {
    if (!is_map) return make_struct(names, values);
    expr const key_list = make_list(keys);
    return call("map", {key_list, make_list(values)});
  });
}

expr expression_parser::read_row(token const& open, expr const& first) {
  std::vector fields{first};
  tokens_.expect(",");
  read_until(")", fields);
  last_name_.clear();
  return apply(open, "row", fields);
}

// `[place]`, `[key]` or `[begin:end:step]`. A lone `-` stands for no end.
expr expression_parser::read_subscript(token const& open, expr const& left) {
  std::array<std::optional<expr>, 3> parts;
  std::size_t last = 0;
  for (;; ++last) {
    bool const is_missing =
        tokens_.at({":"}) || tokens_.at({"::"}) || (last > 0 && tokens_.at({"]"}));
    if (last == 1 && tokens_.at({"-", ":"})) {
      tokens_.take();
    } else if (!is_missing) {
      parts.at(last) = read_nested();
    }
    if (last == 0 && tokens_.accept("::")) {
      ++last;
    } else if (last == 2 || !tokens_.accept(":")) {
      break;
    }
  }
  tokens_.expect("]");
  if (last == 0) return apply(open, "array_extract", {left, *parts[0]});
  return tokens_.located(open, [&] {
    std::optional<expr> const& step = parts[2];
    auto const outermost = [&](int forward) {
      return step ? call("if", {*step < 0, -forward, forward}) : expr{forward};
    };
    std::vector arguments{left, parts[0] ? *parts[0] : outermost(1),
                          parts[1] ? *parts[1] : outermost(-1)};
    if (step) arguments.push_back(*step);
    return call("array_slice", arguments);
  });
}

// A field that is given no name takes that of its column.
expr expression_parser::read_field_arguments(token const& name, std::vector<expr> values) {
  std::size_t const unnamed = name.is("struct_pack") ? 0 : 1;
  std::vector<scalar> names;
  auto const add = [&](std::string const& field, expr const& value) {
    values.push_back(value);
    if (values.size() > unnamed && !field.empty()) names.emplace_back(field);
  };
  while (!tokens_.accept(")")) {
    if (auto const columns = read_unpacked()) {
      for (item const& column : *columns) add(column.name, column.value);
    } else if (tokens_.peek().is_name() && (tokens_.peek(1).is(":=") || tokens_.peek(1).is("=>"))) {
      std::string const field = unquoted(tokens_.take());
      tokens_.take();
      add(field, read_nested());
    } else {
      expr const value = read_nested();
      add(last_name_, value);
    }
    if (!tokens_.accept(",") && !tokens_.at({")"})) tokens_.unexpected("`,` or `)`");
  }
  return tokens_.located(name, [&] { return call(unquoted(name), values, {{"names", names}}); });
}

}  // namespace jitform::parser
