#include "plan/text_heads.hpp"

#include "graph/attributes.hpp"
#include "graph/promotion.hpp"
#include "types/type_traits.hpp"

#include <algorithm>
#include <unordered_set>
#include <utility>

namespace jitform {
namespace {

// A view holds all of a short text, and the first bytes of a long one.
std::size_t most_bytes(data_type const& column, head_test test) {
  if (!is_view(column)) return 16;
  return test == head_test::equality ? 12 : 4;
}

bool can_read_heads(stage_view const& view) {
  return view.reads_heads && view.masks_before == 0 && !view.loop;
}

}  // namespace

std::optional<head_use> head_tested_by(graph const& source, graph_facts const& facts,
                                       node const& made) {
  head_test const test = made.op->tests_head;
  if (test == head_test::none) return std::nullopt;
  value_id column = made.operands.front();
  value_id other = made.operands.back();
  if (test == head_test::equality && facts[column].uniform) std::swap(column, other);
  scalar const* const constant = constant_of(source.maker(other));
  if (constant == nullptr || constant->is_null() || !is_source(source.maker(column)) ||
      facts[column].uniform || !is_bytes(source.type(column)) ||
      constant->text().size() > most_bytes(source.type(column), test)) {
    return std::nullopt;
  }
  return head_use{column, constant->text().size()};
}

head_map heads_in(stage_view const& view, std::span<action const> actions) {
  if (!can_read_heads(view)) return {};
  head_map heads;
  std::unordered_set<value_id> read_whole;
  for (action const& step : actions) {
    auto const use = step.what == action::verb::compute
                         ? head_tested_by(view.source, view.facts, view.source.maker(step.value))
                         : std::nullopt;
    if (use) {
      heads[use->column] = std::max(heads[use->column], use->bytes);
    } else {
      for (value_id const value : view.needs(step)) read_whole.insert(value);
    }
  }
  std::erase_if(heads, [&](auto const& head) { return read_whole.contains(head.first); });
  return heads;
}

std::vector<action> with_heads_apart(stage_view const& view, std::vector<action> order) {
  constexpr std::size_t fewest_worth_a_kernel = 3;
  if (!can_read_heads(view)) return order;
  std::unordered_set<value_id> early;
  std::size_t tests = 0;
  bool has_other_text = false;
  auto const is_text = [&](value_id value) {
    return is_bytes(logical_type(view.source.type(value)));
  };
  auto const is_ready = [&](value_id value) {
    return early.contains(value) ||
           (constant_of(view.source.maker(value)) != nullptr && !is_text(value));
  };
  for (action const& step : order) {
    if (step.starts_kernel) return order;
    node const& made = view.source.maker(step.value);
    std::vector<value_id> const needs = view.needs(step);
    bool const is_call = step.what == action::verb::compute && made.is(operation_kind::function) &&
                         !is_tensor_work(made) && !view.guards.contains(step.value);
    if (is_call && head_tested_by(view.source, view.facts, made)) {
      early.insert(step.value);
      ++tests;
    } else if (is_call && is_flat(view.source.type(step.value)) && !is_text(step.value) &&
               !made.op->is_costly && made.op->is_deterministic &&
               std::ranges::all_of(needs, is_ready)) {
      early.insert(step.value);
    } else {
      has_other_text |= std::ranges::any_of(needs, is_text);
    }
  }
  if (tests < fewest_worth_a_kernel || !has_other_text) return order;
  auto const is_early = [&](action const& step) {
    return step.what == action::verb::compute && early.contains(step.value);
  };
  std::ranges::stable_partition(order, is_early).front().starts_kernel = true;
  return order;
}

}  // namespace jitform
