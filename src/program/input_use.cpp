#include "program/input_use.hpp"

#include "graph/attributes.hpp"
#include "graph/replay.hpp"
#include "types/fail.hpp"

#include <algorithm>

namespace jitform {
namespace {

std::optional<std::size_t> input_index(node const& made) {
  if (!made.is(operation_kind::input)) return std::nullopt;
  return static_cast<std::size_t>(get_attribute<std::int64_t>(made.attributes, "index"));
}

}  // namespace

std::vector<std::size_t> used_inputs_of(graph const& source) {
  std::vector<bool> const live = live_nodes(source);
  std::vector<std::size_t> used;
  for (std::size_t i = 0; i < live.size(); ++i) {
    if (auto const index = input_index(source.nodes()[i]); index && live[i]) used.push_back(*index);
  }
  std::ranges::sort(used);  // Equal nodes are merged, so none repeats.
  return used;
}

std::optional<std::size_t> passed_input_of(graph const& source, std::size_t output) {
  if (output >= source.outputs.size()) {
    fail(error_code::spec, "there is no output {}: the program has {}", output,
         source.outputs.size());
  }
  auto const index = input_index(source.maker(source.unannotated(source.outputs[output].value)));
  return index && !source.inputs()[*index].is_scalar ? index : std::nullopt;
}

std::shared_ptr<graph> with_used_columns(graph const& source) {
  std::vector<std::size_t> const used = used_inputs_of(source);
  std::vector<transform_input_spec> kept;
  std::vector<std::int64_t> places;  // Among those kept, for each of the old inputs.
  for (transform_input_spec const& spec : source.inputs()) {
    bool const is_kept = spec.is_scalar || std::ranges::binary_search(used, places.size());
    places.push_back(std::ssize(kept));
    if (is_kept) kept.push_back(spec);
  }
  auto narrow = std::make_shared<graph>(std::move(kept), source.bounds());
  replay(source, *narrow, [&](node const& made, operand_list operands) {
    auto const index = input_index(made);
    if (!index) return copy_node(made, operands);
    return jitform::bind("input", {}, {{"index", places[*index]}});
  });
  return narrow;
}

typed_graph with_carried_column(typed_graph const& built, transform_input_spec const& column) {
  if (column.is_scalar || built.filter == filter_result::mask)
    fail(error_code::spec, "only a column can be carried, and not by a program that gives a mask");
  std::vector<transform_input_spec> inputs = built.source->inputs();
  attribute_map const place{{"index", std::ssize(inputs)}};
  inputs.push_back(column);

  typed_graph wider = built;
  ++wider.carried;
  wider.source = std::make_shared<graph>(std::move(inputs), built.source->bounds());
  replay(*built.source, *wider.source, copy_node);
  graph::scope const here{*wider.source};
  expr const value = jitform::bind("input", {}, place).front();
  wider.source->outputs.push_back({column.name, wider.source->id_of(value)});
  wider.outputs.push_back(
      {.name = column.name,
       .type = column.type,
       .nullability = column.nullable ? nullability::preserve : nullability::all_valid});
  return wider;
}

}  // namespace jitform
