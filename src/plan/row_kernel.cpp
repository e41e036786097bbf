// Plans a kernel over rows: decides what its loop needs, then adds each action's instructions.
#include "plan/kernel_context.hpp"

#include "graph/attributes.hpp"
#include "types/type_traits.hpp"

#include <algorithm>
#include <ranges>

namespace jitform {
namespace {

using pace = loops::rows::pace;

// Whether the action reads its operands' validity, given that `wanted` is what later ones read.
bool reads_validity(stage_context const& stage, action const& step,
                    std::unordered_set<value_id> const& wanted) {
  if (step.what == action::verb::output)
    return !step.by_words || is_bytes(stage.outputs[step.output].type);
  if (step.what == action::verb::buffer) return !stage.view.is_null_with_text(step.value);
  if (step.what != action::verb::compute) return true;
  return wanted.contains(step.value) || reads_validity(stage.view.source.maker(step.value));
}

double cost_of(stage_view const& view, action const& step) {
  if (step.what != action::verb::compute) return is_bytes(view.source.type(step.value)) ? 5 : 0.2;
  return view.facts[step.value].uniform ? 0 : view.source.maker(step.value).op->cost;
}

// Whether it reads at most the size of any text, as `strlen(x)` and `x <> ''` do.
bool reads_no_bytes(stage_view const& view, action const& step) {
  constexpr double cost_of_an_instruction = operation{}.cost;
  node const& made = view.source.maker(step.value);
  if (is_bytes(view.source.type(step.value))) return false;
  if (step.what != action::verb::compute) return true;
  auto const texts = std::ranges::count_if(made.operands, [&](value_id operand) {
    scalar const* const constant = constant_of(view.source.maker(operand));
    return is_bytes(view.source.type(operand)) &&
           (constant == nullptr || !constant->text().empty());
  });
  return texts == 0 || (texts == 1 && !made.op->is_costly && !made.is(operation_kind::udf) &&
                        made.op->cost <= cost_of_an_instruction);
}

// Whether it is read at a computed position. A CPU does that quicker row by row, asking ahead.
bool is_gathered(stage_view const& view, value_id value) {
  node const& made = view.source.maker(value);
  return view.packs_columns && made.is(operation_kind::column_item) && !view.is_foreign(value) &&
         !view.is_leaf(made.operands.front());
}

// Whether it gives or stores one of its texts as it is, as a CASE does.
bool only_chooses_text(stage_view const& view, action const& step) {
  node const& made = view.source.maker(step.value);
  return is_bytes(view.source.type(step.value)) &&
         (step.what != action::verb::compute || made.op->second != reach::always);
}

// Several vectors at a time fill those of flags and of narrow values too, but make more code.
pace pace_of(stage_view const& view, std::span<action const> actions, head_map const& heads) {
  constexpr std::size_t most_values_in_wide_steps = 40;
  std::unordered_set<value_id> values;
  for (action const& step : actions) {
    for (value_id const value : view.needs(step)) values.insert(value);
  }
  bool is_wide = values.size() <= most_values_in_wide_steps;
  auto const tests_head = [&](value_id value) {
    auto const use = head_tested_by(view.source, view.facts, view.source.maker(value));
    return use && heads.contains(use->column);
  };
  bool const text_is_sizes = std::ranges::all_of(actions, [&](action const& step) {
    return tests_head(step.value) || reads_no_bytes(view, step);
  });
  for (value_id const value : values) {
    if (view.facts[value].uniform || heads.contains(value) || tests_head(value)) continue;
    node const& made = view.source.maker(value);
    machine_type const held = held_type(view.source.type(value));
    // Bytes and integers of 128 bits do not vectorise; and a block that fails would be done twice.
    bool const has_vectors = bytes_of(held) <= 8 || held == machine_type::interval ||
                             (held == machine_type::text && text_is_sizes);
    if (!has_vectors || !is_deterministic(made) || is_gathered(view, value)) return pace::by_row;
    is_wide &= bytes_of(held) <= 8;  // For the others, the compiler judges whether vectors pay.
    // These are calls, with a form for each width of the machine and no other.
    bool const calls = !made.op->is_exact || made.op->is_costly;
    is_wide &= !calls || view.is_foreign(value);
  }
  return is_wide ? pace::wide : pace::vectors;
}

}  // namespace

kernel row_kernel(stage_context const& stage, std::span<action const> actions) {
  kernel_context context{.stage = stage, .heads = heads_in(stage.view, actions)};
  pace const speed = pace_of(stage.view, actions, context.heads);
  if (speed == pace::by_row) context.heads.clear();
  context.reads_bytes = !std::ranges::all_of(actions, [&](action const& step) {
    return only_chooses_text(stage.view, step) || reads_no_bytes(stage.view, step);
  });
  for (action const& step : actions | std::views::reverse) {
    if (!reads_validity(stage, step, context.validity_wanted)) continue;
    for (value_id const value : stage.view.needs(step)) {
      // A node works out the validity of all its results if that of its first is wanted.
      context.validity_wanted.insert({value, stage.view.source.maker(value).first_result});
    }
  }

  for (action const& step : actions) {
    stage.work.cost += cost_of(stage.view, step);
    if (step.what == action::verb::compute) {
      node const& made = context.source().maker(step.value);
      (is_tensor_work(made) ? add_validity : add_call)(context, made);
    } else {
      add_store(context, step);
    }
  }
  stage.work.elements.push_back(0);
  return std::move(context.code)
      .finish(loops::rows{speed, speed != pace::by_row && !context.validity_wanted.empty()});
}

}  // namespace jitform
