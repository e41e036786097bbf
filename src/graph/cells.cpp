#include "graph/cells.hpp"

#include "graph/attributes.hpp"
#include "types/type_traits.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

namespace jitform {
namespace {

bool is_null_constant(expr const& value) {
  scalar const* const constant = constant_of(value);
  return constant != nullptr && constant->is_null();
}

}  // namespace

std::string to_string(axis_span axes) { return fmt::format("[{}]", fmt::join(axes, ", ")); }

axis_list picked(axis_span values, axis_span axes) {
  axis_list result;
  for (std::int64_t const axis : axes) result.push_back(values[static_cast<std::size_t>(axis)]);
  return result;
}

axis_list counting(std::int64_t count, std::int64_t first) {
  axis_list result(static_cast<std::size_t>(std::max<std::int64_t>(count, 0)));
  std::iota(result.begin(), result.end(), first);
  return result;
}

axis_list joined(std::initializer_list<axis_span> parts) {
  axis_list result;
  for (axis_span const part : parts) result.insert(result.end(), part.begin(), part.end());
  return result;
}

axis_list inverse_of(axis_span axes) {
  axis_list result = counting(std::ssize(axes));
  std::ranges::sort(result, {}, [&](std::int64_t i) { return axes[static_cast<std::size_t>(i)]; });
  return result;
}

bool are_distinct_axes(axis_span axes, std::int64_t rank) {
  return std::ssize(axes) <= rank && std::ranges::all_of(axes, [&](std::int64_t axis) {
           return axis >= 0 && axis < rank && std::ranges::count(axes, axis) == 1;
         });
}

std::int64_t axis_of(expr const& value, std::int64_t axis) {
  if (axis < -rank_of(value) || axis >= rank_of(value)) {
    fail(error_code::type, "`{}` is {}, which has no axis {}. Axes count within a row's tensor",
         to_string(value), to_string(value.type()), axis);
  }
  return axis < 0 ? axis + rank_of(value) : axis;
}

std::vector<expr> with_ones_broadcast(operand_list operands) {
  std::vector<expr> result{operands.begin(), operands.end()};
  axis_list common;
  for (expr const& operand : operands) {
    axis_span const own = operand.type().shape();
    if (own.empty()) continue;
    if (common.empty()) common = shape_of(operand);
    if (own.size() != common.size()) return result;
    for (std::size_t axis = 0; axis < own.size(); ++axis) {
      if (common[axis] == 1) common[axis] = own[axis];
      if (own[axis] != 1 && own[axis] != common[axis]) return result;
    }
  }
  for (expr& operand : result) {
    if (is_tensor(operand.type())) operand = broadcast(operand, common);
  }
  return result;
}

void map_over_cells(operation const& row, operand_list operands, attribute_map const& attributes,
                    typed_call& typed) {
  auto const has_cells = [](expr const& operand) { return is_tensor(operand.type()); };
  auto const first = std::ranges::find_if(operands, has_cells);
  if (row.sees_cells || first == operands.end()) return;

  for (expr const& operand : operands) {
    if (has_cells(operand) && shape_of(operand) != shape_of(*first)) {
      fail(error_code::type, "`{}` cannot take tensors of {} and of {}. Broadcast one to the other",
           usual_spelling(row), to_string(first->type().shape()),
           to_string(operand.type().shape()));
    }
  }
  auto const* const function =
      row.kind == operation_kind::udf ? find_attribute<udf>(attributes, "code") : nullptr;
  if (function != nullptr && (function->has_user_data || function->null_aware)) {
    fail(error_code::unsupported, "a UDF that takes user data or nulls cannot map over tensors");
  }
  if (row.catches || typed.fails == failure::made_null ||
      std::ranges::any_of(operands, is_null_constant)) {
    fail(error_code::type,
         "`{}` is {}, and TRY, TRY_CAST, NULLIF, NULL and a CASE without ELSE could put a null "
         "inside a tensor",
         to_string(*first), to_string(first->type()));
  }
  for (data_type& result : typed.results) result = tensor(result, shape_of(*first));
}

}  // namespace jitform
