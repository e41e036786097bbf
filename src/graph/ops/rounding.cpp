// Rounding of integers and floats.
#include "graph/ops/groups.hpp"
#include "graph/ops/rules.hpp"

namespace jitform::ops {
namespace {

// DuckDB has no floor or ceil of integers, so they become doubles.
std::optional<signature> to_whole_float(operand_list operands, attribute_map const& attributes) {
  if (is_decimal(logical_type(operands[0]))) return std::nullopt;
  return on_floats(operands, attributes);
}

// DuckDB has no round of unsigned integers either: they become int64, and uint64 a decimal.
template <bool Rounds>
std::optional<signature> to_places(operand_list operands, attribute_map const&) {
  auto type = arithmetic_type(operands.first(1));
  if (!type || is_decimal(*type) || (Rounds && *type == uint64)) return std::nullopt;
  if (Rounds && is_unsigned(*type)) type = int64;
  signature typed{.operands = {*type}, .results = {*type}};
  if (operands.size() == 2) {
    if (!converts_implicitly(operands[1], int32)) return std::nullopt;
    typed.operands.push_back(int32);
    typed.fails = raised_if(Rounds && is_integer(*type));
  }
  return typed;
}

constexpr std::string_view with_places = "a number, and optionally the decimal places as an int32";

constexpr operation rows[] = {
    {.name = "floor",
     .spellings = "floor",
     .operands = {1},
     .rule = to_whole_float,
     .takes = "a number",
     .doc = "Rounded down. An integer becomes a float64.",
     .example = "floor(-1.5e0) = -2"},
    {.name = "ceil",
     .spellings = "ceil,ceiling",
     .operands = {1},
     .rule = to_whole_float,
     .takes = "a number",
     .doc = "Rounded up. An integer becomes a float64.",
     .example = "ceil(-1.5e0) = -1"},
    {.name = "trunc",
     .spellings = "trunc",
     .operands = {1, 2},
     .rule = to_places<false>,
     .takes = with_places,
     .doc = "Rounded toward zero. Negative places are tens, hundreds and so on.",
     .example = "trunc(-1.79e0, 1) = -1.7"},
    {.name = "round",
     .spellings = "round",
     .operands = {1, 2},
     .rule = to_places<true>,
     .takes = with_places,
     .doc = "Rounded half away from zero. Negative places are tens, hundreds and so on.",
     .example = "round(1250, -2) = 1300"},
};

}  // namespace

constinit operation_group const rounding{
    .title = "Rounding", .runtime_file = "ops/rounding.hpp", .rows = rows};

}  // namespace jitform::ops
