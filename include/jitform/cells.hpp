// Cells: values with a fixed shape in every row, such as embeddings and weights. Every scalar
// operation maps over a cell; these are the ones that see its shape. docs/cells.md has the rules.
//
// Axes count within a cell, and from the end where negative. Nothing here sees or moves the rows.
#pragma once

#include <jitform/column.hpp>
#include <jitform/expr.hpp>

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

namespace jitform {

/// A view of `rows` cells of a `tensor` type, which lie one after another at `elements`.
JITFORM_API column_view cell_column(data_type const& type, std::int64_t rows, void const* elements,
                                    std::uint8_t const* validity = nullptr,
                                    std::shared_ptr<void const> owner = {});
/// The elements of all of a column's cells, as one flat column.
JITFORM_API column_view elements_of(column_view const& cells);

/// Extents, or the numbers of axes.
using axis_list = std::vector<std::int64_t>;

/// The same elements in the same order. One extent may be -1, for whatever is left.
JITFORM_API expr reshape(expr const& x, axis_list shape);
/// Axis `i` of the result is axis `axes[i]` of `x`. These four all bind `transpose`.
JITFORM_API expr permute(expr const& x, axis_list axes);
/// The axes in reverse.
JITFORM_API expr transpose(expr const& x);
JITFORM_API expr swapaxes(expr const& x, std::int64_t a, std::int64_t b);
JITFORM_API expr moveaxis(expr const& x, std::int64_t from, std::int64_t to);
/// Repeats `x` to fill `shape`. Its axis `i` becomes axis `axes[i]`, or by default its axes become
/// the last ones. Each has the extent that it lands on, or 1.
JITFORM_API expr broadcast(expr const& x, axis_list shape, std::optional<axis_list> axes = {});

/// These two remove the axis.
JITFORM_API expr reduce_sum(expr const& x, std::int64_t axis);
JITFORM_API expr reduce_max(expr const& x, std::int64_t axis);

/// Which axes a dot pairs. The result has the batch axes, then the rest of lhs's, then of rhs's.
struct dimension_numbers {
  axis_list lhs_contracting;
  axis_list rhs_contracting;
  axis_list lhs_batch;
  axis_list rhs_batch;
};

struct dot_options {
  /// By default lhs's last axis meets rhs's last but one, or its only one; and where both have
  /// several, the axes before the last two are batch axes.
  std::optional<dimension_numbers> dimensions;
  std::optional<data_type> preferred_element_type;
};

/// Sums of products, in any order. The result is by default of the type in which `*` would work.
JITFORM_API expr dot_general(expr const& lhs, expr const& rhs, dot_options const& options = {});

/// `jax.lax.scaled_dot`: the float32 sum of products of bf16(bf16(operand) * bf16(scale)), as a
/// bfloat16 or a float32. A scale covers blocks of the contracting axes, or is one number.
JITFORM_API expr scaled_dot(expr const& lhs, expr const& rhs,
                            std::optional<expr> const& lhs_scale = {},
                            std::optional<expr> const& rhs_scale = {},
                            dot_options const& options = {});

struct quantized {
  expr elements;
  expr scales;  ///< A float8_e8m0fnu for each block.
};

/// OCP microscaling, in blocks of 32 along `axis`. `type` is float8_e4m3fn or float8_e5m2.
JITFORM_API quantized quantize_blocks(expr const& x, data_type const& type, std::int64_t axis = -1);
/// Each element times its block's scale, as a float32.
JITFORM_API expr dequantize_blocks(expr const& elements, expr const& scales,
                                   std::int64_t axis = -1);

}  // namespace jitform
