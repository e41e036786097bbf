#include "plan/lowering.hpp"

#include "graph/cells.hpp"
#include "graph/ops/categories.hpp"
#include "graph/replay.hpp"
#include "plan/category_orders.hpp"
#include "plan/facts.hpp"
#include "plan/lower_product.hpp"
#include "plan/plain_strings.hpp"
#include "types/type_traits.hpp"

#include <fmt/core.h>

#include <map>
#include <utility>

namespace jitform {
namespace {

// The last constant tensors on each way to an output. A column cannot hold tensors of booleans.
std::vector<value_id> foldable_values(graph const& source) {
  graph_facts const facts{source};
  std::vector<bool> needed(source.value_count());
  for (graph_output const& output : source.outputs) needed[output.value] = true;
  if (source.filter) needed[*source.filter] = true;
  std::vector<value_id> found;
  for (auto value = static_cast<value_id>(needed.size()); value-- > 0;) {
    if (!needed[value]) continue;
    node const& made = source.maker(value);
    if (facts[value].constant && is_tensor_work(made) &&
        !is_boolean(source.type(value).element_type())) {
      found.push_back(value);
    } else {
      for (value_id const operand : made.operands) needed[operand] = true;
    }
  }
  return found;
}

}  // namespace

lowered_graph lower(graph const& source, lowering wanted) {
  lowered_graph result;
  // A decomposition may use composites too, which the next round finds.
  for (bool has_opened = true; std::exchange(has_opened, false);) {
    graph const& last = result.source ? *result.source : source;
    auto next = std::make_shared<graph>(source.inputs(), source.bounds());
    graph_facts facts{*next};
    json_eraser erased;
    replay(last, *next, [&](node const& made, operand_list operands) {
      if (ops::is_category_rank(made)) return lower_category_rank(made, operands);
      if (made.op->open == nullptr) return copy_without_json(made, operands, erased);
      bool const is_refused = wanted == lowering::fallback && made.is(operation_kind::scaled_dot);
      auto const native = is_refused ? std::nullopt : as_product(made, operands, facts);
      if (made.is(operation_kind::dot) || made.is(operation_kind::scaled_dot)) {
        result.choices.push_back(fmt::format("{} giving {}: {}", made.op->name,
                                             to_string(made.typed.results.front()),
                                             native ? "native" : "fallback"));
      }
      has_opened |= !native;
      return native ? std::vector{*native} : made.op->open(operands, made.attributes);
    });
    result.source = std::move(next);
  }
  return result;
}

// A flat value is folded as a tensor of one, so that it stays data and the source does not hold it.
std::shared_ptr<graph> graph_of_constants(graph const& source, std::span<value_id const> values) {
  auto const wanted = std::make_shared<graph>(source);
  wanted->outputs.clear();
  wanted->filter.reset();
  {
    graph::scope const here{*wanted};
    for (value_id const value : values) {
      expr const x = wanted->at(value);
      wanted->outputs.push_back(
          {.value = wanted->id_of(is_tensor(x.type()) ? x : reshape(x, {1}))});
    }
  }
  auto alone = std::make_shared<graph>(std::vector<transform_input_spec>{}, source.bounds());
  replay(*wanted, *alone, copy_node);
  return alone;
}

std::shared_ptr<graph> fold_tensors(std::shared_ptr<graph> source, evaluator const& evaluate) {
  std::vector<value_id> const values = foldable_values(*source);
  if (values.empty()) return source;
  std::vector<scalar> const constants = evaluate(graph_of_constants(*source, values));
  if (constants.empty()) return source;

  std::map<value_id, scalar> known;
  for (std::size_t i = 0; i < values.size(); ++i) known.emplace(values[i], constants[i]);
  return replay(*source, [&](node const& made, operand_list operands) {
    std::vector<expr> results = copy_node(made, operands);
    for (value_id i = 0; i < results.size(); ++i) {
      if (auto const constant = known.find(made.first_result + i); constant != known.end())
        results[i] = reshape(constant->second, shape_of(results[i]));
    }
    return results;
  });
}

}  // namespace jitform
