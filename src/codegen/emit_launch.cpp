// Writes one launch: decides what its loop needs, then has each action written.
#include "codegen/launch_context.hpp"

#include "codegen/spelling.hpp"
#include "graph/attributes.hpp"
#include "graph/promotion.hpp"
#include "types/type_traits.hpp"

#include <algorithm>
#include <ranges>

namespace jitform {
namespace {

// Whether the action reads its operands' validity, given that `wanted` is what later ones read.
bool reads_validity(stage_context const& stage, action const& step,
                    std::unordered_set<value_id> const& wanted) {
  if (step.what == action::verb::output)
    return !step.by_words || is_bytes(stage.outputs[step.output].type);
  if (step.what != action::verb::compute) return true;
  return wanted.contains(step.value) || reads_validity(stage.view.source.maker(step.value));
}

double cost_of(stage_context const& stage, action const& step) {
  if (step.what != action::verb::compute)
    return is_bytes(stage.view.source.type(step.value)) ? 5 : 0.2;
  return stage.view.facts[step.value].uniform ? 0 : cost_of(stage.view.source.maker(step.value));
}

// Several vectors at a time fill those of flags and of narrow values too, but make more code.
std::string_view pace_of(launch_context const& launch) {
  constexpr std::size_t most_values_in_wide_steps = 40;
  bool is_wide = launch.known.size() <= most_values_in_wide_steps;
  for (auto const& [value, held] : launch.known) {
    if (held.hoisted) continue;
    node const& made = launch.source().maker(value);
    data_type const& type = launch.source().type(value);
    // Text does not vectorise; and a block that fails would be done twice.
    if (is_bytes(logical_type(type)) || has_side_effects(made.attributes)) return "by_row";
    // These are calls, with a form for each width of the machine and no other.
    bool const calls = !made.op->is_exact || made.op->is_costly;
    is_wide &= (!calls || launch.stage.view.is_foreign(value)) && value_bytes(type) <= 8;
  }
  return is_wide ? "wide" : "vectors";
}

}  // namespace

void emit_launch(stage_context const& stage, std::span<action const> actions) {
  if (actions.front().is_fill()) {
    emit_cell_launch(stage, actions.front());
    return;
  }
  launch_context launch{.stage = stage};
  for (action const& step : actions | std::views::reverse) {
    if (!reads_validity(stage, step, launch.validity_wanted)) continue;
    for (value_id const value : stage.view.needs(step)) {
      // A node works out the validity of all its results if that of its first is wanted.
      launch.validity_wanted.insert({value, stage.view.source.maker(value).first_result});
    }
  }

  for (action const& step : actions) {
    stage.work.cost += cost_of(stage, step);
    if (step.what == action::verb::compute) {
      node const& made = launch.source().maker(step.value);
      (is_made_by_cells(made) ? emit_validity : emit_compute)(launch, made);
    } else {
      emit_store(launch, step);
    }
  }
  add_kernel(launch, {.call = fmt::format("for_each_row<pace::{}>", pace_of(launch))}, 0);
}

void add_kernel(launch_context& launch, kernel_loop const& loop, std::int64_t elements) {
  stage_context const& stage = launch.stage;
  for (auto const& [value, held] : launch.known) {
    data_type const type = logical_type(launch.source().type(value).element_type());
    if (is_bytes(type)) stage.unit.include("text.hpp");
    if (is_narrow_float(type)) stage.unit.include("narrow_columns.hpp");
  }
  stage.unit.include("columns.hpp");
  stage.unit.include("loop.hpp");
  stage.unit.add_kernel(launch.text.finish(loop));
  ++stage.steps.launches;
  stage.work.elements.push_back(elements);
  ++stage.work.launches;
}

}  // namespace jitform
