#include "plan/text_heads.hpp"

#include "graph/attributes.hpp"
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
  if (!view.reads_heads || view.masks_before > 0 || view.loop) return {};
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

}  // namespace jitform
