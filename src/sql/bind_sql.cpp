#include "sql/bind_sql.hpp"

#include "graph/graph.hpp"
#include "sql/expression_parser.hpp"
#include "sql/keywords.hpp"
#include "types/fail.hpp"

#include <string>
#include <utility>

namespace jitform {
namespace parser {
namespace {

// In the alias of an item with COLUMNS, `\0` is the column's name and `\1` to `\9` are groups.
std::string alias_for(item const& named, std::string_view alias) {
  std::string name;
  for (std::size_t i = 0; i < alias.size(); ++i) {
    if (named.groups.empty() || alias[i] != '\\') {
      name += alias[i];
    } else if (alias.substr(++i).starts_with('\\')) {
      name += '\\';
    } else if (i < alias.size() && is_digit(alias[i]) &&
               alias[i] - '0' < std::ssize(named.groups)) {
      name += named.groups[static_cast<std::size_t>(alias[i] - '0')];
      graph::current().count_constant_bytes(std::ssize(name));
    } else {
      fail(error_code::syntax, "a backslash in this alias needs a group's number, from 0 to {}",
           named.groups.size() - 1);
    }
  }
  return name;
}

class select_list {
 public:
  select_list(token_stream& tokens, builder& target, scope& names, limits const& bounds)
      : tokens_{tokens}, target_{target}, names_{names}, parser_{tokens, names, bounds.nesting} {}

  // Returns the number of outputs.
  std::size_t read() {
    do {
      if (parser_.at_star()) {
        read_star();
      } else {
        read_item();
      }
    } while (tokens_.accept(",") && !tokens_.at_end());
    if (!tokens_.at_end()) tokens_.unexpected("`,` or the end");
    return outputs_;
  }

 private:
  bool at_bare_alias() const { return tokens_.peek().is_name() && !is_reserved(tokens_.peek()); }

  // `value`, `value [AS] alias` or `alias: value`
  void read_item() {
    token const& first = tokens_.peek();
    token const* alias = nullptr;
    if (at_bare_alias() && tokens_.peek(1).is(":")) {
      alias = &tokens_.take();
      tokens_.take();
    }
    std::vector<item> items = parser_.read();
    if (alias == nullptr) alias = read_alias();
    for (item& each : items) {
      if (alias != nullptr) {
        each.name = tokens_.located(*alias, [&] { return alias_for(each, unquoted(*alias)); });
        names_.add_alias(each);
      }
      add_output(first, each);
    }
  }

  void add_output(token const& place, named_value& output) {
    tokens_.located(place, [&] { target_.output(std::move(output.name), output.value); });
    ++outputs_;
  }

  token const* read_alias() {
    if (!tokens_.accept("as")) return at_bare_alias() ? &tokens_.take() : nullptr;
    if (tokens_.peek().kind == token_kind::string) return &tokens_.take();
    return &tokens_.expect_name("a name after AS");
  }

  void read_star() {
    token const& first = tokens_.peek();
    for (named_value& each : parser_.read_star()) add_output(first, each);
  }

  token_stream& tokens_;
  builder& target_;
  scope& names_;
  expression_parser parser_;
  std::size_t outputs_ = 0;
};

void read_condition(token_stream& tokens, builder& target, scope& names, limits const& bounds) {
  token const& first = tokens.peek();
  std::vector<item> const conditions = expression_parser{tokens, names, bounds.nesting}.read();
  if (!tokens.at_end()) tokens.unexpected("an operator or the end");
  for (item const& each : conditions) tokens.located(first, [&] { target.where(each.value); });
}

}  // namespace
}  // namespace parser

void bind_sql(builder& target, sql const& text, limits const& bounds) {
  if (auto const bytes = std::ssize(text.select) + std::ssize(text.where);
      bytes > bounds.text_bytes) {
    fail_over_limit("text_bytes",
                    "the SQL text has {} bytes, more than {}. Raise limits.text_bytes", bytes,
                    bounds.text_bytes);
  }
  parser::token_stream select{{"select", text.select}};
  parser::token_stream where{{"where", text.where}, select.placeholders()};
  parser::scope names{target, text.functions};

  if (!select.at_end() || where.at_end()) {
    parser::token const& first = select.peek();
    if (parser::select_list{select, target, names, bounds}.read() == 0 && where.at_end()) {
      select.fail(first, error_code::syntax, "expected an output, but `*` stands for no column");
    }
  }
  if (!where.at_end()) parser::read_condition(where, target, names, bounds);
}

}  // namespace jitform
