#include "codegen/udf_places.hpp"

#include "codegen/facts.hpp"
#include "graph/attributes.hpp"

#include <algorithm>
#include <map>
#include <ranges>
#include <utility>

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

  void separate() {
    place_id kept = every_row;
    if (graph_.filter) {
      kept = within(every_row, *graph_.filter, reach::if_true);
      add_use(*graph_.filter, every_row);
    }
    for (graph_output const& output : graph_.outputs) add_use(output.value, kept);
    for (node const& made : graph_.nodes() | std::views::reverse) pass_on_uses(made);

    if (graph_.filter) graph_.filter = placed(*graph_.filter, every_row);
    for (graph_output& output : graph_.outputs) output.value = placed(output.value, kept);
  }

 private:
  // The rows of `outer` in which `condition` passes `test`.
  struct place {
    place_id outer = every_row;
    value_id condition = 0;
    reach test = reach::always;
    auto operator<=>(place const&) const = default;
  };

  bool calls(value_id value) const { return calls_[graph_.maker_id(value)]; }

  place_id within(place_id outer, value_id condition, reach test) {
    if (test == reach::always) return outer;
    auto const [found, is_new] = known_.try_emplace({outer, condition, test}, places_.size());
    if (is_new) places_.push_back(found->first);
    return found->second;
  }

  bool holds(place_id outer, place_id inner) const {
    while (inner > outer) inner = places_[inner].outer;
    return inner == outer;
  }

  // Keeps the list short: a place takes in those within it, and a choice's two arms are one.
  void add_use(value_id value, place_id where) {
    if (!calls(value)) return;
    std::vector<place_id>& uses = uses_[graph_.maker_id(value)];
    if (std::ranges::any_of(uses, [&](place_id use) { return holds(use, where); })) return;
    std::erase_if(uses, [&](place_id use) { return holds(where, use); });
    auto const is_other_arm = [&](place_id use) {
      auto const [first, second] = std::minmax(places_[use], places_[where]);
      return first.test == reach::if_true &&
             second == place{first.outer, first.condition, reach::unless_true};
    };
    if (std::ranges::any_of(uses, is_other_arm)) {
      add_use(value, places_[where].outer);
    } else {
      uses.push_back(where);
    }
  }

  void pass_on_uses(node const& made) {
    if (!calls(made.first_result)) return;
    std::vector<place_id> const uses = uses_[graph_.maker_id(made.first_result)];
    if (uses.size() > 1 && has_side_effects(made.attributes)) {
      fail(error_code::unsupported,
           "one call of a UDF with user data cannot serve several branches. Call it in each");
    }
    copy_count_ += uses.size();
    if (std::cmp_greater(copy_count_, graph_.bounds().nodes)) {
      fail(error_code::limit,
           "with a call for each branch that uses a UDF, the program has more than {} operations. "
           "Split it, or raise program_options.limits.nodes",
           graph_.bounds().nodes);
    }
    for (place_id const use : uses) {
      for (std::size_t i = 0; i < made.operands.size(); ++i)
        add_use(made.operands[i], within(use, made.operands.front(), reach_in_rows(made, i)));
    }
  }

  // The one of a value's uses that holds `where`.
  place_id home(value_id value, place_id where) {
    if (!calls(value)) return every_row;
    return *std::ranges::find_if(uses_[graph_.maker_id(value)],
                                 [&](place_id use) { return holds(use, where); });
  }

  // `value`, made of the calls that serve `where`.
  value_id placed(value_id value, place_id where) {
    struct visit {
      value_id value;
      place_id where;
      std::vector<expr> operands;
    };
    // Not recursion: a chain can be as long as the graph.
    std::vector<visit> path{{value, home(value, where)}};
    while (true) {
      visit& top = path.back();
      node const& made = graph_.maker(top.value);
      if (auto const done = find(top.value, top.where)) {
        path.pop_back();
        if (path.empty()) return *done;
        path.back().operands.push_back(graph_.at(*done));
      } else if (std::size_t const next = top.operands.size(); next < made.operands.size()) {
        place_id const inner = within(top.where, made.operands.front(), reach_in_rows(made, next));
        path.push_back({made.operands[next], home(made.operands[next], inner)});
      } else {
        copy(made, top.operands, top.where);
      }
    }
  }

  std::optional<value_id> find(value_id value, place_id where) const {
    if (!calls(value)) return value;
    value_id const first = graph_.maker(value).first_result;
    auto const found = copies_.find({first, where});
    if (found == copies_.end()) return std::nullopt;
    return found->second + (value - first);
  }

  void copy(node const& made, operand_list operands, place_id where) {
    attribute_map attributes = made.attributes;
    if (made.is("udf") && where != every_row)
      attributes["place"] = static_cast<std::int64_t>(where);
    copies_[{made.first_result, where}] =
        graph_.id_of(graph_.add(*made.op, operands, attributes, made.typed).front());
  }

  graph& graph_;
  std::vector<bool> calls_;       // For each node, whether it depends on a UDF.
  std::vector<place> places_{1};  // Each comes after the one that it is within.
  std::map<place, place_id> known_;
  std::map<node_id, std::vector<place_id>> uses_;  // No two of a node's have the same rows.
  std::size_t copy_count_ = 0;
  std::map<std::pair<value_id, place_id>, value_id> copies_;
};

}  // namespace

void separate_udf_calls(graph& source) { call_separator{source}.separate(); }

}  // namespace jitform
