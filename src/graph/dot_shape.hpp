// Which axes a dot pairs, checked against its operands. Each mistake is a `spec` error.
#pragma once

#include "graph/cells.hpp"

#include <optional>
#include <string_view>

namespace jitform {

/// One operand's shape, and its axes by their part in the dot.
struct dot_side {
  axis_list shape;
  axis_list batch;
  axis_list contracting;
  axis_list free;

  axis_list extents(axis_span axes) const { return picked(shape, axes); }
};

struct dot_shape {
  dot_side lhs;
  dot_side rhs;

  axis_list result() const {
    return joined({lhs.extents(lhs.batch), lhs.extents(lhs.free), rhs.extents(rhs.free)});
  }
};

/// What `dot_options::dimensions` is by default, for cells of these ranks.
dimension_numbers usual_dimensions(std::int64_t lhs_rank, std::int64_t rhs_rank);

dot_shape shape_of_dot(axis_span lhs, axis_span rhs, dimension_numbers const& dimensions);
/// `name` is "lhs" or "rhs". A scale without axes is one number, and always fits.
void check_scale(std::string_view name, dot_side const& side, axis_span scale);

attribute_map as_attributes(dimension_numbers const& dimensions);

/// The operands of a `dot_general` or a `scaled_dot`, by their parts.
struct dot_call {
  dot_call(operand_list operands, attribute_map const& attributes);

  expr lhs;
  expr rhs;
  std::optional<expr> lhs_scale;
  std::optional<expr> rhs_scale;
  dimension_numbers dimensions;
  dot_shape shape;
};

}  // namespace jitform
