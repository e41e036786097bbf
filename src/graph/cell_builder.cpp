// The builder's functions on cells. Each settles its defaults and its negative axes, and binds one
// primitive, so every way to spell an operation gives the same node.
#include <jitform/cells.hpp>

#include "graph/dot_shape.hpp"
#include "types/fail.hpp"
#include "types/type_traits.hpp"

#include <algorithm>

namespace jitform {
namespace {

attribute_map dot_attributes(expr const& lhs, expr const& rhs, dot_options const& options) {
  attribute_map attributes =
      as_attributes(options.dimensions.value_or(usual_dimensions(rank_of(lhs), rank_of(rhs))));
  if (options.preferred_element_type) attributes.emplace("type", *options.preferred_element_type);
  return attributes;
}

}  // namespace

expr reshape(expr const& x, axis_list shape) {
  if (auto const open = std::ranges::find(shape, -1); open != shape.end()) {
    std::int64_t left = size_of(x.type().shape());
    for (std::int64_t const extent : shape) left /= std::max<std::int64_t>(extent, 1);
    *open = std::max<std::int64_t>(left, 1);
  }
  return shape == shape_of(x) ? x : jitform::bind("reshape", {x}, {{"shape", shape}}).front();
}

expr permute(expr const& x, axis_list axes) {
  for (std::int64_t& axis : axes) axis = axis_of(x, axis);
  if (axes == counting(rank_of(x))) return x;
  return jitform::bind("transpose", {x}, {{"axes", axes}}).front();
}

expr transpose(expr const& x) {
  axis_list axes = counting(rank_of(x));
  std::ranges::reverse(axes);
  return permute(x, axes);
}

expr swapaxes(expr const& x, std::int64_t a, std::int64_t b) {
  axis_list axes = counting(rank_of(x));
  std::iter_swap(axes.begin() + axis_of(x, a), axes.begin() + axis_of(x, b));
  return permute(x, axes);
}

expr moveaxis(expr const& x, std::int64_t from, std::int64_t to) {
  axis_list axes = counting(rank_of(x));
  std::erase(axes, axis_of(x, from));
  axes.insert(axes.begin() + axis_of(x, to), axis_of(x, from));
  return permute(x, axes);
}

expr broadcast(expr const& x, axis_list shape, std::optional<axis_list> axes) {
  if (!axes) axes = counting(rank_of(x), std::ssize(shape) - rank_of(x));
  for (std::int64_t& axis : *axes)
    axis += axis < 0 && std::ssize(shape) >= rank_of(x) ? std::ssize(shape) : 0;
  if (shape == shape_of(x) && *axes == counting(rank_of(x))) return x;
  return jitform::bind("broadcast", {x}, {{"shape", std::move(shape)}, {"axes", *axes}}).front();
}

expr reduce_sum(expr const& x, std::int64_t axis) {
  return jitform::bind("reduce_sum", {x}, {{"axis", axis_of(x, axis)}}).front();
}

expr reduce_max(expr const& x, std::int64_t axis) {
  return jitform::bind("reduce_max", {x}, {{"axis", axis_of(x, axis)}}).front();
}

expr dot_general(expr const& lhs, expr const& rhs, dot_options const& options) {
  return jitform::bind("dot_general", {lhs, rhs}, dot_attributes(lhs, rhs, options)).front();
}

expr scaled_dot(expr const& lhs, expr const& rhs, std::optional<expr> const& lhs_scale,
                std::optional<expr> const& rhs_scale, dot_options const& options) {
  std::vector operands{lhs, rhs};
  attribute_map attributes = dot_attributes(lhs, rhs, options);
  for (auto const& [flag, scale] :
       {std::pair{"lhs_scaled", lhs_scale}, std::pair{"rhs_scaled", rhs_scale}}) {
    if (!scale) continue;
    operands.push_back(*scale);
    attributes.emplace(flag, true);
  }
  return jitform::bind("scaled_dot", operands, attributes).front();
}

quantized quantize_blocks(expr const& x, data_type const& type, std::int64_t axis) {
  auto const parts =
      jitform::bind("quantize_blocks", {x}, {{"type", type}, {"axis", axis_of(x, axis)}});
  return {parts[0], parts[1]};
}

expr dequantize_blocks(expr const& elements, expr const& scales, std::int64_t axis) {
  return jitform::bind("dequantize_blocks", {elements, scales}, {{"axis", axis_of(elements, axis)}})
      .front();
}

}  // namespace jitform
