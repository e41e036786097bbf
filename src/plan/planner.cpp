// Splits a graph into stages, and has each stage's kernels planned.
#include "plan/planner.hpp"

#include "graph/attributes.hpp"
#include "plan/category_orders.hpp"
#include "plan/filter_stages.hpp"
#include "plan/fusion.hpp"
#include "plan/guards.hpp"
#include "plan/kernel_context.hpp"
#include "plan/nested/loops.hpp"
#include "plan/nested/split.hpp"
#include "plan/outputs.hpp"
#include "plan/text_heads.hpp"
#include "plan/udf_places.hpp"
#include "types/stop.hpp"
#include "types/type_traits.hpp"

#include <algorithm>
#include <deque>
#include <ranges>
#include <unordered_map>

namespace jitform {
namespace {

struct scheduled_stage {
  stage_view view;
  std::vector<action> order;
  stage work;
};

bool reads_row_numbers(kernel const& code) {
  return !std::holds_alternative<loops::rows>(code.loop) ||
         std::ranges::any_of(code.body, [](instruction const& next) {
           auto const* const number = std::get_if<instructions::loop_value>(&next);
           return number != nullptr &&
                  number->which == instructions::loop_value::name::selected_row;
         });
}

// Stages are scheduled from the last, since each says what it wants of earlier ones. Their kernels
// are planned from the first.
class planner {
 public:
  planner(std::shared_ptr<graph> const& source, std::span<transform_output_spec const> outputs)
      : graph_{*source}, outputs_{outputs} {
    steps_.source = source;
    if (graph_.filter) filter_.conditions = {*graph_.filter};
  }

  plan make(machine_abilities abilities) && {
    if (graph_.filter && abilities.has_stages) filter_ = split_filter(graph_, facts_);
    schedule_results({.source = graph_,
                      .facts = facts_,
                      .packs_columns = abilities.packs_columns,
                      .reads_heads = abilities.reads_heads,
                      .shared = &filter_.shared},
                     abilities.maps_columns);
    refuse_shared_side_effects();
    earlier_.rows = &handed_;
    plan_stages();
    return finish();
  }

  observable_plan make(std::span<value_id const> observed) && {
    schedule_results({.source = graph_, .facts = facts_, .follows_kept_rows = true});
    schedule_kept_rows(observed);
    plan_stages();
    std::vector<value_location> locations;
    for (value_id const value : observed) locations.push_back(location_of(value));
    return {finish(), std::move(locations)};
  }

 private:
  void schedule_results(stage_view view, bool maps_columns = false) {
    std::size_t const masks = filter_.conditions.size();
    wanted_of_filter_.resize(masks);
    view.masks_before = masks;
    std::vector<action> stores;
    for (action const& store :
         plan_outputs(graph_, facts_, outputs_, slots_, steps_, maps_columns)) {
      bool const may_be_mapped = maps_columns && store.what == action::verb::output;
      if (auto const column = may_be_mapped
                                  ? mapped_source(graph_, store.value, outputs_[store.output])
                                  : std::nullopt) {
        mapped_[&schedule({}, view, {store})] = {store.output, *column};
      } else {
        stores.push_back(store);
      }
    }
    schedule({.over = masks > 0 ? domain::selection : domain::rows}, view, std::move(stores));
    while (view.masks_before-- > 0) {
      std::size_t const place = view.masks_before;
      schedule({.over = place > 0 ? domain::selection : domain::rows,
                .mask = slots_.add({.is = slot::role::mask})},
               view, {{.what = action::verb::mask, .value = filter_.conditions[place]}},
               wanted_of_filter_[place]);
    }
  }

  // The results decide the guards. What is only observed is stored wherever it was computed.
  void schedule_kept_rows(std::span<value_id const> observed) {
    std::vector<action> results;
    if (graph_.filter) results.push_back({.what = action::verb::buffer, .value = *graph_.filter});
    for (graph_output const& output : graph_.outputs) {
      results.push_back(
          {.what = action::verb::buffer, .value = output.value, .only_where = graph_.filter});
    }
    stage_view view{.source = graph_, .facts = facts_, .keeps_buffers = true};
    view.guards = add_guards(graph_, view, in_order(view, results));
    facts_.update();

    std::vector<action> stores;
    auto const keep = [&](value_id value) {
      if (is_given(value)) return;
      (view.home_of(value) == home::once ? wanted_once_ : stores)
          .push_back({.what = action::verb::buffer, .value = value});
    };
    for (action const& result : results) keep(result.value);
    for (value_id const value : observed) keep(value);
    std::vector<action> order = in_order(view, stores);
    earlier_.rows = &add_stage({.keeps_buffers = true}, std::move(view), std::move(order));
  }

  bool is_given(value_id value) const {
    node const& made = graph_.maker(value);
    return is_source(made) && !made.is(operation_kind::row_index);
  }

  value_location location_of(value_id value) {
    node const& made = graph_.maker(value);
    if (made.is(operation_kind::constant)) return get_attribute<scalar>(made.attributes, "value");
    if (is_given(value)) return path_of(graph_, value);
    node_facts const& facts = facts_[value];
    stage const& owner = is_computed_once(facts) ? *earlier_.once : *earlier_.rows;
    return kept_buffers{.values = slots_.find_buffer(owner, value, buffer_part::value).value(),
                        .validity = slots_.find_buffer(owner, value, buffer_part::validity),
                        .failures = slots_.find_buffer(owner, value, buffer_part::failure),
                        .is_uniform = facts.uniform};
  }

  // What is `handed` on is stored wherever it was computed, and has no say in the guards.
  stage& schedule(stage work, stage_view view, std::vector<action> stores,
                  std::span<action const> handed = {}) {
    std::vector<action> order = in_order(view, stores);
    view.guards = add_guards(graph_, view, order);
    facts_.update();
    stores.insert(stores.end(), handed.begin(), handed.end());
    if (!view.guards.empty() || !handed.empty()) order = in_order(view, stores);
    return add_stage(std::move(work), std::move(view), std::move(order));
  }

  stage& add_stage(stage work, stage_view view, std::vector<action> order) {
    check_stop();
    for (action const& step : order) {
      for (value_id const value : view.needs(step)) want_from_home(view.home_of(value), value);
    }
    order = with_heads_apart(view, with_text_apart(view, std::move(order)));
    order = with_loops(view, with_fills(view, order));
    return stages_.emplace_back(scheduled_stage{std::move(view), std::move(order), std::move(work)})
        .work;
  }

  void want_from_home(home where, value_id value) {
    action const store{.what = action::verb::buffer, .value = value};
    if (where == home::once) wanted_once_.push_back(store);
    if (where == home::earlier_rows && !filter_.shared.empty() &&
        handed_values_.insert(value).second)
      wanted_of_filter_[filter_.shared.at(graph_.maker_id(value))].push_back(store);
    if (where != home::dictionary) return;
    auto const [wanted, is_new] = wanted_of_dictionary_.try_emplace(*facts_[value].dictionary);
    if (is_new) dictionary_order_.push_back(wanted->first);
    wanted->second.push_back(store);
  }

  // What the filter and the outputs share may be computed in both, which such a UDF cannot be.
  void refuse_shared_side_effects() const {
    std::unordered_set<value_id> called;
    for (scheduled_stage const& part : stages_) {
      for (action const& step : part.order) {
        if (step.what == action::verb::compute && !is_deterministic(graph_.maker(step.value)) &&
            !called.insert(step.value).second) {
          fail(error_code::unsupported,
               "one call of a UDF with user data cannot serve both the filter and an output");
        }
      }
    }
  }

  void plan_stages() {
    for (value_id const column : dictionary_order_) {
      earlier_.dictionaries[column] = &schedule(
          {.over = domain::dictionary}, {.source = graph_, .facts = facts_, .dictionary = column},
          wanted_of_dictionary_.at(column));
    }
    if (!wanted_once_.empty()) {
      earlier_.once = &schedule({.over = domain::once},
                                {.source = graph_, .facts = facts_, .is_once = true}, wanted_once_);
    }
    for (scheduled_stage& part : stages_ | std::views::reverse) plan_kernels(part);
    for (scheduled_stage& part : stages_) {
      if (part.work.mask) hand_on(part.work, wanted_of_filter_[part.view.masks_before]);
      part.work.reads_row_numbers =
          !part.work.hands_on.empty() ||
          std::ranges::any_of(
              std::span{steps_.kernels}.subspan(part.work.first_kernel, part.work.kernels),
              reads_row_numbers);
    }
  }

  // Later stages have asked `handed_` for the parts that they read.
  void hand_on(stage& work, std::span<action const> stores) {
    using enum buffer_part;
    for (action const& store : stores) {
      for (buffer_part const part : {value, validity, failure}) {
        if (auto const to = slots_.find_buffer(handed_, store.value, part))
          work.hands_on.push_back({slots_.find_buffer(work, store.value, part).value(), *to});
      }
    }
  }

  void plan_kernels(scheduled_stage& part) {
    jitform::plan_kernels(
        {part.view, part.work, earlier_, steps_, slots_, outputs_, {graph_, facts_}}, part.order);
    if (auto const column = part.view.dictionary) {
      part.work.indices = slots_.column(*column);
      part.work.entries = slots_.entries(*column);
    }
    run_order_.push_back(&part.work);
  }

  plan finish() {
    for (stage* const work : run_order_) {
      auto const found = mapped_.find(work);
      if (found == mapped_.end()) {
        steps_.stages.push_back(*work);
        continue;
      }
      auto const [index, column] = found->second;
      work->buffers.push_back(steps_.outputs[index].slot);
      steps_.outputs[index].mapped = {slots_.column(column), std::make_shared<stage>(*work)};
    }
    finish_outputs(graph_, facts_, outputs_, slots_, steps_);
    slots_.share_out_caches();
    return std::move(steps_);
  }

  graph& graph_;
  std::span<transform_output_spec const> outputs_;
  graph_facts facts_{graph_};
  plan steps_;
  slot_table slots_{graph_, steps_};
  std::deque<scheduled_stage> stages_;  // The last first.
  std::vector<stage*> run_order_;
  std::unordered_map<stage const*, std::pair<std::size_t, value_id>> mapped_;  // Output and column.
  earlier_stages earlier_;
  filter_stages filter_;
  stage handed_;  // It never runs, and only owns the buffers that the filter's stages hand on.
  std::unordered_set<value_id> handed_values_;
  std::vector<std::vector<action>> wanted_of_filter_;  // By its stages.
  std::vector<action> wanted_once_;
  std::vector<value_id> dictionary_order_;
  std::unordered_map<value_id, std::vector<action>> wanted_of_dictionary_;
};

}  // namespace

plan make_plan(std::shared_ptr<graph> const& source, std::span<transform_output_spec const> outputs,
               machine_abilities abilities) {
  auto const plain = nested::computes_on_nested(*source, outputs)
                         ? nested::split(source, outputs, abilities.packs_columns)
                         : source;
  separate_udf_calls(*plain);
  return planner{plain, outputs}.make(abilities);
}

observable_plan make_observable_plan(std::shared_ptr<graph> const& source,
                                     std::span<transform_output_spec const> outputs,
                                     std::vector<value_id> observed) {
  separate_udf_calls(*source, observed);
  return planner{source, outputs}.make(observed);
}

}  // namespace jitform
