// Exact functions of floats, and those that DuckDB defines as formulas of others.
#include "graph/ops/groups.hpp"
#include "graph/ops/rules.hpp"

namespace jitform::ops {
namespace {

std::optional<expr> round_even(operand_list operands, attribute_map const&) {
  expr const& x = operands[0];
  expr const& places = operands[1];
  expr const size = call("abs", {x});
  expr const scaled = size * jitform::bind("ten_to_the", {convert(places + 1, int32)})[0];
  // As `scaled % 10 == 5`, but it vectorises. Where the quotient is rounded, neither gives 5.
  expr const is_tie = scaled - 10 * call("floor", {scaled / 10}) == 5;
  expr const of_half = call("round", {x / 2, places}) * 2;
  return call("if", {is_tie, of_half, call("round", {x, places})});
}

std::optional<expr> floored_quotient(operand_list operands, attribute_map const&) {
  return call("floor", {operands[0] / operands[1]});
}

std::optional<expr> floored_rest(operand_list operands, attribute_map const&) {
  return operands[0] - operands[1] * call("fdiv", operands);
}

constexpr operation rows[] = {
    {.name = "round_even",
     .spellings = "round_even,roundbankers",
     .signature = "(x: number, n: int32) -> float",
     .expand = round_even,
     .doc = "Rounded to `n` places, and to an even digit where the next is a last 5.",
     .example = "round_even(2.5, 0) = 2"},
    {.name = "ten_to_the",
     .form = "pow(10, {})",
     .signature = "(exponent: integer as int32) -> float64",
     .since = 4},
    {.name = "even",
     .spellings = "even",
     .signature = "(x: number as float64) -> float64",
     .since = 4,
     .doc = "The nearest even number that is no nearer to zero.",
     .example = "even(-2.5) = -4"},
    {.name = "fdiv",
     .spellings = "fdiv",
     .signature = "(x: number, y: number) -> float",
     .expand = floored_quotient,
     .doc = "`floor(x / y)`.",
     .example = "fdiv(-7, 2) = -4"},
    {.name = "fmod",
     .spellings = "fmod",
     .signature = "(x: number, y: number) -> float",
     .expand = floored_rest,
     .doc = "`x - y * floor(x / y)`, which has the sign of `y`.",
     .example = "fmod(-7, 2) = 1"},
    {.name = "nextafter",
     .spellings = "nextafter",
     .signature = "(x: T, y: T) -> T for T: number as float",
     .since = 4,
     .doc = "The next float from `x` toward `y`.",
     .example = "nextafter(0, 1) = 5e-324"},
    {.name = "signbit",
     .spellings = "signbit",
     .signature = "(x: T) -> boolean for T: number as float",
     .keeps_bits = true,
     .since = 4,
     .doc = "Whether its sign is minus, as that of -0.0 is. A computed NaN has no sign.",
     .example = "signbit(-0e0)"},
};

}  // namespace

constinit operation_group const float_steps{
    .title = "More numbers", .runtime_file = "ops/float_steps.hpp", .rows = rows};

}  // namespace jitform::ops
