#include "codegen/schedule.hpp"

#include "codegen/fusion.hpp"

#include <algorithm>

namespace jitform {
namespace {

// A store brings a pointer, and perhaps a bitmap, to keep in registers through the loop.
constexpr int launch_weight = 240;
constexpr int store_weight = 4;

}  // namespace

std::vector<value_id> stage_view::needs(action const& step) const {
  if (step.is_fill()) return work_of(*this, step).reads;
  if (step.what != action::verb::compute) return {step.value};
  std::vector<value_id> values = source.maker(step.value).operands;
  if (auto const guard = guards.find(step.value); guard != guards.end()) {
    values.insert(values.begin(), guard->second);
  }
  return values;
}

std::vector<action> in_order(stage_view const& view, std::span<action const> stores) {
  struct visit {
    action step;
    std::vector<value_id> waiting;  // The next to be done is last.
  };
  auto const visit_of = [&](action const& step) {
    std::vector<value_id> waiting = view.needs(step);
    // The deepest operand first keeps few values alive: a long CASE needs one at a time. But
    // costly work goes from the left, so that the conditions that guard it come before it.
    if (!view.facts[step.value].costly) {
      std::ranges::stable_sort(waiting, std::greater{},
                               [&](value_id v) { return view.facts[v].height; });
    }
    std::ranges::reverse(waiting);
    return visit{step, std::move(waiting)};
  };

  std::vector<action> order;
  std::unordered_set<value_id> seen;
  std::vector<visit> path;  // Not recursion: a chain can be as long as the graph.
  for (action const& store : stores) {
    path.push_back(visit_of(store));
    while (!path.empty()) {
      if (path.back().waiting.empty()) {
        order.push_back(path.back().step);
        path.pop_back();
        continue;
      }
      value_id const next = view.source.maker(path.back().waiting.back()).first_result;
      path.back().waiting.pop_back();
      if (!view.is_leaf(next) && seen.insert(next).second)
        path.push_back(visit_of({.value = next}));
    }
  }
  return order;
}

std::vector<std::vector<action>> cut_into_launches(stage_view const& view,
                                                   std::span<action const> order) {
  std::vector<std::vector<action>> launches;
  std::unordered_map<node_id, std::size_t> homes;
  std::unordered_set<value_id> relayed;
  int weight = launch_weight;
  for (action const& step : order) {
    if (weight >= launch_weight || step.is_fill()) {
      launches.emplace_back();
      weight = 0;
    }
    for (value_id const value : view.needs(step)) {
      auto const home = homes.find(view.source.maker_id(value));
      if (home != homes.end() && home->second + 1 < launches.size() &&
          relayed.insert(value).second) {
        launches[home->second].push_back({.what = action::verb::relay, .value = value});
      }
    }
    if (step.what == action::verb::compute)
      homes[view.source.maker_id(step.value)] = launches.size() - 1;
    if (step.what != action::verb::relay || relayed.insert(step.value).second) {
      launches.back().push_back(step);
    }
    weight += step.what == action::verb::compute ? 1 : store_weight;
    if (step.is_fill()) weight = launch_weight;
  }
  // What is only repeated before a later loop over elements may have been all that a launch had.
  std::erase_if(launches, [](std::vector<action> const& actions) {
    return std::ranges::all_of(
        actions, [](action const& step) { return step.what == action::verb::compute; });
  });
  return launches;
}

}  // namespace jitform
