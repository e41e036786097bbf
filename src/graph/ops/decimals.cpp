// Exact decimal arithmetic. A kernel holds a decimal as its unscaled integer, in 64 bits up to 18
// digits; these rules work out the powers of ten, and whether the digits leave room to overflow.
#include "graph/ops/groups.hpp"
#include "graph/ops/rules.hpp"
#include "graph/ops/wide_integers.hpp"

#include <algorithm>

namespace jitform::ops {
namespace {

int whole_digits(data_type const& type) { return type.precision() - type.scale(); }

struct decimal_pair {
  data_type left;
  data_type right;
  int scale() const { return std::max(left.scale(), right.scale()); }
  /// The digits that either side needs at the common scale.
  int digits() const { return std::max(whole_digits(left), whole_digits(right)) + scale(); }
};

// Two exact numbers as decimals. uint64 beside a signed integer is a pair of 128-bit integers.
std::optional<decimal_pair> as_decimals(operand_list operands, data_type const& meeting) {
  auto const one = [&](expr const& operand) {
    return is_untyped(operand) ? as_decimal(meeting) : as_decimal(logical_type(operand));
  };
  if (is_decimal(meeting) && integer_type(operands)) return {{meeting, meeting}};
  return {{one(operands[0]), one(operands[1])}};
}

std::optional<decimal_pair> decimal_operands(operand_list operands) {
  auto const type = arithmetic_type(operands);
  return type && is_decimal(*type) ? as_decimals(operands, *type) : std::nullopt;
}

data_type capped(int digits, int scale) {
  return decimal128(std::min(digits, max_decimal_digits), scale);
}

// The numbers are the places that each side moves up by.
typed_call aligned(decimal_pair const& x, int digits) {
  data_type const result = capped(digits, x.scale());
  return {.operands = {x.left, x.right},
          .results = {result},
          .type_arguments = {result},
          .numbers = {x.scale() - x.left.scale(), x.scale() - x.right.scale()}};
}

std::optional<typed_call> sum_rule(operand_list operands, attribute_map const&) {
  auto const x = decimal_operands(operands);
  if (!x) return std::nullopt;
  typed_call typed = aligned(*x, x->digits() + 1);
  typed.fails = raised_if(x->digits() + 1 > max_decimal_digits);
  typed.numbers.push_back(typed.fails == failure::raised);
  return typed;
}

std::optional<typed_call> product_rule(operand_list operands, attribute_map const&) {
  auto const x = decimal_operands(operands);
  if (!x) return std::nullopt;
  int const scale = x->left.scale() + x->right.scale();
  int const digits = x->left.precision() + x->right.precision();
  if (scale > max_decimal_digits) {
    fail(error_code::type,
         "the product of {} and {} has {} decimal places, and the most is {}. Cast an operand to "
         "fewer, or to DOUBLE",
         to_string(x->left), to_string(x->right), scale, max_decimal_digits);
  }
  data_type const result = capped(digits, scale);
  return typed_call{.operands = {x->left, x->right},
                    .results = {result},
                    .type_arguments = {result},
                    .numbers = {digits > max_decimal_digits},
                    .fails = raised_if(digits > max_decimal_digits)};
}

std::optional<typed_call> remainder_rule(operand_list operands, attribute_map const&) {
  auto const x = decimal_operands(operands);
  if (!x || x->digits() > max_decimal_digits) return std::nullopt;
  typed_call typed = aligned(*x, x->digits());
  typed.adds_nulls = true;
  return typed;
}

// DuckDB turns to doubles where the two sides have no decimal in common. A zero divisor still
// gives a null.
std::optional<expr> float_remainder(operand_list operands, attribute_map const&) {
  if (!decimal_operands(operands)) return std::nullopt;
  return cast(operands[0], float64) % call("nullif", {cast(operands[1], float64), 0});
}

std::optional<expr> wide_quotient(operand_list x, attribute_map const&) {
  if (!meet_as_wide_integers(x, whole_constants::are_decimals)) return std::nullopt;
  return convert(call("divide", {x[0] - x[0] % x[1], x[1], 0}), wide_integer());
}

std::optional<typed_call> quotient_rule(operand_list operands, attribute_map const&) {
  auto const type = arithmetic_type(operands.first(2));
  if (!type || is_float(*type)) return std::nullopt;
  auto const x = as_decimals(operands.first(2), *type);
  int128 const wanted = literal_count(operands[2], "the scale of `divide`");
  if (wanted < 0 || wanted > max_decimal_digits) {
    fail(error_code::type, "the scale of `divide` is 0 to {}, got {}", max_decimal_digits,
         to_string(operands[2]));
  }
  auto const scale = static_cast<int>(wanted);
  // The smallest divisor is one in the last place, and rounding up can carry into one more digit.
  int const digits = whole_digits(x->left) + x->right.scale() + scale + 1;
  data_type const result = capped(digits, scale);
  int const places = scale + x->right.scale() - x->left.scale();
  int const work_digits = std::max(x->left.precision() + std::max(places, 0), x->right.precision());
  return typed_call{.operands = {x->left, x->right, int32},
                    .results = {result},
                    .type_arguments = {result, capped(work_digits, 0)},
                    .numbers = {places, x->left.precision()},
                    .fails = raised_if(digits > max_decimal_digits),
                    .adds_nulls = true};
}

// The numbers are the places dropped, the zeros then put back, and the result's digits.
template <bool TakesUint64, bool CanCarry>
std::optional<typed_call> rounding_rule(operand_list operands, attribute_map const&) {
  data_type type = logical_type(operands[0]);
  if (TakesUint64 && type == uint64) type = wide_integer();
  if (!is_decimal(type)) return std::nullopt;
  int128 const wanted = operands.size() == 2 ? literal_count(operands[1], "a decimal's places") : 0;
  if (!range_of(int32).holds(wanted)) return std::nullopt;
  auto const places =
      static_cast<int>(std::clamp<int128>(wanted, -whole_digits(type) - 1, type.scale()));
  data_type const result = decimal128(type.precision(), std::max(places, 0));
  typed_call typed{.operands = {type, int32},
                   .results = {result},
                   .numbers = {type.scale() - places, result.scale() - places, type.precision()},
                   .fails = raised_if(CanCarry && places < 0 && type.scale() == 0)};
  typed.operands.resize(operands.size());
  return typed;
}

// To as many places as it has, or more.
std::optional<expr> unrounded(operand_list operands, attribute_map const&) {
  data_type const& type = operands[0].type();
  scalar const* const places = constant_of(operands[1]);
  if (type.id() != type_id::decimal128 || type.scale() <= 0 || places == nullptr ||
      places->type() != int32 || places->is_null() || places->count() < type.scale()) {
    return std::nullopt;
  }
  return operands[0];
}

std::optional<typed_call> cast_rule(operand_list operands, attribute_map const& attributes) {
  data_type const from = logical_type(operands[0]);
  auto const& to = get_attribute<data_type>(attributes, "to");
  auto const is_exact = [](data_type const& t) {
    return is_boolean(t) || is_integer(t) || is_decimal(t);
  };
  if (!is_exact(from) || !is_decimal(to)) return std::nullopt;
  data_type const source = as_decimal(from);
  bool const can_carry = to.scale() < source.scale();
  bool const can_overflow = whole_digits(source) + (can_carry ? 1 : 0) > whole_digits(to);
  bool const saturates = has_flag(attributes, "saturate");
  return typed_call{
      .operands = {from},
      .results = {logical_type(to)},
      .type_arguments = {to},
      .numbers = {to.scale() - source.scale(), can_overflow ? to.precision() : 0, saturates},
      .fails = cast_failure(attributes, can_overflow && !saturates)};
}

std::optional<typed_call> from_float_rule(operand_list operands, attribute_map const& attributes) {
  data_type const from = widened(logical_type(operands[0]));
  auto const& to = get_attribute<data_type>(attributes, "to");
  if (!is_float(from) || !is_decimal(to)) return std::nullopt;
  return typed_call{.operands = {from},
                    .results = {logical_type(to)},
                    .type_arguments = {to},
                    .numbers = {to.precision(), to.scale()},
                    .fails = cast_failure(attributes)};
}

std::optional<typed_call> to_number_rule(operand_list operands, attribute_map const& attributes) {
  data_type const from = logical_type(operands[0]);
  auto const& to = get_attribute<data_type>(attributes, "to");
  if (!is_decimal(from) || !(is_boolean(to) || is_integer(to) || is_float(to))) return std::nullopt;
  return typed_call{.operands = {from},
                    .results = {to},
                    .type_arguments = {to},
                    .numbers = {from.precision(), from.scale()},
                    .fails = cast_failure(attributes, is_integer(to))};
}

constexpr signature two_exact = "(x: decimal|integer, y: decimal|integer) -> decimal";

constexpr operation rows[] = {
    {.name = "decimal_add",
     .spellings = "+,add",
     .form = "{} + {}",
     .signature = two_exact,
     .rule = sum_rule,
     .doc = "The exact sum, at the larger scale and with one more digit, up to 38.",
     .example = "0.1 + 0.2 = 0.3"},
    {.name = "decimal_subtract",
     .spellings = "-,subtract",
     .form = "{} - {}",
     .signature = two_exact,
     .rule = sum_rule,
     .doc = "The exact difference.",
     .example = "1 - 0.07 = 0.93"},
    {.name = "decimal_multiply",
     .spellings = "*,multiply",
     .form = "{} * {}",
     .signature = two_exact,
     .rule = product_rule,
     .doc = "The exact product: scales add, and so do digits, up to 38.",
     .example = "1.5 * 0.25 = 0.375"},
    {.name = "decimal_remainder",
     .spellings = "%,mod",
     .form = "{} % {}",
     .signature = two_exact,
     .rule = remainder_rule,
     .cost = 2,
     .doc = "The exact remainder; null for a zero divisor. Where the sides need over 38 digits to "
            "meet, a float64.",
     .example = "5.5 % 2 = 1.5"},
    {.name = "wide_remainder",
     .spellings = "%,mod",
     .signature = "(x: decimal|integer, y: decimal|integer) -> float64",
     .expand = float_remainder},
    {.name = "wide_quotient",
     .spellings = "//,divide",
     .signature = two_exact,
     .expand = wide_quotient},
    {.name = "decimal_divide",
     .spellings = "divide",
     .signature = "(x: decimal|integer, y: decimal|integer, scale: constant integer) -> decimal",
     .rule = quotient_rule,
     .cost = 5,
     .in_duckdb = false,
     .doc =
         "The exact quotient, rounded half away from zero to that scale. Null for a zero divisor.",
     .example = "divide(2, 3, 4) = 0.6667"},
    {.name = "decimal_negate",
     .spellings = "-",
     .form = "-{}",
     .signature = "(x: T) -> T for T: decimal",
     .doc = "The opposite.",
     .example = "-(1.5 + 1) = -2.5"},
    {.name = "decimal_abs",
     .spellings = "abs",
     .signature = "(x: T) -> T for T: decimal",
     .doc = "The magnitude.",
     .example = "abs(-1.5) = 1.5"},
    {.name = "decimal_floor",
     .spellings = "floor",
     .signature = "(x: decimal) -> decimal",
     .rule = rounding_rule<false, false>,
     .doc = "Rounded down, to scale 0.",
     .example = "floor(-1.5) = -2"},
    {.name = "decimal_ceil",
     .spellings = "ceil,ceiling",
     .signature = "(x: decimal) -> decimal",
     .rule = rounding_rule<false, false>,
     .doc = "Rounded up, to scale 0.",
     .example = "ceil(1.5) = 2"},
    {.name = "decimal_unrounded",
     .spellings = "round,trunc",
     .signature = "(x: decimal, places: constant int32) -> decimal",
     .expand = unrounded},
    {.name = "decimal_trunc",
     .spellings = "trunc",
     .signature = "(x: decimal, places: constant int32?) -> decimal",
     .rule = rounding_rule<false, false>,
     .doc = "Rounded toward zero, to that scale.",
     .example = "trunc(1.79, 1) = 1.7"},
    {.name = "decimal_round",
     .spellings = "round",
     .signature = "(x: decimal|uint64, places: constant int32?) -> decimal",
     .rule = rounding_rule<true, true>,
     .doc = "Rounded half away from zero, to that scale.",
     .example = "round(1.005, 2) = 1.01"},
    {.name = "decimal_cast",
     .kind = operation_kind::cast,
     .spellings = "cast",
     .form = "CAST({} AS type)",
     .signature = "(x: boolean|integer|decimal) -> decimal",
     .attributes = cast_attributes,
     .rule = cast_rule,
     .doc = "Dropped places round half away from zero.",
     .example = "CAST(1.25 AS DECIMAL(2, 1)) = 1.3"},
    {.name = "float_to_decimal",
     .kind = operation_kind::cast,
     .spellings = "cast",
     .form = "CAST({} AS type)",
     .signature = "(x: float) -> decimal",
     .attributes = cast_attributes,
     .rule = from_float_rule,
     .invalid = "the value is NaN",
     .doc = "The float64 product with the scale's power of ten, rounded half away from zero.",
     .example = "CAST(1.15e0 AS DECIMAL(9, 2)) = 1.15"},
    {.name = "decimal_to_number",
     .kind = operation_kind::cast,
     .spellings = "cast",
     .form = "CAST({} AS type)",
     .signature = "(x: decimal) -> boolean|integer|float",
     .attributes = cast_attributes,
     .rule = to_number_rule,
     .doc = "To an integer it rounds half away from zero; to a float64, correctly up to 15 digits "
            "and within 1 ULP beyond.",
     .example = "CAST(2.5 AS INTEGER) = 3"},
};

}  // namespace

constinit operation_group const decimals{
    .title = "Decimals", .runtime_file = "ops/decimals.hpp", .rows = rows};

}  // namespace jitform::ops
