#include "program/observer.hpp"

#include <jitform/transfer.hpp>

#include "exec/decode.hpp"
#include "graph/replay.hpp"
#include "intercept/stack.hpp"
#include "plan/decoded_inputs.hpp"
#include "plan/facts.hpp"
#include "plan/lowering.hpp"
#include "plan/nested/split.hpp"
#include "program/buffer_columns.hpp"
#include "program/row_set.hpp"
#include "types/fail.hpp"
#include "types/stop.hpp"
#include "types/type_traits.hpp"

#include <algorithm>
#include <map>

namespace jitform {
namespace {

std::vector<column_view> on_host(std::span<column_view const> arguments, device_stream stream) {
  std::vector<column_view> near;
  for (column_view const& given : arguments) {
    column_view const copy =
        given.device().kind == device_kind::cpu ? given : copy_to(given, {}, {.stream = stream});
    near.push_back(given.is_scalar() ? copy.as_scalar() : copy);
  }
  return near;
}

// For each node, the rows in which the filter and the branches around it let it count.
std::vector<row_set> rows_in_use(graph const& source, std::span<column_view const> values,
                                 std::int64_t rows) {
  std::vector<row_set> used(source.nodes().size(), row_set::none(rows));
  row_set kept = row_set::all(rows);
  if (source.filter) {
    used[source.maker_id(*source.filter)] = kept;
    kept = kept.passing(reach::if_true, values[*source.filter]);
  }
  for (graph_output const& output : source.outputs) used[source.maker_id(output.value)] |= kept;
  for (std::size_t id = used.size(); id-- > 0;) {
    check_stop();
    node const& made = source.nodes()[id];
    for (std::size_t i = 0; i < made.operands.size(); ++i) {
      reach const test = reach_in_rows(made, i);
      used[source.maker_id(made.operands[i])] |=
          test == reach::always ? used[id] : used[id].passing(test, values[made.operands.front()]);
    }
  }
  return used;
}

}  // namespace

observer::observer(graph const& source, program_options const& options, interceptor_list hooks,
                   executable& program)
    : hooks_{std::move(hooks)}, source_{replay(source, copy_node)}, program_{program} {
  if (std::ranges::any_of(program.outputs, &transform_output_spec::supplied_offsets)) {
    fail(error_code::unsupported,
         "a UDF that writes at supplied offsets cannot run under an interceptor that needs values");
  }
  if (nested::computes_on_nested(source, program.outputs)) {
    fail(error_code::unsupported,
         "a program that computes on lists, structs or maps cannot run under an interceptor that "
         "needs values");
  }
  // What a program refuses must not depend on who watches it.
  std::shared_ptr<graph> unwatched = lower(source, options.lowering).source;
  add_decoded_inputs(unwatched, program.outputs);
  make_plan(unwatched, program.outputs);

  // As outputs, the values can be found again after lowering.
  auto const everything = std::make_shared<graph>(*source_);
  for (value_id value = 0; value < source_->value_count(); ++value)
    everything->outputs.push_back({.value = value});
  lowered_graph lowered = lower(*everything, options.lowering);
  std::vector decoded = add_decoded_inputs(lowered.source, program.outputs);
  std::vector<value_id> observed;
  for (graph_output const& extra :
       std::span{lowered.source->outputs}.subspan(source.outputs.size()))
    observed.push_back(extra.value);
  lowered.source->outputs.resize(source.outputs.size());

  observable_plan made = make_observable_plan(lowered.source, program.outputs, std::move(observed));
  program.steps = std::move(made.steps);
  program.steps.decoded = std::move(decoded);
  program.steps.choices = std::move(lowered.choices);
  locations_ = std::move(made.locations);
}

void observer::show(std::span<column_view const> arguments, run_options const& options,
                    std::int64_t rows, std::span<rt::argument const> slots) const {
  if (rows == 0) return;
  std::vector<column_view> const inputs = on_host(arguments, options.stream);
  run_budget budget{program_.run_bytes, arguments};
  std::vector<column_view> values;
  for (value_id value = 0; value < locations_.size(); ++value) {
    check_stop();
    if (auto const* const path = std::get_if<column_path>(&locations_[value])) {
      values.push_back(decoded_argument({*path}, inputs, budget));
    } else if (auto const* const kept = std::get_if<kept_buffers>(&locations_[value])) {
      values.push_back(column_of(source_->type(value), *kept, slots, rows, budget));
    } else {
      values.emplace_back(std::get<scalar>(locations_[value]));
    }
  }

  hidden_scopes const hidden;
  std::vector<row_set> used = rows_in_use(*source_, values, rows);
  std::map<operation const*, std::int64_t> seen;
  for (node const& made : source_->nodes()) {
    std::int64_t const occurrence = seen[made.op]++;
    row_set& counts = used[source_->maker_id(made.first_result)];
    std::vector<expr> shown;
    std::vector<column_view> columns;
    auto const add = [&](value_id value) {
      shown.push_back(source_->at(value));
      columns.push_back(values[value]);
    };
    std::ranges::for_each(made.operands, add);
    for (value_id i = 0; i < made.typed.results.size(); ++i) {
      add(made.first_result + i);
      auto const* const kept = std::get_if<kept_buffers>(&locations_[made.first_result + i]);
      if (kept == nullptr || !kept->failures) continue;
      counts.remove_failed(static_cast<std::uint32_t const*>(slots[*kept->failures].values),
                           size_of(made.typed.results[i].shape()), kept->is_uniform);
    }
    if (counts.is_empty()) continue;
    std::size_t const operands = made.operands.size();
    evaluation const step{.primitive = made.op->name,
                          .occurrence = occurrence,
                          .operands = std::span{shown}.first(operands),
                          .results = std::span{shown}.subspan(operands),
                          .inputs = std::span{columns}.first(operands),
                          .outputs = std::span{columns}.subspan(operands),
                          .counts = counts.as_column()};
    for (auto const& hook : hooks_) hook->observe(step);
  }
}

}  // namespace jitform
