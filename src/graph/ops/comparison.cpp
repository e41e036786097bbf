// Comparisons, for every type that has an order. NaN equals itself and is the largest float.
#include "graph/bind.hpp"
#include "graph/ops/categories.hpp"
#include "graph/ops/comparable.hpp"
#include "graph/ops/groups.hpp"
#include "graph/ops/rules.hpp"

namespace jitform::ops {
namespace {

template <auto MeetingType>
std::optional<typed_call> compared(operand_list operands, attribute_map const&) {
  auto type = MeetingType(operands);
  if (!type) return std::nullopt;
  if (is_null(*type)) type = boolean;
  // Clamping is exact for a comparison: only the side with the smaller scale can need it, and it
  // ends beyond every value of the other. Text is read as the type, and may fail.
  data_type const left = logical_type(operands[0]);
  data_type const right = logical_type(operands[1]);
  bool const can_outgrow = is_decimal(*type) && (type->precision() == max_decimal_digits ||
                                                 is_boolean(left) || is_boolean(right));
  return typed_call{.operands = {*type, *type},
                    .results = {boolean},
                    .saturates = can_outgrow && !is_text(left) && !is_text(right)};
}

std::optional<typed_call> extreme_rule(operand_list operands, attribute_map const&) {
  auto const type = common_type(operands);
  if (!type || !is_flat(*type)) return std::nullopt;
  return all_of_type(operands, widened(*type));
}

std::optional<expr> between(operand_list operands, attribute_map const&) {
  auto const type = ordering_type(operands);
  if (!type) return std::nullopt;
  expr const subject = brought_to(operands[0], *type);
  expr const from_below = subject >= brought_to(operands[1], *type);
  return from_below && subject <= brought_to(operands[2], *type);
}

std::optional<expr> is_not_distinct(operand_list operands, attribute_map const&) {
  if (!equality_type(operands)) return std::nullopt;
  return !call("is distinct from", operands);
}

template <bool Greatest>
std::optional<expr> extreme(operand_list operands, attribute_map const&) {
  if (auto category = extreme_category(operands, Greatest)) return category;
  auto const type = common_type(operands);
  if (!type) return std::nullopt;
  expr best = convert(operands[0], widened(*type));
  for (expr const& next : operands.subspan(1)) {
    best = jitform::bind(Greatest ? "greater_of" : "lesser_of",
                         {best, convert(next, widened(*type))})[0];
  }
  return best;
}

// Goes before each comparison, for operands that must first be put in another form.
std::optional<expr> prepared(std::string_view primitive, operand_list operands) {
  auto const both = comparable_times(operands);
  if (!both) return std::nullopt;
  return jitform::bind(primitive, *both)[0];
}

std::optional<expr> ordered(std::string_view primitive, operand_list operands) {
  auto const difference = category_difference(operands);
  return difference ? jitform::bind(primitive, {*difference, 0})[0] : prepared(primitive, operands);
}

constexpr signature two_alike = "(x: T, y: T) -> boolean for T: any";
constexpr signature prepared_times = "(x: temporal|string, y: temporal|string) -> boolean";

constexpr operation rows[] = {
    {.name = "prepared_equal",
     .spellings = "=,==",
     .signature = prepared_times,
     .expand = [](operand_list x, attribute_map const&) { return prepared("equal", x); }},
    {.name = "prepared_not_equal",
     .spellings = "<>,!=",
     .signature = prepared_times,
     .expand = [](operand_list x, attribute_map const&) { return prepared("not_equal", x); }},
    {.name = "prepared_less",
     .spellings = "<",
     .signature = two_alike,
     .expand = [](operand_list x, attribute_map const&) { return ordered("less", x); }},
    {.name = "prepared_less_equal",
     .spellings = "<=",
     .signature = two_alike,
     .expand = [](operand_list x, attribute_map const&) { return ordered("less_equal", x); }},
    {.name = "prepared_greater",
     .spellings = ">",
     .signature = two_alike,
     .expand = [](operand_list x, attribute_map const&) { return ordered("greater", x); }},
    {.name = "prepared_greater_equal",
     .spellings = ">=",
     .signature = two_alike,
     .expand = [](operand_list x, attribute_map const&) { return ordered("greater_equal", x); }},
    {.name = "prepared_is_distinct",
     .spellings = "is distinct from",
     .signature = prepared_times,
     .expand = [](operand_list x, attribute_map const&) { return prepared("is_distinct", x); }},
    {.name = "equal",
     .spellings = "=,==",
     .form = "{} = {}",
     .signature = two_alike,
     .rule = compared<equality_type>,
     .tests_head = head_test::equality,
     .doc = "Equality. NaN equals NaN, and -0.0 equals 0.0.",
     .example = "1 = 1.0"},
    {.name = "not_equal",
     .spellings = "<>,!=",
     .form = "{} <> {}",
     .signature = two_alike,
     .rule = compared<equality_type>,
     .tests_head = head_test::equality,
     .doc = "Inequality.",
     .example = "1 <> 2"},
    {.name = "less",
     .spellings = "<",
     .form = "{} < {}",
     .signature = two_alike,
     .rule = compared<ordering_type>,
     .doc = "Order. NaN is above every other float, text goes by its bytes, and an ordered "
            "dictionary by its categories.",
     .example = "1 < 2"},
    {.name = "less_equal",
     .spellings = "<=",
     .form = "{} <= {}",
     .signature = two_alike,
     .rule = compared<ordering_type>,
     .doc = "Less or equal.",
     .example = "2 <= 2"},
    {.name = "greater",
     .spellings = ">",
     .form = "{} > {}",
     .signature = two_alike,
     .rule = compared<ordering_type>,
     .doc = "Greater.",
     .example = "3 > 2"},
    {.name = "greater_equal",
     .spellings = ">=",
     .form = "{} >= {}",
     .signature = two_alike,
     .rule = compared<ordering_type>,
     .doc = "Greater or equal.",
     .example = "2 >= 2"},
    {.name = "is_distinct",
     .spellings = "is distinct from",
     .form = "{} IS DISTINCT FROM {}",
     .signature = two_alike,
     .rule = compared<equality_type>,
     .nulls = null_rule::never,
     .doc = "Inequality in which null is a value.",
     .example = "1 IS DISTINCT FROM NULL"},
    {.name = "is_not_distinct",
     .spellings = "is not distinct from",
     .form = "{} IS NOT DISTINCT FROM {}",
     .signature = two_alike,
     .expand = is_not_distinct,
     .doc = "Equality in which null is a value.",
     .example = "NULL IS NOT DISTINCT FROM NULL"},
    {.name = "between",
     .spellings = "between",
     .form = "{} BETWEEN {} AND {}",
     .signature = "(x: T, low: T, high: T) -> boolean for T: any",
     .expand = between,
     .doc = "Within the bounds, both included.",
     .example = "2 BETWEEN 1 AND 2"},
    {.name = "greatest",
     .spellings = "greatest",
     .signature = "(value: T...) -> T for T: any",
     .expand = extreme<true>,
     .doc = "The largest of those that are not null.",
     .example = "greatest(1, NULL, 3) = 3"},
    {.name = "least",
     .spellings = "least",
     .signature = "(value: T...) -> T for T: any",
     .expand = extreme<false>,
     .doc = "The smallest of those that are not null.",
     .example = "least(1, NULL, 3) = 1"},
    {.name = "greater_of",
     .signature = "(x: T, y: T) -> T for T: any",
     .rule = extreme_rule,
     .nulls = null_rule::all_operands},
    {.name = "lesser_of",
     .signature = "(x: T, y: T) -> T for T: any",
     .rule = extreme_rule,
     .nulls = null_rule::all_operands},
};

}  // namespace

constinit operation_group const comparison{
    .title = "Comparison", .runtime_file = "ops/comparison.hpp", .rows = rows};

}  // namespace jitform::ops
