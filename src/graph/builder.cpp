// The public handles on a graph: `expr` for a value, and `builder` for its inputs and outputs.
#include <jitform/expr.hpp>

#include "graph/bind.hpp"
#include "graph/blame.hpp"
#include "graph/graph.hpp"
#include "graph/print.hpp"
#include "graph/promotion.hpp"
#include "types/fail.hpp"
#include "types/names.hpp"
#include "types/type_traits.hpp"

#include <utility>

namespace jitform {
namespace {

expr literal(scalar const& value) {
  return jitform::bind("constant", {}, {{"literal", true}, {"value", value}}).front();
}

}  // namespace

expr::expr(scalar const& constant)
    : expr{jitform::bind("constant", {}, {{"value", constant}}).front()} {}

expr::expr(std::string_view text) : expr{literal(scalar{text})} {}

expr expr::integer_literal(int128 value) {
  // SQL reads the digits before the sign, so the least value of a width counts as wider.
  for (data_type const& type : {int32, int64}) {
    if (value > range_of(type).min && value <= range_of(type).max) return literal({value, type});
  }
  return literal({value, value == range_of(int64).min ? int64 : wide_integer()});
}

data_type const& expr::type() const noexcept { return graph_->type(value_); }
std::string_view expr::primitive() const noexcept { return graph_->maker(value_).op->name; }
attribute_map const& expr::attributes() const noexcept { return graph_->maker(value_).attributes; }

std::vector<expr> expr::operands() const {
  std::vector<expr> result;
  for (value_id const operand : graph_->maker(value_).operands) {
    result.push_back(graph_->at(operand));
  }
  return result;
}

std::string to_string(expr const& value) {
  graph const& owner = graph::owner_of(value);
  return as_sql(owner, owner.id_of(value));
}

std::span<transform_input_spec const> builder::inputs() const noexcept { return graph_->inputs(); }

expr builder::input(std::size_t index) const {
  graph::scope const here{*graph_};
  return jitform::bind("input", {}, {{"index", static_cast<std::int64_t>(index)}}).front();
}

expr builder::operator[](std::string_view name) const {
  std::vector<std::string_view> names;
  for (transform_input_spec const& spec : inputs()) names.push_back(spec.name);
  auto matches = matching_names(name, names);
  if (matches.empty() && name.starts_with('$')) {
    matches = matching_names(name.substr(1), names);
    std::erase_if(matches, [&](std::size_t i) { return !inputs()[i].is_scalar; });
  } else if (matches.size() > 1) {
    // As in SQL, a bare name is the column, and `$name` the scalar.
    auto columns = matches;
    std::erase_if(columns, [&](std::size_t i) { return inputs()[i].is_scalar; });
    if (!columns.empty()) matches = std::move(columns);
  }
  if (matches.empty()) {
    fail(error_code::type, "unknown column `{}`{}", name, did_you_mean(name, names));
  }
  if (matches.size() > 1) {
    fail(error_code::type, "`{}` is ambiguous: it matches input {} ({}) and input {} ({})", name,
         matches[0], names[matches[0]], matches[1], names[matches[1]]);
  }
  return input(matches.front());
}

void builder::output(std::string name, expr const& value) {
  if (std::cmp_greater_equal(graph_->outputs.size(), graph_->bounds().columns)) {
    fail_over_limit("columns",
                    "the program has more than {} outputs. Split it, or raise limits.columns",
                    graph_->bounds().columns);
  }
  graph_->outputs.push_back({.name = std::move(name), .value = graph_->id_of(value)});
}

void builder::where(expr const& condition) try {
  if (!is_truth(condition) || is_tensor(condition.type())) {
    fail(error_code::type, "a filter is a boolean, and `{}` is {}", to_string(condition),
         to_string(condition.type()));
  }
  expr const truth = convert(condition, boolean);
  graph_->filter = graph_->id_of(graph_->filter ? graph_->at(*graph_->filter) && truth : truth);
} catch (error const& why) {
  blame_operands(why, {condition});
}

}  // namespace jitform
