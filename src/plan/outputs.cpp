#include "plan/outputs.hpp"

#include "graph/attributes.hpp"
#include "plan/category_orders.hpp"
#include "types/stop.hpp"
#include "types/type_traits.hpp"

#include <algorithm>
#include <bit>

namespace jitform {
namespace {

constexpr std::size_t outputs_in_a_pass = 64;

// For several outputs in one pass, with a bit for each: thousands may share one long computation.
void find_null_sources(graph const& source, graph_facts const& facts, slot_table& slots,
                       std::span<planned_output> outputs, std::size_t first) {
  std::vector<std::uint64_t> reached(source.nodes().size());
  for (std::size_t i = first; i < std::min(first + outputs_in_a_pass, outputs.size()); ++i) {
    if (!outputs[i].passed_input)
      reached[source.maker_id(source.outputs[i].value)] |= std::uint64_t{1} << (i - first);
  }
  for (std::size_t id = reached.size(); id-- > 0;) {
    node const& made = source.nodes()[id];
    value_id const value = made.first_result;
    if (reached[id] == 0 || !facts[value].nullable) continue;
    for (value_id const operand : null_bearing_operands(made))
      reached[source.maker_id(operand)] |= reached[id];
    if (!is_source(made) || facts[value].makes_nulls) continue;
    for (std::uint64_t bits = reached[id]; bits != 0; bits &= bits - 1) {
      auto& found = outputs[first + static_cast<std::size_t>(std::countr_zero(bits))].null_sources;
      found.push_back(slots.column(value));
      if (facts[value].dictionary) found.push_back(slots.entries(value));
    }
  }
}

}  // namespace

bool is_passed(graph const& source, value_id value, data_type const& type) {
  node const& made = source.maker(value);
  bool const is_column =
      made.is(operation_kind::input) || (made.is(operation_kind::field) && !is_flat(type));
  if (!is_column) return false;
  // The column's own type says whether it is JSON, which the node's does not.
  column_path const path = path_of(source, value);
  transform_input_spec const& input = source.inputs()[path.input];
  data_type const* own = &input.type;
  for (std::size_t const field : path.fields) own = &own->fields()[field].type;
  return !input.is_scalar && type == *own;
}

std::optional<value_id> mapped_source(graph const& source, value_id value,
                                      transform_output_spec const& spec) {
  constexpr int longest_chain = 8;  // It fits one kernel.
  auto const has_offsets = [](data_type const& type) { return is_bytes(type) && !is_view(type); };
  if (source.filter || spec.supplied_offsets || !has_offsets(spec.type)) return std::nullopt;
  int calls = 0;
  for (; calls < longest_chain && source.maker(value).typed.maps_characters; ++calls)
    value = source.maker(value).operands.front();
  bool const is_column = source.maker(value).is(operation_kind::input) &&
                         has_offsets(source.type(value)) &&
                         !source.inputs()[path_of(source, value).input].is_scalar;
  return calls > 0 && is_column ? std::optional{value} : std::nullopt;
}

std::vector<action> plan_outputs(graph const& source, graph_facts const& facts,
                                 std::span<transform_output_spec const> specs, slot_table& slots,
                                 plan& steps, bool repeats_text) {
  std::vector<action> stores;
  for (std::size_t i = 0; i < specs.size(); ++i) {
    value_id const value = source.outputs[i].value;
    planned_output& output = steps.outputs.emplace_back();
    if (is_passed(source, value, specs[i].type)) {
      column_path path = path_of(source, value);
      output.passed_input = path.input;
      output.passed_fields = std::move(path.fields);
      continue;
    }
    if (scalar const* const constant = constant_of(source.maker(value));
        repeats_text && constant != nullptr && is_bytes(constant->type()) && !constant->is_null()) {
      output.repeated = constant->text();
      continue;
    }
    if (node const& made = source.maker(value); made.is(operation_kind::structure)) {
      auto const& shared = get_attribute<std::vector<std::int64_t>>(made.attributes, "shared");
      std::span const leaves{made.operands.data(), made.operands.size() - shared.size()};
      for (std::size_t k = 0; k < shared.size(); ++k)
        output.shared_fields.emplace(shared[k], path_of(source, made.operands[leaves.size() + k]));
      for (value_id const leaf : leaves) {
        output.leaves.push_back(
            slots.add({.is = slot::role::buffer, .width = bytes_of(held_type(source.type(leaf)))}));
        slots.add({.is = slot::role::buffer, .width = 1});
        stores.push_back(
            {.what = action::verb::leaf, .value = leaf, .output = output.leaves.back()});
      }
      continue;
    }
    output.slot = slots.add({.is = slot::role::output});
    if (specs[i].supplied_offsets) output.offsets = slots.add({.is = slot::role::offsets});
    steps.has_supplied_offsets |= specs[i].supplied_offsets;
    output.makes_nulls = facts[value].makes_nulls;
    output.by_words = source.filter ? !facts[value].nullable : facts[value].by_words;
    stores.push_back(
        {.what = action::verb::output, .value = value, .output = i, .by_words = output.by_words});
  }
  return stores;
}

void finish_outputs(graph const& source, graph_facts const& facts,
                    std::span<transform_output_spec const> specs, slot_table& slots, plan& steps) {
  for (std::size_t i = 0; i < specs.size(); ++i) {
    planned_output const& output = steps.outputs[i];
    for (std::size_t const leaf : output.leaves)
      steps.stages.back().buffers.insert(steps.stages.back().buffers.end(), {leaf, leaf + 1});
    if (output.passed_input || output.repeated || output.offsets || !is_bytes(specs[i].type))
      continue;
    steps.slots[output.slot].width = bytes_of(machine_type::text);
    steps.slots[output.slot].is_text = true;
    if (!output.mapped) steps.stages.back().buffers.push_back(output.slot);
  }
  for (std::size_t i = 0; i < specs.size(); i += outputs_in_a_pass) {
    check_stop();
    find_null_sources(source, facts, slots, steps.outputs, i);
  }
}

}  // namespace jitform
