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
  if (step.what == action::verb::output) {
    return !stage.steps.outputs[step.output].by_words || is_bytes(stage.outputs[step.output].type);
  }
  if (step.what != action::verb::compute) return true;
  node const& made = stage.view.source.maker(step.value);
  return wanted.contains(step.value) || made.op->is_costly ||
         null_rule_of(made) != null_rule::any_operand || made.typed.fails == failure::raised;
}

double cost_of(stage_context const& stage, action const& step) {
  if (step.what != action::verb::compute)
    return is_bytes(stage.view.source.type(step.value)) ? 5 : 0.2;
  node const& made = stage.view.source.maker(step.value);
  if (stage.view.facts[step.value].uniform) return 0;
  if (made.op->is_costly) return 5;
  return made.op->is_exact ? 0.1 : 1;
}

}  // namespace

void emit_launch(stage_context const& stage, std::span<action const> actions) {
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
      emit_compute(launch, made);
      in_vectors &= !has_side_effects(made.attributes);  // A block that fails would be done twice.
    } else {
      emit_store(launch, step);
    }
  }
  for (auto const& [value, held] : launch.known) {
    if (!is_bytes(logical_type(launch.source().type(value)))) continue;
    stage.unit.include("text.hpp");
    in_vectors &= held.hoisted;  // Text does not vectorise, so one copy of the loop is enough.
  }

  stage.unit.include("columns.hpp");
  stage.unit.include("loop.hpp");
  stage.unit.add_kernel(launch.text.finish(stage.steps.launches++, in_vectors));
  ++stage.work.launches;
}

}  // namespace jitform
