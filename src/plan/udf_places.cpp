#include "plan/udf_places.hpp"

#include "graph/attributes.hpp"
#include "graph/replay.hpp"
#include "plan/facts.hpp"
#include "plan/regions.hpp"

#include <algorithm>
#include <map>
#include <ranges>
#include <utility>

namespace jitform {
namespace {

class call_separator {
 public:
  explicit call_separator(graph& source) : graph_{source} {
    for (node const& made : source.nodes()) {
      calls_.push_back(made.is(operation_kind::udf) ||
                       std::ranges::any_of(made.operands, [&](value_id v) { return calls(v); }));
    }
  }

  void separate() {
    region_id kept = every_row;
    if (graph_.filter) {
      kept = places_.within(every_row, *graph_.filter, reach::if_true);
      add_use(*graph_.filter, every_row);
    }
    for (graph_output const& output : graph_.outputs) add_use(output.value, kept);
    for (node const& made : graph_.nodes() | std::views::reverse) pass_on_uses(made);

    if (graph_.filter) graph_.filter = placed(*graph_.filter, every_row);
    for (graph_output& output : graph_.outputs) output.value = placed(output.value, kept);
  }

  value_id merged(value_id value) {
    if (!calls(value)) return value;
    node const& made = graph_.maker(value);
    auto const uses = uses_.find(graph_.maker_id(value));
    if (uses == uses_.end()) {  // Lowering has left it without a use, as it may a reshape.
      std::vector<expr> operands;
      for (value_id const operand : made.operands) operands.push_back(graph_.at(merged(operand)));
      return graph_.id_of(copy_node(made, operands)[value - made.first_result]);
    }
    expr all = graph_.at(placed(value, uses->second.front()));
    for (region_id const use : uses->second | std::views::drop(1))
      all = call("if", {rows_of(use), graph_.at(placed(value, use)), all});
    return graph_.id_of(all);
  }

 private:
  expr rows_of(region_id where) {
    expr all = scalar{true};
    while (where != every_row) {
      region const part = places_[where];
      all = test_of(graph_.at(placed(part.condition, part.outer)), part.test) && all;
      where = part.outer;
    }
    return all;
  }

  bool calls(value_id value) const { return calls_[graph_.maker_id(value)]; }

  void add_use(value_id value, region_id where) {
    if (calls(value)) uses_[graph_.maker_id(value)].push_back(where);
  }

  auto in_order() const {
    return [this](region_id a, region_id b) { return places_.precedes(a, b); };
  }

  // The same rows in few places: one takes in those within it, and a choice's two arms are one.
  std::vector<region_id> fewest(std::vector<region_id> uses) const {
    std::ranges::sort(uses, in_order());
    std::vector<region_id> kept;
    auto const completes_last = [&](region const& arm) {
      return !kept.empty() && arm.test == reach::unless_true &&
             places_[kept.back()] == region{arm.outer, arm.condition, reach::if_true};
    };
    for (region_id use : uses) {
      if (!kept.empty() && places_.holds(kept.back(), use)) continue;
      while (completes_last(places_[use])) {
        use = places_[use].outer;
        while (!kept.empty() && places_.holds(use, kept.back())) kept.pop_back();
      }
      kept.push_back(use);
    }
    return kept;
  }

  // Nests of branches can double the copies at each level, so they are held to a multiple of what
  // was written.
  void count_copies(std::size_t more) {
    constexpr std::int64_t copies_per_node = 8;
    constexpr std::int64_t share_of_limit = 100;
    std::int64_t const limit = graph_.bounds().nodes;
    std::int64_t const most =
        std::min(limit, std::max(limit / share_of_limit, copies_per_node * std::ssize(calls_)));
    copy_count_ += more;
    if (std::cmp_less_equal(copy_count_, most)) return;
    fail_over_limit(
        "nodes",
        "with a call for each branch that uses a UDF, the program has more than {} further "
        "operations. Split it, or raise limits.nodes",
        most);
  }

  void pass_on_uses(node const& made) {
    auto const found = uses_.find(graph_.maker_id(made.first_result));
    if (found == uses_.end()) return;
    std::vector<region_id> const& uses = found->second = fewest(std::move(found->second));
    if (uses.size() > 1 && !is_deterministic(made)) {
      fail(error_code::unsupported,
           "one call of a UDF with user data cannot serve several branches. Call it in each");
    }
    count_copies(uses.size() - 1);
    for (region_id const use : uses) {
      for (std::size_t i = 0; i < made.operands.size(); ++i)
        add_use(made.operands[i],
                places_.within(use, made.operands.front(), reach_in_rows(made, i)));
    }
  }

  // The one of a value's uses that holds `where`.
  region_id home(value_id value, region_id where) const {
    if (!calls(value)) return every_row;
    return *std::prev(
        std::ranges::upper_bound(uses_.at(graph_.maker_id(value)), where, in_order()));
  }

  // `value`, made of the calls that serve `where`.
  value_id placed(value_id value, region_id where) {
    struct visit {
      value_id value;
      region_id where;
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
        region_id const inner =
            places_.within(top.where, made.operands.front(), reach_in_rows(made, next));
        path.push_back({made.operands[next], home(made.operands[next], inner)});
      } else {
        copy(made, top.operands, top.where);
      }
    }
  }

  std::optional<value_id> find(value_id value, region_id where) const {
    if (!calls(value)) return value;
    value_id const first = graph_.maker(value).first_result;
    auto const found = copies_.find({first, where});
    if (found == copies_.end()) return std::nullopt;
    return found->second + (value - first);
  }

  void copy(node const& made, operand_list operands, region_id where) {
    attribute_map attributes = made.attributes;
    if (made.is(operation_kind::udf) && where != every_row)
      attributes["place"] = static_cast<std::int64_t>(where);
    copies_[{made.first_result, where}] =
        graph_.id_of(graph_.add(*made.op, operands, attributes, made.typed).front());
  }

  graph& graph_;
  std::vector<bool> calls_;  // For each node, whether it depends on a UDF.
  region_tree places_;
  std::map<node_id, std::vector<region_id>> uses_;  // No two of a node's have the same rows.
  std::size_t copy_count_ = 0;
  std::map<std::pair<value_id, region_id>, value_id> copies_;
};

}  // namespace

void separate_udf_calls(graph& source, std::span<value_id> observed) {
  source.stop_counting_nodes();
  graph::scope const here{source};
  call_separator separator{source};
  separator.separate();
  for (value_id& value : observed) value = separator.merged(value);
}

}  // namespace jitform
