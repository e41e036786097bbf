#include "plan/schedule.hpp"

#include "graph/promotion.hpp"
#include "plan/fusion.hpp"
#include "plan/nested/loop_shape.hpp"
#include "types/type_traits.hpp"

#include <algorithm>
#include <ranges>
#include <unordered_map>

namespace jitform {
namespace {

constexpr int kernel_weight = 48;

// A store brings a pointer, and perhaps a bitmap, to keep in registers through the loop.
int weight_of(action const& step) { return step.what == action::verb::compute ? 1 : 4; }

// Says where kernels end. A full one runs on until it ends as the last one did, so that a graph
// that repeats itself is cut into kernels that are alike.
class cutter {
 public:
  cutter(stage_view const& view, std::span<action const> order) : view_{view} {
    for (action const& step : order) left_ += weight_of(step);
  }

  bool ends_after(action const& step) {
    weight_ += weight_of(step);
    left_ -= weight_of(step);
    // What a kernel ends with is best a store, after which less is left to buffer.
    operation const* const kind =
        step.what == action::verb::compute ? view_.source.maker(step.value).op : nullptr;
    bool const is_full = weight_ >= (kind == last_kind_ ? kernel_weight : kernel_weight * 3 / 2);
    if (!step.stands_alone() && (!is_full || left_ < kernel_weight / 2)) return false;
    last_kind_ = kind;
    weight_ = 0;
    return true;
  }

 private:
  stage_view const& view_;
  int left_ = 0;
  int weight_ = 0;
  operation const* last_kind_ = nullptr;
};

}  // namespace

std::vector<value_id> stage_view::needs(action const& step) const {
  if (step.is_fill()) return work_of(*this, step).reads;
  if (step.what != action::verb::compute && step.what != action::verb::loop) return {step.value};
  node const& made = source.maker(step.value);
  std::vector<value_id> values = made.operands;
  if (made.is(operation_kind::loop)) {
    loop_shape shape = shape_of_loop(source, facts, made);
    values = std::move(shape.sources);
    values.insert(values.end(), shape.captures.begin(), shape.captures.end());
  }
  if (auto const guard = guards.find(step.value); guard != guards.end()) {
    values.insert(values.begin(), guard->second);
  }
  return values;
}

std::optional<std::size_t> stage_view::sharer_of(value_id value) const {
  if (shared == nullptr) return std::nullopt;
  auto const found = shared->find(source.maker_id(value));
  return found != shared->end() ? std::optional{found->second} : std::nullopt;
}

home stage_view::home_of(value_id value) const {
  if (loop) {
    auto const captured = captures.find(source.maker_id(value));
    return captured != captures.end() ? captured->second : home::here;
  }
  node_facts const& known = facts[value];
  if (is_computed_once(known)) return is_once ? home::here : home::once;
  if (known.dictionary && !dictionary) return home::dictionary;
  if (sharer_of(value).value_or(masks_before) < masks_before) return home::earlier_rows;
  return follows_kept_rows && !is_source(source.maker(value)) ? home::earlier_rows : home::here;
}

bool stage_view::is_null_with_text(value_id value) const {
  if (is_once || dictionary || keeps_buffers || loop || has_loops || is_leaf(value) ||
      facts[value].from_tensors || !facts[value].nullable || !facts[value].by_words ||
      sharer_of(value)) {
    return false;
  }
  return std::ranges::all_of(source.maker(value).operands, [&](value_id operand) {
    return !facts[operand].nullable ||
           (is_source(source.maker(operand)) && is_bytes(source.type(operand)));
  });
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

std::vector<action> with_text_apart(stage_view const& view, std::vector<action> order) {
  constexpr std::size_t least_worth_a_kernel = 6;
  std::unordered_set<node_id> early;
  auto const is_early = [&](action const& step) {
    return step.what == action::verb::compute && early.contains(view.source.maker_id(step.value));
  };
  auto const is_text = [&](value_id value) {
    return is_bytes(logical_type(view.source.type(value)));
  };
  std::size_t later_work = 0;
  for (action const& step : order | std::views::reverse) {
    std::vector<value_id> const needs = view.needs(step);
    if (is_early(step) || is_text(step.value) || std::ranges::any_of(needs, is_text)) {
      if (step.what != action::verb::compute) return order;
      early.insert(view.source.maker_id(step.value));
      for (value_id const value : needs) early.insert(view.source.maker_id(value));
    } else if (!view.facts[step.value].uniform) {
      ++later_work;
    }
  }
  if (early.empty() || later_work < least_worth_a_kernel) return order;
  std::ranges::stable_partition(order, is_early).front().starts_kernel = true;
  return order;
}

std::vector<std::vector<action>> cut_into_kernels(stage_view const& view,
                                                  std::span<action const> order) {
  std::vector<std::vector<action>> kernels;
  std::unordered_map<node_id, std::size_t> homes;
  std::unordered_set<value_id> buffered;
  cutter cuts{view, order};
  bool has_ended = true;
  for (action const& step : order) {
    std::vector<value_id> const needs = view.needs(step);
    auto const is_unwritten = [&](value_id value) {
      auto const home = homes.find(view.source.maker_id(value));
      return home != homes.end() && home->second + 1 == kernels.size() &&
             step.what == action::verb::compute && view.source.maker(value).op->is_deferred;
    };
    if (has_ended || step.stands_alone() || step.starts_kernel ||
        std::ranges::any_of(needs, is_unwritten)) {
      kernels.emplace_back();
    }
    for (value_id const value : needs) {
      auto const home = homes.find(view.source.maker_id(value));
      if (home != homes.end() && home->second + 1 < kernels.size() &&
          buffered.insert(value).second) {
        kernels[home->second].push_back({.what = action::verb::buffer, .value = value});
      }
    }
    if (step.what == action::verb::compute)
      homes[view.source.maker_id(step.value)] = kernels.size() - 1;
    for (value_id i = 0;
         step.what == action::verb::loop && i < view.source.maker(step.value).typed.results.size();
         ++i)
      buffered.insert(step.value + i);
    if (step.what != action::verb::buffer || buffered.insert(step.value).second) {
      kernels.back().push_back(step);
    }
    has_ended = cuts.ends_after(step);
  }
  // What is only repeated before a later loop over elements may have been all that a kernel had.
  std::erase_if(kernels, [](std::vector<action> const& actions) {
    return std::ranges::all_of(
        actions, [](action const& step) { return step.what == action::verb::compute; });
  });
  return kernels;
}

}  // namespace jitform
