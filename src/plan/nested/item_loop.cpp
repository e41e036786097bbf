#include "plan/nested/item_loop.hpp"

#include "graph/nested.hpp"
#include "graph/promotion.hpp"
#include "plan/nested/operations.hpp"

#include <utility>

namespace jitform::nested {
namespace {

std::vector<expr> add_loop(item_loop const& turns, attribute_map attributes, typed_call typed) {
  std::vector operands{turns.index};
  operands.insert(operands.end(), turns.items.begin(), turns.items.end());
  if (turns.condition) {
    // Its bitmap is then the mask of the turns to keep.
    operands.push_back(primitive("if_else", {*turns.condition, true, null_of(boolean)}));
    attributes.emplace("filters", true);
  }
  std::vector<expr> results = graph::current().add(loop, operands, attributes, std::move(typed));
  for (expr& result : results) result = only_with(presence(turns.index.operands().front()), result);
  return results;
}

}  // namespace

expr new_index(expr const& size) {
  return primitive("lambda_index", {size}, {{"loop", graph::current().unused_loop_number()}});
}

std::vector<expr> lists_of(item_loop const& turns) {
  typed_call typed;
  for (expr const& item : turns.items) typed.results.push_back(list_of(logical_type(item.type())));
  return add_loop(turns, {}, std::move(typed));
}

expr fill_output(item_loop const& turns, std::size_t output) {
  return presence(
      add_loop(turns, {{"output", static_cast<std::int64_t>(output)}}, {.results = {int64}})
          .front());
}

}  // namespace jitform::nested
