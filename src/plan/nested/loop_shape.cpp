#include "plan/nested/loop_shape.hpp"

#include "graph/attributes.hpp"
#include "plan/facts.hpp"
#include "types/fail.hpp"
#include "types/stop.hpp"

#include <unordered_set>

namespace jitform {

bool is_fold(node const& loop) {
  return loop.op == find_primitive("fold") || has_flag(loop.attributes, "folds");
}

loop_shape shape_of_loop(graph const& source, graph_facts const& facts, node const& loop) {
  check_stop();
  node_id const index = source.maker_id(loop.operands.front());
  std::size_t const states = is_fold(loop) ? loop.typed.results.size() : 0;
  std::span const operands{loop.operands};
  loop_shape shape{.size = source.nodes()[index].operands.front(),
                   .results = operands.subspan(1 + states)};
  shape.sources.push_back(shape.size);

  // The states, if there are any, and then the results.
  std::vector<value_id> found(operands.begin() + 1, operands.end());
  std::unordered_set<value_id> seen;
  for (std::size_t next = 0; next < found.size(); ++next) {
    value_id const value = found[next];
    if (!seen.insert(value).second) continue;
    node const& made = source.maker(value);
    if (made.open_loops.empty() || made.open_loops.back() < index) {
      if (!facts[value].uniform || is_computed_once(facts[value])) shape.captures.push_back(value);
    } else if (is_parameter(made) && made.open_loops.back() == index) {
      if (made.is(operation_kind::lambda_state) && next >= states)
        fail(error_code::spec, "a lambda's parameter is used outside that lambda");
      shape.parameters.push_back(value);
      if (made.operands.size() > 1) shape.sources.push_back(made.operands.back());
    } else {
      shape.needs_guard |=
          made.is(operation_kind::udf) || !is_deterministic(made) || takes_a_size(source, made);
      found.insert(found.end(), made.operands.begin(), made.operands.end());
    }
  }
  return shape;
}

}  // namespace jitform
