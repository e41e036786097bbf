#include "plan/nested/loops.hpp"

#include "graph/attributes.hpp"
#include "plan/guards.hpp"
#include "plan/nested/loop_shape.hpp"
#include "types/stop.hpp"

#include <algorithm>
#include <memory>
#include <utility>

namespace jitform {
namespace {

constexpr double usual_items_in_a_row = 8;

buffered_value buffers_of(stage_context const& context, value_id value) {
  auto const slot = [&](buffer_part part) {
    return context.slots.buffer(context.work, value, part);
  };
  buffered_value held{slot(buffer_part::value)};
  if (context.view.facts[value].nullable) held.validity = slot(buffer_part::validity);
  if (context.view.facts[value].fallible) held.failures = slot(buffer_part::failure);
  return held;
}

planned_loop::parameter::kind kind_of(node const& parameter) {
  using enum planned_loop::parameter::kind;
  if (parameter.is(operation_kind::lambda_state)) return state;
  return parameter.is(operation_kind::lambda_item) ? item : counter;
}

class loop_planner {
 public:
  loop_planner(stage_context const& outer, value_id value)
      : outer_{outer},
        source_{outer.view.source},
        loop_{source_.maker(value)},
        shape_{shape_of_loop(source_, outer.view.facts, loop_)} {}

  planned_loop plan(std::size_t before_kernel) && {
    planned_loop made{.before_kernel = before_kernel,
                      .body = body_,
                      .folds = is_fold(loop_),
                      .filters = has_flag(loop_.attributes, "filters"),
                      .fills_output = loop_.attributes.contains("output"),
                      .size = buffers_of(outer_, shape_.size)};
    if (auto const guard = outer_.view.guards.find(loop_.first_result);
        guard != outer_.view.guards.end())
      made.guard = buffers_of(outer_, guard->second).values;
    plan_body(add_results(made));
    for (value_id const value : shape_.parameters) add_parameter(made, value);
    if (made.fills_output) link_to_output(made);
    made.rows = outer_.slots.find_buffer(*body_, loop_.operands.front(), buffer_part::outer_row);
    for (value_id const value : shape_.captures) add_repeated(made, value);
    outer_.work.cost += loop_.op->cost + usual_items_in_a_row * (0.5 + body_->cost);
    outer_.work.uses_scratch = outer_.work.holds_lists = true;
    return made;
  }

 private:
  // Gives the body's stores.
  std::vector<action> add_results(planned_loop& made) const {
    std::vector<action> stores;
    for (value_id const item : shape_.results) {
      machine_type const held = held_type(source_.type(item));
      std::size_t const items =
          outer_.slots.add({.is = slot::role::buffer, .width = bytes_of(held)});
      auto& added = made.results.emplace_back(items, outer_.view.facts[item].nullable);
      if (outer_.view.facts[item].fallible)
        added.failures = outer_.slots.buffer(*body_, item, buffer_part::failure);
      std::size_t const own = std::min(stores.size(), loop_.typed.results.size() - 1);
      added.to = buffers_of(outer_, loop_.first_result + static_cast<value_id>(own));
      stores.push_back({.what = action::verb::item, .value = item, .output = items});
    }
    return stores;
  }

  void add_parameter(planned_loop& made, value_id value) const {
    node const& parameter = source_.maker(value);
    bool const is_read = outer_.slots.find_buffer(*body_, value, buffer_part::value).has_value();
    made.parameters.push_back({.is = kind_of(parameter),
                               .slot = outer_.slots.buffer(*body_, value, buffer_part::value),
                               .is_read = is_read});
    if (parameter.operands.size() > 1)
      made.parameters.back().source = buffers_of(outer_, parameter.operands.back());
  }

  void link_to_output(planned_loop const& made) const {
    auto const index = get_attribute<std::int64_t>(loop_.attributes, "output");
    planned_output& output = outer_.steps.outputs[static_cast<std::size_t>(index)];
    output.item_ends = made.results.front().to.values;
    for (planned_loop::result const& result : lists_made_by(made))
      output.items.push_back(result.items);
  }

  // Numbers that are repeated can be read in vectors.
  home home_of_capture(value_id value) const {
    if (is_computed_once(outer_.view.facts[value]) && !outer_.view.is_once) return home::once;
    auto const is_narrow = [](data_type const& type) { return bytes_of(held_type(type)) <= 8; };
    return outer_.view.packs_columns &&
                   std::ranges::all_of(source_.maker(value).typed.results, is_narrow)
               ? home::repeated
               : home::outer_loop;
  }

  void add_repeated(planned_loop& made, value_id value) const {
    if (home_of_capture(value) != home::repeated) return;
    for (buffer_part const part :
         {buffer_part::value, buffer_part::validity, buffer_part::failure}) {
      if (auto const to = outer_.slots.find_buffer(*body_, value, part))
        made.repeated.push_back({outer_.slots.buffer(outer_.work, value, part), *to});
    }
  }

  void plan_body(std::vector<action> const& stores) {
    stage_view view{.source = source_, .facts = outer_.view.facts, .is_once = outer_.view.is_once};
    view.loop = loop_.operands.front();
    view.packs_columns = outer_.view.packs_columns;
    for (value_id const value : shape_.captures)
      view.captures[source_.maker_id(value)] = home_of_capture(value);
    view.guards = add_guards(outer_.growing.source, view, in_order(view, stores));
    outer_.growing.facts.update();
    std::vector<action> const order = with_loops(view, in_order(view, stores));
    plan_kernels({view, *body_, outer_.earlier, outer_.steps, outer_.slots, outer_.outputs,
                  outer_.growing, &outer_.work},
                 order);
  }

  stage_context const& outer_;
  graph const& source_;
  node const& loop_;
  loop_shape shape_;
  std::shared_ptr<stage> body_ = std::make_shared<stage>();
};

}  // namespace

std::vector<action> with_loops(stage_view& view, std::span<action const> order) {
  std::vector<action> spelled;
  for (action step : order) {
    if (step.what == action::verb::compute &&
        view.source.maker(step.value).is(operation_kind::loop)) {
      view.has_loops = true;
      loop_shape const shape =
          shape_of_loop(view.source, view.facts, view.source.maker(step.value));
      for (value_id const value : view.needs(step)) {
        // The body finds what was computed once by itself.
        if (view.home_of(value) != home::once || std::ranges::count(shape.sources, value) != 0 ||
            std::ranges::count(shape.captures, value) == 0)
          spelled.push_back({.what = action::verb::buffer, .value = value});
      }
      step.what = action::verb::loop;
    }
    spelled.push_back(step);
  }
  return spelled;
}

void plan_kernels(stage_context const& context, std::span<action const> order) {
  std::vector<std::pair<value_id, std::size_t>> loops;
  context.work.first_kernel = context.steps.kernels.size();
  for (auto const& actions : cut_into_kernels(context.view, order)) {
    check_stop();
    action const& first = actions.front();
    if (first.what == action::verb::loop) {
      loops.emplace_back(first.value, context.work.kernels);
      continue;
    }
    context.steps.kernels.push_back(first.is_fill() ? tensor_kernel(context, first)
                                                    : row_kernel(context, actions));
    ++context.work.kernels;
  }
  for (auto const& [value, before_kernel] : loops)
    context.work.loops.push_back(loop_planner{context, value}.plan(before_kernel));
}

}  // namespace jitform
