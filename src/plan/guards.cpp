#include "plan/guards.hpp"

#include "plan/regions.hpp"

#include <algorithm>
#include <ranges>
#include <unordered_map>

namespace jitform {
namespace {

constexpr std::size_t most_terms = 4;

struct region_facts {
  std::size_t known_from = 0;  // The first place in the order where all its conditions are.
  std::optional<value_id> value;
};

class guard_finder {
 public:
  guard_finder(graph& target, stage_view const& view) : graph_{target}, view_{view} {}

  guard_map find(std::span<action const> order) && {
    for (std::size_t i = 0; i < order.size(); ++i) {
      if (order[i].what == action::verb::compute) places_[graph_.maker_id(order[i].value)] = i;
    }
    for (std::size_t i = order.size(); i-- > 0;) {
      if (order[i].what == action::verb::compute) {
        visit(order[i].value, i);
      } else if (auto const condition = order[i].only_where) {
        add_use(order[i].value, narrowed(every_row, *condition, reach::if_true));
      } else {
        add_use(order[i].value, every_row);
      }
    }
    return std::move(guards_);
  }

 private:
  void visit(value_id value, std::size_t place) {
    if (!view_.facts[value].costly) return;
    node const& made = graph_.maker(value);
    std::vector<region_id> regions;
    auto const is_known = [&](region_id id) { return regions_[id].known_from <= place; };
    for (region_id const use : uses_[graph_.maker_id(value)])
      join(regions, tree_.innermost(use, is_known));
    if (made.op->is_costly && !is_tensor_work(made) && regions.front() != every_row) {
      expr guard = value_of(regions.front());
      for (region_id const other : regions | std::views::drop(1)) guard = guard || value_of(other);
      guards_[value] = graph_.id_of(guard);
    }
    std::vector<value_id> const operands = view_.needs({.value = value});
    for (std::size_t i = 0; i < operands.size(); ++i) {
      for (region_id const outer : regions) {
        add_use(operands[i], narrowed(outer, made.operands.front(), reach_in_rows(made, i)));
      }
    }
  }

  void add_use(value_id value, region_id where) {
    if (view_.facts[value].costly) join(uses_[graph_.maker_id(value)], where);
  }

  void join(std::vector<region_id>& regions, region_id more) const {
    if (std::ranges::find(regions, more) != regions.end()) return;
    regions.push_back(more);
    if (regions.size() <= most_terms && std::ranges::find(regions, every_row) == regions.end())
      return;
    for (region_id const other : regions) more = tree_.enclosing(more, other);
    regions = {more};
  }

  region_id narrowed(region_id outer, value_id condition, reach test) {
    region_id const inner = tree_.within(outer, condition, test);
    if (inner == regions_.size()) {
      auto const place = places_.find(graph_.maker_id(condition));
      // A cheap condition waits for no guard, so the order can bring it forward as far as needed.
      bool const is_ready = place == places_.end() || !view_.facts[condition].costly;
      std::size_t const after = is_ready ? 0 : place->second + 1;
      regions_.push_back({.known_from = std::max(regions_[outer].known_from, after)});
    }
    return inner;
  }

  expr value_of(region_id wanted) {
    std::vector<region_id> missing;
    for (region_id id = wanted; id != every_row && !regions_[id].value; id = tree_[id].outer) {
      missing.push_back(id);
    }
    for (region_id const id : missing | std::views::reverse) {
      auto const outer = regions_[tree_[id].outer].value;
      expr const test = test_of(graph_.at(tree_[id].condition), tree_[id].test);
      regions_[id].value = graph_.id_of(outer ? graph_.at(*outer) && test : test);
    }
    return graph_.at(*regions_[wanted].value);
  }

  graph& graph_;
  stage_view const& view_;
  std::unordered_map<node_id, std::size_t> places_;
  std::unordered_map<node_id, std::vector<region_id>> uses_;
  region_tree tree_;
  std::vector<region_facts> regions_{1};
  guard_map guards_;
};

}  // namespace

guard_map add_guards(graph& target, stage_view const& view, std::span<action const> order) {
  graph::scope const here{target};
  target.stop_counting_nodes();
  return guard_finder{target, view}.find(order);
}

}  // namespace jitform
