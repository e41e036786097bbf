// Comparisons with JSON. As in DuckDB, it is read as a number, a boolean or a time that it is
// compared with. Anything else is cast to JSON, and then the texts are compared.
#include "graph/ops/groups.hpp"
#include "graph/ops/json.hpp"
#include "graph/ops/rules.hpp"

#include <algorithm>
#include <vector>

namespace jitform::ops {
namespace {

std::optional<expr> compared(std::string_view spelling, operand_list operands) {
  if (std::ranges::none_of(operands, [](expr const& x) { return is_json(x); })) return std::nullopt;
  std::vector<expr> typed;
  for (expr const& operand : operands) {
    data_type const own = widened(logical_type(operand));
    if (is_number(own) || is_boolean(own) || is_temporal(own) || is_interval(own))
      typed.push_back(operand);
  }
  std::optional const type = typed.empty() ? string : common_type(typed);
  if (!type) return std::nullopt;
  std::vector<expr> plain;
  for (expr const& operand : operands) {
    expr const side = typed.empty() ? convert(operand, json_type()) : operand;
    plain.push_back(is_json(side) ? cast(side, *type) : side);
  }
  return call(spelling, plain);
}

constexpr signature two = "(x: any, y: any) -> boolean";

// They are tried before the other rows of their spellings.
constexpr operation rows[] = {
    {.name = "json_equal",
     .spellings = "=,==",
     .signature = two,
     .expand = [](operand_list x, attribute_map const&) { return compared("=", x); }},
    {.name = "json_not_equal",
     .spellings = "<>,!=",
     .signature = two,
     .expand = [](operand_list x, attribute_map const&) { return compared("<>", x); }},
    {.name = "json_less",
     .spellings = "<",
     .signature = two,
     .expand = [](operand_list x, attribute_map const&) { return compared("<", x); }},
    {.name = "json_less_equal",
     .spellings = "<=",
     .signature = two,
     .expand = [](operand_list x, attribute_map const&) { return compared("<=", x); }},
    {.name = "json_greater",
     .spellings = ">",
     .signature = two,
     .expand = [](operand_list x, attribute_map const&) { return compared(">", x); }},
    {.name = "json_greater_equal",
     .spellings = ">=",
     .signature = two,
     .expand = [](operand_list x, attribute_map const&) { return compared(">=", x); }},
    {.name = "json_is_distinct",
     .spellings = "is distinct from",
     .signature = two,
     .expand = [](operand_list x,
                  attribute_map const&) { return compared("is distinct from", x); }},
    {.name = "json_is_not_distinct",
     .spellings = "is not distinct from",
     .signature = two,
     .expand = [](operand_list x,
                  attribute_map const&) { return compared("is not distinct from", x); }},
    {.name = "json_between",
     .spellings = "between",
     .signature = "(x: any, low: any, high: any) -> boolean",
     .expand = [](operand_list x, attribute_map const&) { return compared("between", x); }},
    {.name = "json_in",
     .spellings = "in",
     .signature = "(x: any, item: any...) -> boolean",
     .expand = [](operand_list x, attribute_map const&) { return compared("in", x); }},
};

}  // namespace

constinit operation_group const json_comparisons{.title = "Comparison", .rows = rows};

}  // namespace jitform::ops
