#include "sql/computed_constants.hpp"

#include "graph/attributes.hpp"
#include "graph/ops/run_values.hpp"
#include "graph/promotion.hpp"
#include "graph/replay.hpp"
#include "types/type_traits.hpp"

#include <array>
#include <map>
#include <optional>
#include <set>
#include <vector>

namespace jitform::parser {
namespace {

// The nodes that it is made of, or nothing if its value can vary.
std::optional<std::set<node_id>> constant_nodes(graph const& source, value_id value) {
  constexpr std::size_t most_nodes = 256;
  std::set<node_id> found;
  for (std::vector waiting{value}; !waiting.empty();) {
    node_id const id = source.maker_id(waiting.back());
    waiting.pop_back();
    if (!found.insert(id).second) continue;
    node const& made = source.nodes()[id];
    if (made.is(operation_kind::input) || made.is(operation_kind::udf) ||
        ops::reads_run_values(made) || found.size() > most_nodes)
      return std::nullopt;
    waiting.insert(waiting.end(), made.operands.begin(), made.operands.end());
  }
  return found;
}

// Only integers and strings are ever asked for. Nothing if it fails, which is for a row to report.
std::optional<scalar> computed(expr const& value) try {
  graph const& source = graph::current();
  data_type const type = logical_type(value.type());
  if (constant_of(value) != nullptr || !(is_integer(type) || is_text(type)) ||
      !maker_of(value).open_loops.empty() || source.map_constants == nullptr)
    return std::nullopt;
  std::optional const nodes = constant_nodes(source, source.id_of(value));
  if (!nodes) return std::nullopt;

  // Its one input is only there to give it a row.
  auto const function =
      std::make_shared<graph>(std::vector<transform_input_spec>{{.type = int64}}, source.bounds());
  graph::scope const here{*function};
  std::map<value_id, expr> moved;
  for (node_id const id : *nodes) {
    node const& made = source.nodes()[id];
    std::vector<expr> operands;
    for (value_id const operand : made.operands) operands.push_back(moved.at(operand));
    for (value_id next = made.first_result; expr const& result : copy_node(made, operands))
      moved.emplace(next++, result);
  }
  function->outputs.push_back({.value = function->id_of(moved.at(source.id_of(value)))});
  return source.map_constants(function, std::array{scalar{std::int64_t{0}}}).front();
} catch (error const& why) {
  if (!why.row()) throw;
  return std::nullopt;
}

}  // namespace

expr call_with_constants(std::string_view name, list_view<expr> arguments) try {
  return call(name, arguments);
} catch (error const& why) {
  if (why.code() != error_code::type) throw;
  std::vector<expr> known;
  bool has_changed = false;
  for (expr const& argument : arguments) {
    std::optional const constant = computed(argument);
    known.push_back(constant ? expr{*constant} : argument);
    has_changed |= constant.has_value();
  }
  if (!has_changed) throw;
  return call(name, known);
}

}  // namespace jitform::parser
