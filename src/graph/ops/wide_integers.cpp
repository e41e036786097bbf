#include "graph/ops/wide_integers.hpp"

#include "graph/attributes.hpp"
#include "graph/bind.hpp"
#include "graph/graph.hpp"
#include "graph/nested.hpp"
#include "graph/promotion.hpp"
#include "types/type_traits.hpp"

#include <algorithm>
#include <unordered_set>
#include <vector>

namespace jitform::ops {
namespace {

bool holds_decimals(data_type const& given) {
  data_type const type = logical_type(given.element_type());
  return is_decimal(type) ||
         (is_nested(type) && std::ranges::any_of(type.fields(), holds_decimals, &field::type));
}

// Whether it brings in a decimal of its own, rather than passing on or combining its operands.
bool makes_decimals(graph& source, node const& made, whole_constants constants) {
  if (scalar const* const constant = constant_of(made))
    return constant->type().scale() != 0 || constants == whole_constants::are_decimals;
  if (made.is(operation_kind::cast)) return !has_flag(made.attributes, "implicit");
  return made.operands.empty() || made.is(operation_kind::udf) ||
         constant_items(source.at(made.first_result)) != nullptr;
}

}  // namespace

bool is_wide_integer(expr const& value, whole_constants constants) {
  if (logical_type(value) != wide_integer()) return false;
  graph& source = graph::owner_of(value);
  std::unordered_set<value_id> seen;
  for (std::vector waiting{graph::id_in_owner(value)}; !waiting.empty();) {
    value_id const next = waiting.back();
    waiting.pop_back();
    if (!holds_decimals(source.type(next)) || !seen.insert(next).second) continue;
    node const& made = source.maker(next);
    if (makes_decimals(source, made, constants)) return false;
    waiting.insert(waiting.end(), made.operands.begin(), made.operands.end());
  }
  return true;
}

bool meet_as_wide_integers(operand_list operands, whole_constants constants) {
  auto const is_narrower = [](expr const& x) {
    return is_integer(logical_type(x)) || is_null(logical_type(x));
  };
  return !std::ranges::all_of(operands, is_narrower) &&
         std::ranges::all_of(operands, [&](expr const& x) {
           return is_narrower(x) || is_wide_integer(x, constants);
         });
}

}  // namespace jitform::ops
