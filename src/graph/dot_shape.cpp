#include "graph/dot_shape.hpp"

#include "graph/attributes.hpp"

#include <algorithm>

namespace jitform {
namespace {

dot_side side_of(std::string_view name, axis_span shape, axis_list const& batch,
                 axis_list const& contracting) {
  axis_list const paired = joined({batch, contracting});
  if (!are_distinct_axes(paired, std::ssize(shape))) {
    fail(error_code::spec,
         "{} has the shape {}, so its batch dimensions {} and contracting dimensions {} are out of "
         "range or repeated",
         name, to_string(shape), to_string(batch), to_string(contracting));
  }
  axis_list free = counting(std::ssize(shape));
  std::erase_if(free, [&](std::int64_t axis) { return std::ranges::count(paired, axis) != 0; });
  return {{shape.begin(), shape.end()}, batch, contracting, free};
}

void check_pairs(std::string_view kind, axis_span lhs, axis_span rhs) {
  if (std::ranges::equal(lhs, rhs)) return;
  fail(error_code::spec, "the {} dimensions differ in {}: lhs has the sizes {}, and rhs {}", kind,
       lhs.size() == rhs.size() ? "size" : "number", to_string(lhs), to_string(rhs));
}

}  // namespace

dimension_numbers usual_dimensions(std::int64_t lhs_rank, std::int64_t rhs_rank) {
  bool const has_batch = lhs_rank > 2 && rhs_rank > 2;
  return {.lhs_contracting = {lhs_rank - 1},
          .rhs_contracting = {std::max<std::int64_t>(rhs_rank - 2, 0)},
          .lhs_batch = counting(has_batch ? lhs_rank - 2 : 0),
          .rhs_batch = counting(has_batch ? rhs_rank - 2 : 0)};
}

dot_shape shape_of_dot(axis_span lhs, axis_span rhs, dimension_numbers const& dimensions) {
  if (lhs.empty() || rhs.empty()) {
    fail(error_code::spec, "a dot takes tensors of one axis or more, got the shapes {} and {}",
         to_string(lhs), to_string(rhs));
  }
  dot_shape dot{side_of("lhs", lhs, dimensions.lhs_batch, dimensions.lhs_contracting),
                side_of("rhs", rhs, dimensions.rhs_batch, dimensions.rhs_contracting)};
  check_pairs("batch", dot.lhs.extents(dot.lhs.batch), dot.rhs.extents(dot.rhs.batch));
  check_pairs("contracting", dot.lhs.extents(dot.lhs.contracting),
              dot.rhs.extents(dot.rhs.contracting));
  return dot;
}

void check_scale(std::string_view name, dot_side const& side, axis_span scale) {
  if (scale.empty()) return;
  auto const refuse = [&](std::string_view why) {
    fail(error_code::spec, "{0} has the shape {1}, and {0}_scale {2}: {3}", name,
         to_string(side.shape), to_string(scale), why);
  };
  if (scale.size() != side.shape.size()) refuse("their ranks differ");
  for (std::size_t axis = 0; axis < scale.size(); ++axis) {
    std::int64_t const size = side.shape[axis];
    if (std::ranges::count(side.contracting, static_cast<std::int64_t>(axis)) == 0) {
      if (scale[axis] != size)
        refuse(fmt::format("dimension {} is not contracted, so its sizes must be equal", axis));
    } else if (scale[axis] < 1 || size % scale[axis] != 0) {
      refuse(fmt::format("{} does not divide the contracting size {}", scale[axis], size));
    } else if (size / scale[axis] < 2) {
      refuse(
          fmt::format("{} must divide the contracting size {} at least twice", scale[axis], size));
    }
  }
}

attribute_map as_attributes(dimension_numbers const& dimensions) {
  return {{"lhs_contracting", dimensions.lhs_contracting},
          {"rhs_contracting", dimensions.rhs_contracting},
          {"lhs_batch", dimensions.lhs_batch},
          {"rhs_batch", dimensions.rhs_batch}};
}

dot_call::dot_call(operand_list operands, attribute_map const& attributes)
    : lhs{operands[0]},
      rhs{operands[1]},
      dimensions{get_attribute<axis_list>(attributes, "lhs_contracting"),
                 get_attribute<axis_list>(attributes, "rhs_contracting"),
                 get_attribute<axis_list>(attributes, "lhs_batch"),
                 get_attribute<axis_list>(attributes, "rhs_batch")},
      shape{shape_of_dot(lhs.type().shape(), rhs.type().shape(), dimensions)} {
  bool const scales_lhs = has_flag(attributes, "lhs_scaled");
  bool const scales_rhs = has_flag(attributes, "rhs_scaled");
  if (std::ssize(operands) != 2 + scales_lhs + scales_rhs) {
    fail(error_code::type, "a dot with {} scales cannot have {} operands", scales_lhs + scales_rhs,
         operands.size());
  }
  if (scales_lhs) check_scale("lhs", shape.lhs, lhs_scale.emplace(operands[2]).type().shape());
  if (scales_rhs) check_scale("rhs", shape.rhs, rhs_scale.emplace(operands.back()).type().shape());
}

}  // namespace jitform
