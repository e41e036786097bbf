// Three-valued logic, tests for null, and the choices that decide which failures count.
#include "graph/bind.hpp"
#include "graph/ops/groups.hpp"
#include "graph/ops/rules.hpp"

#include <algorithm>

namespace jitform::ops {
namespace {

std::optional<typed_call> null_test(operand_list operands, attribute_map const&) {
  data_type const type = logical_type(operands[0]);
  return typed_call{.operands = {type}, .results = {boolean}};
}

std::optional<expr> negated_test(std::string_view test, expr const& operand) {
  return !call(test, {operand});
}

std::optional<expr> case_when(operand_list operands, attribute_map const&) {
  // DuckDB starts from ELSE when it looks for the type, which matters to literals.
  std::vector<expr> values{operands.size() % 2 == 1 ? operands.back() : expr{std::nullopt}};
  for (std::size_t i = 1; i < operands.size(); i += 2) {
    if (!is_truth(operands[i - 1])) return std::nullopt;
    values.push_back(operands[i]);
  }
  auto const type = common_type(values);
  if (!type) return std::nullopt;
  expr rest = convert(values.front(), *type);
  for (std::size_t i = values.size() - 1; i > 0; --i) {
    rest = jitform::bind("if_else", {operands[2 * i - 2], convert(values[i], *type), rest})[0];
  }
  return rest;
}

std::optional<expr> coalesce(operand_list operands, attribute_map const&) {
  auto const type = common_type(operands);
  if (!type) return std::nullopt;
  expr first = convert(operands[0], *type);
  for (expr const& next : operands.subspan(1)) {
    first = jitform::bind("if_null", {first, convert(next, *type)})[0];
  }
  return first;
}

std::optional<expr> null_if(operand_list operands, attribute_map const&) {
  if (!equality_type(operands)) return std::nullopt;
  return call("if", {operands[0] == operands[1], std::nullopt, operands[0]});
}

constexpr signature one_condition = "(x: boolean|number|string as boolean) -> boolean";

constexpr operation rows[] = {
    {.name = "logical_and",
     .spellings = "and",
     .form = "{} AND {}",
     .signature =
         "(x: boolean|number|string as boolean, y: boolean|number|string as boolean) -> boolean",
     .nulls = null_rule::some_operand,
     .second = reach::unless_false,
     .doc = "False if either is, else null if either is. A false left side hides a failure on the "
            "right.",
     .example = "(NULL AND false) = false"},
    {.name = "logical_or",
     .spellings = "or",
     .form = "{} OR {}",
     .signature =
         "(x: boolean|number|string as boolean, y: boolean|number|string as boolean) -> boolean",
     .nulls = null_rule::some_operand,
     .second = reach::unless_true,
     .doc = "True if either is, else null if either is. A true left side hides a failure on the "
            "right.",
     .example = "NULL OR true"},
    {.name = "logical_not",
     .spellings = "not",
     .form = "NOT {}",
     .signature = one_condition,
     .doc = "The opposite; of null, null.",
     .example = "NOT false"},
    {.name = "is_null",
     .kind = operation_kind::null_test,
     .spellings = "is null",
     .form = "{} IS NULL",
     .signature = "(x: any) -> boolean",
     .rule = null_test,
     .nulls = null_rule::never,
     .sees_cells = true,
     .doc = "Whether it is null.",
     .example = "NULL IS NULL"},
    {.name = "is_not_null",
     .spellings = "is not null",
     .form = "{} IS NOT NULL",
     .signature = "(x: any) -> boolean",
     .expand = [](operand_list x, attribute_map const&) { return negated_test("is null", x[0]); },
     .doc = "Whether it is not null.",
     .example = "1 IS NOT NULL"},
    {.name = "is_true",
     .spellings = "is true",
     .form = "{} IS TRUE",
     .signature = one_condition,
     .nulls = null_rule::never,
     .doc = "True, and not null.",
     .example = "true IS TRUE"},
    {.name = "is_not_true",
     .spellings = "is not true",
     .form = "{} IS NOT TRUE",
     .signature = one_condition,
     .expand = [](operand_list x, attribute_map const&) { return negated_test("is true", x[0]); },
     .doc = "False or null.",
     .example = "NULL IS NOT TRUE"},
    {.name = "is_false",
     .spellings = "is false",
     .form = "{} IS FALSE",
     .signature = one_condition,
     .nulls = null_rule::never,
     .doc = "False, and not null.",
     .example = "false IS FALSE"},
    {.name = "is_not_false",
     .spellings = "is not false",
     .form = "{} IS NOT FALSE",
     .signature = one_condition,
     .expand = [](operand_list x, attribute_map const&) { return negated_test("is false", x[0]); },
     .doc = "True or null.",
     .example = "NULL IS NOT FALSE"},
    {.name = "case",
     .spellings = "case",
     .form = "CASE WHEN {} THEN {} ELSE {} END",
     .signature =
         "(condition: boolean|number|string, value: T, otherwise: any{0,}) -> T for T: any where "
         "conditions and values alternate, and the values have a common type",
     .expand = case_when,
     .doc = "The value of the first true condition, else that of ELSE, else null. Also `CASE x "
            "WHEN y THEN ...`.",
     .example = "CASE WHEN 1 > 2 THEN 10 WHEN 2 > 1 THEN 20 END = 20"},
    {.name = "if",
     .spellings = "if",
     .signature = "(condition: boolean|number|string, then: T, otherwise: T) -> T for T: any",
     .expand = case_when,
     .doc = "The second operand where the first is true, else the third.",
     .example = "if(NULL, 1, 2) = 2"},
    {.name = "if_else",
     .form = "CASE WHEN {} THEN {} ELSE {} END",
     .signature =
         "(condition: boolean|number|string as boolean, then: T, otherwise: T) -> T for T: any",
     .nulls = null_rule::some_branch,
     .second = reach::if_true,
     .third = reach::unless_true},
    {.name = "coalesce",
     .spellings = "coalesce",
     .signature = "(value: T...) -> T for T: any",
     .expand = coalesce,
     .doc = "The first that is not null. Those after it cannot fail.",
     .example = "coalesce(NULL, 2, 3) = 2"},
    {.name = "if_null",
     .spellings = "ifnull",
     .signature = "(x: T, otherwise: T) -> T for T: any",
     .nulls = null_rule::all_operands,
     .second = reach::if_null,
     .doc = "`coalesce` of two.",
     .example = "ifnull(NULL, 2) = 2"},
    {.name = "nullif",
     .spellings = "nullif",
     .signature = "(x: T, y: T) -> T for T: any",
     .expand = null_if,
     .doc = "Null where they are equal, else `x`, in the type that `x` had.",
     .example = "nullif(1, 1) IS NULL"},
    {.name = "try_value",
     .spellings = "try",
     .signature = "(x: T) -> T for T: any",
     .nulls = null_rule::some_operand,
     .catches = true,
     .doc = "Null in the rows where its operand fails.",
     .example = "try(sqrt(-1)) IS NULL"},
    // What makes an output `all_valid`.
    {.name = "require_valid",
     .kind = operation_kind::null_check,
     .form = "{}",
     .signature = "(x: T) -> T or error for T: any",
     .nulls = null_rule::never,
     .invalid = "the result is null, and the output is all_valid"},
};

}  // namespace

constinit operation_group const logic{
    .title = "Logic and nulls", .runtime_file = "ops/logic.hpp", .rows = rows};

}  // namespace jitform::ops
