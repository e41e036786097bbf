// `pow2_decompose`, one primitive with two results, and the functions that are made of it.
#include "graph/nested.hpp"
#include "graph/ops/groups.hpp"
#include "graph/ops/rules.hpp"
#include "types/names.hpp"

namespace jitform::ops {
namespace {

constexpr std::string_view scale_types =
    "float64, float32, float16, bfloat16, float8_e4m3fn, float8_e5m2 or float8_e8m0fnu";

bool is_any_float(data_type const& type) { return is_float(widened(type)); }

// The attributes are "scale_type", by default the operand's, and "mode", by default "down".
std::optional<typed_call> decompose_rule(operand_list operands, attribute_map const& attributes) {
  data_type const given = logical_type(operands[0]);
  auto const type = is_narrow_float(given) ? given : float_type(operands);
  if (!type) return std::nullopt;
  data_type const scale = attributes.contains("scale_type")
                              ? get_attribute<data_type>(attributes, "scale_type")
                              : *type;
  if (!is_any_float(scale)) {
    fail(error_code::type, "the scale of `pow2_decompose` is {}, not {}", scale_types,
         to_string(scale));
  }
  std::string const mode =
      attributes.contains("mode") ? get_attribute<std::string>(attributes, "mode") : "down";
  if (mode != "down" && mode != "up") {
    fail(error_code::type, "the mode of `pow2_decompose` is 'down' or 'up', got {}",
         to_string(scalar{mode}));
  }
  return typed_call{.operands = {*type},
                    .results = {scale, *type},
                    .type_arguments = {scale},
                    .numbers = {mode == "up"}};
}

std::string_view literal_text(expr const& argument, std::string_view what) {
  if (!is_literal(argument) || !is_text(argument.type())) {
    fail(error_code::type, "{} must be a text literal, got `{}`", what, to_string(argument));
  }
  return constant_of(argument)->text();
}

// SQL names a type in text, or as `bitcast` does, by a value of it.
data_type type_meant_by(expr const& argument) {
  if (!is_text(argument.type())) return logical_type(argument).element_type();
  std::string const name = folded(literal_text(argument, "the name of the scale's type"));
  for (data_type const& type :
       {float64, float32, float16, bfloat16, float8_e4m3fn, float8_e5m2, float8_e8m0fnu}) {
    if (name == to_string(type)) return type;
  }
  fail(error_code::type, "the scale of `pow2_decompose` is {}, not {}", scale_types,
       to_string(argument));
}

std::vector<expr> decomposed(operand_list operands, std::string_view mode) {
  attribute_map attributes;
  if (operands.size() > 1 && !is_null(operands[1].type())) {
    attributes.emplace("scale_type", type_meant_by(operands[1]));
  }
  if (mode != "down") attributes.emplace("mode", std::string{mode});
  return jitform::bind("pow2_decompose", {operands[0]}, attributes);
}

std::optional<expr> decompose(operand_list operands, attribute_map const&) {
  std::string const mode = operands.size() > 2
                               ? folded(literal_text(operands[2], "the mode of `pow2_decompose`"))
                               : "down";
  return make_struct({"scale", "mantissa"}, decomposed(operands, mode));
}

template <bool Up>
std::optional<expr> rounded(operand_list operands, attribute_map const&) {
  return decomposed(operands, Up ? "up" : "down").front();
}

constexpr operation rows[] = {
    {.name = "pow2_decompose",
     .signature = "(x: number) -> float",
     .attributes = "scale_type:type,mode:text",
     .sample_texts = "down",
     .rule = decompose_rule,
     .keeps_bits = true,
     .since = 2},
    {.name = "pow2_parts",
     .spellings = "pow2_decompose",
     .signature = "(x: number, scale_type: any?, mode: constant string?) -> struct",
     .expand = decompose,
     .in_duckdb = false,
     .doc = "A power of two, `.scale`, and a `.mantissa`, whose product is exactly the number. The "
            "type is a name like 'float16', a value of it, or NULL for the number's own.",
     .example = "pow2_decompose(-6e0, 'float8_e8m0fnu', 'up').mantissa = -0.75"},
    {.name = "pow2_round_down",
     .spellings = "pow2_round_down",
     .signature = "(x: number, scale_type: any?) -> float",
     .expand = rounded<false>,
     .in_duckdb = false,
     .doc = "The magnitude rounded down to a power of two: the scale of `pow2_decompose`.",
     .example = "pow2_round_down(0.3) = 0.25"},
    {.name = "pow2_round_up",
     .spellings = "pow2_round_up",
     .signature = "(x: number, scale_type: any?) -> float",
     .expand = rounded<true>,
     .in_duckdb = false,
     .doc = "The magnitude rounded up to a power of two.",
     .example = "pow2_round_up(0.3) = 0.5"},
};

}  // namespace

constinit operation_group const powers_of_two{
    .title = "Powers of two", .runtime_file = "ops/powers_of_two.hpp", .rows = rows};

}  // namespace jitform::ops
