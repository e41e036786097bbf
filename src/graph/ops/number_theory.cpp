// Divisors, multiples, factorials, and the gamma function that extends those.
#include "graph/ops/groups.hpp"
#include "graph/ops/rules.hpp"

namespace jitform::ops {
namespace {

// As in DuckDB, narrow integers give an int64, and a uint64 makes it 128 bits.
std::optional<typed_call> divisor_rule(operand_list operands, attribute_map const&) {
  typed_call typed{.results = {int64}, .fails = failure::raised};
  for (expr const& operand : operands) {
    bool const is_wide = logical_type(operand) == uint64;
    typed.operands.push_back(is_wide ? uint64 : int64);
    if (is_wide) typed.results = {wide_integer()};
  }
  typed.type_arguments = typed.results;
  return typed;
}

constexpr signature two_integers = "(x: integer, y: integer) -> int64|decimal";

constexpr operation whole_rows[] = {
    {.name = "gcd",
     .spellings = "gcd,greatest_common_divisor",
     .signature = two_integers,
     .rule = divisor_rule,
     .is_costly = true,
     .cost = 30,
     .since = 4,
     .doc = "The greatest common divisor, which is never negative. With a uint64 it is a decimal.",
     .example = "gcd(-12, 18) = 6"},
    {.name = "lcm",
     .spellings = "lcm,least_common_multiple",
     .signature = two_integers,
     .rule = divisor_rule,
     .is_costly = true,
     .cost = 30,
     .since = 4,
     .doc = "The least common multiple; 0 if either is.",
     .example = "lcm(-4, 6) = 12"},
    {.name = "factorial",
     .spellings = "factorial",
     .signature = "(n: int32) -> decimal",
     .rule =
         [](operand_list, attribute_map const&) {
           return std::optional{typed_call{
               .operands = {int32}, .results = {wide_integer()}, .fails = failure::raised}};
         },
     .is_costly = true,
     .cost = 5,
     .since = 4,
     .doc = "Also `n!`. It is 1 below 2, and overflows above 33.",
     .example = "factorial(5) = 120"},
};

constexpr operation gamma_rows[] = {
    {.name = "gamma",
     .spellings = "gamma",
     .signature = "(x: number as float64) -> float64 or error",
     .needs_host = true,
     .is_exact = false,
     .cost = 15,
     .since = 4,
     .invalid = "the operand is zero",
     .doc = "The gamma function. Zero is invalid.",
     .example = "gamma(5) = 24"},
    {.name = "lgamma",
     .spellings = "lgamma",
     .signature = "(x: number as float64) -> float64 or error",
     .needs_host = true,
     .is_exact = false,
     .cost = 12,
     .since = 4,
     .invalid = "the operand is zero",
     .doc = "The natural logarithm of its magnitude. Near its zeros below -2, it is only within "
            "1e-16.",
     .example = "lgamma(2) = 0"},
};

constexpr std::string_view title = "More numbers";

}  // namespace

constinit operation_group const number_theory{
    .title = title, .runtime_file = "ops/number_theory.hpp", .rows = whole_rows};
constinit operation_group const gamma_functions{
    .title = title, .runtime_file = "ops/gamma.hpp", .rows = gamma_rows};

}  // namespace jitform::ops
