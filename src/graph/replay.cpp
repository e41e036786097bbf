#include "graph/replay.hpp"

namespace jitform {

std::vector<bool> live_nodes(graph const& source) {
  std::vector<bool> live(source.nodes().size());
  for (graph_output const& output : source.outputs) live[source.maker_id(output.value)] = true;
  if (source.filter) live[source.maker_id(*source.filter)] = true;
  for (std::size_t i = live.size(); i-- > 0;) {
    if (!live[i]) continue;
    for (value_id const operand : source.nodes()[i].operands) live[source.maker_id(operand)] = true;
  }
  return live;
}

std::vector<expr> copy_node(node const& made, operand_list operands) {
  return graph::current().add(*made.op, operands, made.attributes, made.typed);
}

void replay(graph const& source, graph& target, rebinder const& rebind) {
  graph::scope const here{target};
  target.map_constants = source.map_constants;
  target.read_type = source.read_type;
  std::vector<bool> const live = live_nodes(source);
  std::vector<value_id> moved(source.value_count());
  std::vector<expr> operands;
  for (std::size_t i = 0; i < live.size(); ++i) {
    if (!live[i]) continue;
    node const& made = source.nodes()[i];
    operands.clear();
    for (value_id const operand : made.operands) operands.push_back(target.at(moved[operand]));
    value_id id = made.first_result;
    for (expr const& result : rebind(made, operands)) moved[id++] = target.id_of(result);
  }
  for (graph_output const& output : source.outputs)
    target.outputs.push_back({output.name, moved[output.value]});
  if (source.filter) target.filter = moved[*source.filter];
}

std::shared_ptr<graph> replay(graph const& source, rebinder const& rebind) {
  auto target = std::make_shared<graph>(source.inputs(), source.bounds());
  replay(source, *target, rebind);
  return target;
}

}  // namespace jitform
