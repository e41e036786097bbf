// Casts among booleans, integers and floats. Other families have their own rows spelled "cast".
#include "graph/ops/groups.hpp"
#include "graph/ops/rules.hpp"

namespace jitform::ops {
namespace {

bool is_plain(data_type const& type) {
  return is_boolean(type) || is_integer(type) || is_float(type);
}

bool can_overflow(data_type const& from, data_type const& to) {
  if (is_boolean(from) || is_boolean(to)) return false;
  if (is_float(to)) return from == float64 && to == float32;
  if (is_float(from)) return true;
  return !range_of(to).holds(range_of(from).min) || !range_of(to).holds(range_of(from).max);
}

std::optional<typed_call> cast_rule(operand_list operands, attribute_map const& attributes) {
  data_type from = logical_type(operands[0]);
  auto const& to = get_attribute<data_type>(attributes, "to");
  if (is_narrow_float(from) && !is_float(to)) {
    // The least values of these two are subnormal as a float32, and a CPU may read those as zero.
    from = from == bfloat16 || from == float8_e8m0fnu ? float64 : float32;
  }
  if (!is_plain(from) || !is_plain(to)) return std::nullopt;
  return typed_call{.operands = {from},
                    .results = {to},
                    .type_arguments = {to},
                    .fails = cast_failure(attributes, can_overflow(from, to))};
}

std::optional<typed_call> from_null(operand_list operands, attribute_map const& attributes) {
  auto const& to = get_attribute<data_type>(attributes, "to");
  if (!is_null(logical_type(operands[0])) || !(is_flat(to) || is_nested(to))) return std::nullopt;
  return typed_call{.operands = {null}, .results = {to}, .type_arguments = {to}};
}

constexpr operation rows[] = {
    {.name = "null_cast",
     .kind = operation_kind::cast,
     .spellings = "cast",
     .form = "CAST({} AS type)",
     .signature = "(x: null) -> any",
     .attributes = cast_attributes,
     .rule = from_null},
    {.name = "cast",
     .kind = operation_kind::cast,
     .spellings = "cast",
     .form = "CAST({} AS type)",
     .signature = "(x: boolean|integer|float) -> boolean|integer|float",
     .attributes = cast_attributes,
     .rule = cast_rule,
     .invalid = "the value is NaN",
     .doc = "Also `x::type`. A float rounds half to even on its way to an integer. `TRY_CAST` "
            "gives null where this fails.",
     .example = "CAST(2.5e0 AS INTEGER) = 2"},
};

}  // namespace

constinit operation_group const casts{
    .title = "Casts", .runtime_file = "ops/casts.hpp", .rows = rows};

}  // namespace jitform::ops
