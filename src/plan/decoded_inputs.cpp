#include "plan/decoded_inputs.hpp"

#include "graph/attributes.hpp"
#include "graph/nested.hpp"
#include "graph/promotion.hpp"
#include "graph/replay.hpp"
#include "plan/category_orders.hpp"
#include "plan/outputs.hpp"
#include "types/decoded_type.hpp"
#include "types/json_type.hpp"

#include <map>
#include <optional>
#include <string>
#include <utility>

namespace jitform {
namespace {

using form = decoded_input::form;

// Of an input, or of a field of one.
std::optional<std::string> column_name(graph const& source, value_id value) {
  node const& made = source.maker(value);
  if (made.is(operation_kind::input)) return source.inputs()[path_of(source, value).input].name;
  if (!made.is(operation_kind::field)) return std::nullopt;
  auto const outer = column_name(source, made.operands.front());
  if (!outer) return std::nullopt;
  return *outer + "." + get_attribute<std::string>(made.attributes, "name");
}

class stand_ins {
 public:
  explicit stand_ins(graph const& source) : source_{source} {}

  /// The input that stands in for `value` where `user` reads it, or the filter or an output does.
  std::optional<std::int64_t> find(value_id value, node const* user) {
    data_type const& type = source_.type(value);
    if (is_flat(type) || (user != nullptr && user->is(operation_kind::field))) return std::nullopt;
    bool const tests_nulls = user != nullptr && user->is(operation_kind::null_test);
    if (tests_nulls && has_validity_bitmap(type)) return std::nullopt;
    bool const only_nulls = tests_nulls && !is_flat(logical_type(type));
    if (auto const known = places_.find({value, only_nulls}); known != places_.end())
      return known->second;
    data_type read = only_nulls ? boolean : decoded_type(type);
    auto name = read == type ? std::nullopt : column_name(source_, value);
    if (!name) return std::nullopt;
    decoded.push_back({path_of(source_, value), only_nulls ? form::nulls : form::values});
    inputs.push_back({.name = *std::move(name),
                      .type = std::move(read),
                      .is_scalar = source_.inputs()[decoded.back().path.input].is_scalar});
    return places_[{value, only_nulls}] = std::ssize(source_.inputs()) + std::ssize(inputs) - 1;
  }

  std::vector<transform_input_spec> inputs;
  std::vector<decoded_input> decoded;

 private:
  graph const& source_;
  std::map<std::pair<value_id, bool>, std::int64_t> places_;
};

expr input_at(std::int64_t index) { return jitform::bind("input", {}, {{"index", index}})[0]; }

}  // namespace

std::vector<decoded_input> add_decoded_inputs(std::shared_ptr<graph>& source,
                                              std::span<transform_output_spec const> outputs) {
  stand_ins found{*source};
  std::vector<bool> const live = live_nodes(*source);
  for (std::size_t id = 0; id < live.size(); ++id) {
    if (!live[id]) continue;
    node const& made = source->nodes()[id];
    for (value_id const operand : made.operands) found.find(operand, &made);
  }
  std::vector<std::optional<std::int64_t>> for_outputs;
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    value_id const value = source->outputs[i].value;
    bool const is_passed = source->type(value) == without_json(outputs[i].type);
    for_outputs.push_back(is_passed ? std::nullopt : found.find(value, nullptr));
  }
  auto const for_filter = source->filter ? found.find(*source->filter, nullptr) : std::nullopt;
  if (found.decoded.empty()) return {};

  std::vector<transform_input_spec> inputs = source->inputs();
  inputs.insert(inputs.end(), found.inputs.begin(), found.inputs.end());
  auto wider = std::make_shared<graph>(std::move(inputs), source->bounds());
  wider->stop_counting_nodes();
  replay(*source, *wider, [&](node const& made, operand_list given) {
    std::vector<expr> operands{given.begin(), given.end()};
    for (std::size_t i = 0; i < operands.size(); ++i) {
      if (auto const index = found.find(made.operands[i], &made)) operands[i] = input_at(*index);
    }
    return copy_node(made, operands);
  });
  graph::scope const here{*wider};
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    if (auto const index = for_outputs[i]) wider->outputs[i].value = wider->id_of(input_at(*index));
  }
  if (for_filter) wider->filter = wider->id_of(input_at(*for_filter));
  source = std::move(wider);
  return std::move(found.decoded);
}

std::vector<decoded_input> add_element_checks(std::shared_ptr<graph const>& source,
                                              std::span<transform_output_spec const> outputs) {
  std::vector<transform_input_spec> inputs = source->inputs();
  std::vector<decoded_input> decoded;
  std::map<value_id, std::int64_t> places;
  for (value_id value = 0; value < source->value_count(); ++value) {
    auto name = is_tensor(source->type(value)) ? column_name(*source, value) : std::nullopt;
    if (!name || inputs[path_of(*source, value).input].is_scalar) continue;
    places[value] = std::ssize(inputs);
    decoded.push_back({path_of(*source, value), form::whole_tensors});
    inputs.push_back({.name = *std::move(name), .type = boolean});
  }
  auto const checked = [&](value_id value, expr const& tensor) {
    auto const place = places.find(source->unannotated(value));
    if (place == places.end()) return tensor;
    return provided(input_at(place->second), "a tensor cannot hold a null", tensor);
  };
  auto const wider = std::make_shared<graph>(std::move(inputs), source->bounds());
  wider->stop_counting_nodes();
  replay(*source, *wider, [&](node const& made, operand_list given) {
    // A list may hold a null.
    if (made.is(operation_kind::null_test) || made.is(operation_kind::annotation) ||
        made.is(operation_kind::spread))
      return copy_node(made, given);
    std::vector<expr> operands;
    for (value_id const id : made.operands) operands.push_back(checked(id, given[operands.size()]));
    return copy_node(made, operands);
  });
  graph::scope const here{*wider};
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    value_id const value = source->outputs[i].value;
    if (is_passed(*source, source->unannotated(value), outputs[i].type)) continue;
    wider->outputs[i].value = wider->id_of(checked(value, wider->at(wider->outputs[i].value)));
  }
  source = wider;
  return decoded;
}

}  // namespace jitform
