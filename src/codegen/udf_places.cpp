#include "codegen/udf_places.hpp"

#include "codegen/facts.hpp"
#include "graph/attributes.hpp"

#include <algorithm>
#include <map>
#include <tuple>

namespace jitform {
namespace {

using place_id = std::size_t;
constexpr place_id every_row = 0;

class call_separator {
 public:
  explicit call_separator(graph& source) : graph_{source} {
    for (node const& made : source.nodes()) {
      calls_.push_back(made.is("udf") ||
                       std::ranges::any_of(made.operands, [&](value_id v) { return calls(v); }));
    }
  }

  // The rows of `outer` in which `condition` passes `test`.
  place_id within(place_id outer, value_id condition, reach test) {
    if (test == reach::always) return outer;
    auto const [found, is_new] = places_.try_emplace({outer, condition, test}, parents_.size());
    if (is_new) parents_.push_back(outer);
    return found->second;
  }

  // `value`, made of calls that only `where` and the places within it use.
  value_id placed(value_id value, place_id where) {
    struct visit {
      value_id value;
      place_id where;
      std::vector<expr> operands;
    };
    std::vector<visit> path{{value, where}};  // Not recursion: a chain can be as long as the graph.
    while (true) {
      visit& top = path.back();
      node const& made = graph_.maker(top.value);
      if (auto const done = find(top.value, top.where)) {
        path.pop_back();
        if (path.empty()) return *done;
        path.back().operands.push_back(graph_.at(*done));
      } else if (std::size_t const next = top.operands.size(); next < made.operands.size()) {
        place_id const inner = next == 0 ? top.where
                                         : within(top.where, graph_.id_of(top.operands.front()),
                                                  reach_in_rows(made, next));
        path.push_back({made.operands[next], inner});
      } else {
        copy(made, top.operands, top.where);
      }
    }
  }

 private:
  bool calls(value_id value) const { return calls_[graph_.maker_id(value)]; }

  std::optional<value_id> find(value_id value, place_id where) const {
    if (!calls(value)) return value;
    value_id const first = graph_.maker(value).first_result;
    for (;; where = parents_[where]) {
      if (auto const found = copies_.find({first, where}); found != copies_.end())
        return found->second + (value - first);
      if (where == every_row) return std::nullopt;
    }
  }

  void copy(node const& made, operand_list operands, place_id where) {
    auto const earlier = copies_.lower_bound({made.first_result, every_row});
    if (has_side_effects(made.attributes) && earlier != copies_.end() &&
        earlier->first.first == made.first_result) {
      fail(error_code::unsupported,
           "one call of a UDF with user data cannot serve several branches. Call it in each");
    }
    attribute_map attributes = made.attributes;
    if (made.is("udf") && where != every_row)
      attributes["place"] = static_cast<std::int64_t>(where);
    copies_[{made.first_result, where}] =
        graph_.id_of(graph_.add(*made.op, operands, attributes, made.typed).front());
  }

  graph& graph_;
  std::vector<bool> calls_;  // For each node, whether it depends on a UDF.
  std::vector<place_id> parents_{every_row};
  std::map<std::tuple<place_id, value_id, reach>, place_id> places_;
  std::map<std::pair<value_id, place_id>, value_id> copies_;
};

}  // namespace

void separate_udf_calls(graph& source) {
  call_separator separator{source};
  place_id kept = every_row;
  if (source.filter) {
    source.filter = separator.placed(*source.filter, every_row);
    kept = separator.within(every_row, *source.filter, reach::if_true);
  }
  for (graph_output& output : source.outputs) output.value = separator.placed(output.value, kept);
}

}  // namespace jitform
