// Writes one launch: decides what its loop needs, then has each action written.
#include "codegen/launch_context.hpp"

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

  bool in_vectors = true;
  for (action const& step : actions) {
    stage.work.cost += cost_of(stage, step);
    if (step.what == action::verb::compute) {
      node const& made = launch.source().maker(step.value);
      (is_made_by_cells(made) ? emit_validity : emit_compute)(launch, made);
      in_vectors &= !has_side_effects(made.attributes);  // A block that fails would be done twice.
    } else {
      emit_store(launch, step);
    }
  }
  for (auto const& [value, held] : launch.known) {
    // Text does not vectorise, so one copy of the loop is enough.
    if (is_bytes(logical_type(launch.source().type(value)))) in_vectors &= held.hoisted;
  }
  add_kernel(launch, {.call = fmt::format("for_each_row<{}>", in_vectors)}, 0);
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
  stage.unit.add_kernel(launch.text.finish(stage.steps.launches++, loop));
  stage.work.elements.push_back(elements);
  ++stage.work.launches;
}

}  // namespace jitform
