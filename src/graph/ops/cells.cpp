// The primitives that rearrange a cell or reduce one of its axes. The first three have no function
// in runtime/: they only change where an element is read from.
#include "graph/cells.hpp"

#include "graph/ops/groups.hpp"
#include "graph/ops/rules.hpp"

#include <algorithm>

namespace jitform::ops {
namespace {

typed_call with_shape(expr const& operand, data_type const& element, axis_list shape) {
  return {.operands = {logical_type(operand)}, .results = {tensor(element, std::move(shape))}};
}

std::optional<typed_call> reshape_rule(operand_list operands, attribute_map const& attributes) {
  auto const& shape = get_attribute<axis_list>(attributes, "shape");
  typed_call typed = with_shape(operands[0], logical_type(operands[0]), shape);
  if (size_of(shape) != size_of(operands[0].type().shape())) {
    fail(error_code::type, "a tensor of {} cannot be reshaped to {}",
         to_string(operands[0].type().shape()), to_string(shape));
  }
  return is_tensor(operands[0].type()) || !shape.empty() ? std::optional{typed} : std::nullopt;
}

std::optional<typed_call> transpose_rule(operand_list operands, attribute_map const& attributes) {
  auto const& axes = get_attribute<axis_list>(attributes, "axes");
  axis_span const shape = operands[0].type().shape();
  if (shape.empty()) return std::nullopt;
  if (axes.size() != shape.size() || !are_distinct_axes(axes, std::ssize(shape))) {
    fail(error_code::type, "{} is not an order of the axes of a tensor of {}", to_string(axes),
         to_string(shape));
  }
  return with_shape(operands[0], logical_type(operands[0]), picked(shape, axes));
}

std::optional<typed_call> broadcast_rule(operand_list operands, attribute_map const& attributes) {
  auto const& shape = get_attribute<axis_list>(attributes, "shape");
  auto const& axes = get_attribute<axis_list>(attributes, "axes");
  axis_span const from = operands[0].type().shape();
  auto const fits = [](std::int64_t own, std::int64_t target) { return own == target || own == 1; };
  if (shape.empty() || !are_distinct_axes(axes, std::ssize(shape)) ||
      !std::ranges::is_sorted(axes) || !std::ranges::equal(from, picked(shape, axes), fits)) {
    fail(error_code::type, "a tensor of {} cannot be broadcast to {} on the axes {}",
         to_string(from), to_string(shape), to_string(axes));
  }
  return with_shape(operands[0], logical_type(operands[0]), shape);
}

typed_call reduced(expr const& operand, data_type const& type, attribute_map const& attributes) {
  axis_list shape = shape_of(operand);
  shape.erase(shape.begin() + axis_of(operand, get_attribute<std::int64_t>(attributes, "axis")));
  // The loop widens each element. After a cast, a replay would make the sum wider still.
  return {.operands = {widened(logical_type(operand))},
          .results = {tensor(type, shape)},
          .type_arguments = {type}};
}

// A sum has room for the most elements that a cell can have, so no order of adding overflows.
std::optional<typed_call> sum_rule(operand_list operands, attribute_map const& attributes) {
  constexpr int digits_of_a_count = 10;
  data_type type = widened(logical_type(operands[0]));
  if (is_boolean(type) || (is_integer(type) && bit_width(type) < 64)) {
    type = int64;
  } else if (is_integer(type) || is_decimal(type)) {
    if (as_decimal(type).precision() + digits_of_a_count > max_decimal_digits) return std::nullopt;
    type = decimal128(max_decimal_digits, type.scale());
  } else if (!is_float(type)) {
    return std::nullopt;
  }
  return reduced(operands[0], type, attributes);
}

std::optional<typed_call> extreme_rule(operand_list operands, attribute_map const& attributes) {
  return reduced(operands[0], widened(logical_type(operands[0])), attributes);
}

constexpr operation rows[] = {
    {.name = "reshape",
     .kind = operation_kind::reshape,
     .signature = "(x: tensor(any)) -> tensor(any)",
     .attributes = "shape:integers",
     .rule = reshape_rule,
     .keeps_bits = true,
     .sees_cells = true,
     .since = 2},
    {.name = "transpose",
     .kind = operation_kind::transpose,
     .signature = "(x: tensor(any)) -> tensor(any)",
     .attributes = "axes:integers",
     .rule = transpose_rule,
     .keeps_bits = true,
     .sees_cells = true,
     .since = 2},
    {.name = "broadcast",
     .kind = operation_kind::broadcast,
     .signature = "(x: any) -> tensor(any)",
     .attributes = "shape:integers,axes:integers",
     .rule = broadcast_rule,
     .keeps_bits = true,
     .sees_cells = true,
     .since = 2},
    {.name = "reduce_sum",
     .kind = operation_kind::reduction,
     .signature =
         "(x: tensor(boolean|number)) -> tensor(number) where a decimal has at most 28 digits",
     .attributes = "axis:integer",
     .rule = sum_rule,
     .sees_cells = true,
     .since = 2},
    {.name = "reduce_max",
     .kind = operation_kind::reduction,
     .signature = "(x: tensor(any)) -> tensor(any)",
     .attributes = "axis:integer",
     .rule = extreme_rule,
     .sees_cells = true,
     .since = 2},
    {.name = "reduce_min",
     .kind = operation_kind::reduction,
     .signature = "(x: tensor(any)) -> tensor(any)",
     .attributes = "axis:integer",
     .rule = extreme_rule,
     .sees_cells = true,
     .since = 4},
};

}  // namespace

constinit operation_group const cells{
    .title = "Tensors", .runtime_file = "ops/reductions.hpp", .rows = rows};

}  // namespace jitform::ops
