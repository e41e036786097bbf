#include "c/expressions.hpp"

#include <jitform/arrow.hpp>
#include <jitform/transfer.hpp>

#include "c/definition.hpp"
#include "c/errors.hpp"
#include "c/options.hpp"
#include "c/replay.hpp"

#include <fmt/format.h>

#include <limits>
#include <optional>

namespace jitform::c {
namespace {

jitform_expr checked(jitform_definition const& definition, jitform_expr node) {
  if (node == 0 || node > definition.nodes.size())
    refuse(fmt::format("{} is not an expression of this definition", node));
  return node;
}

jitform_error* record(jitform_definition* definition, jitform_expr* out, auto const& make) {
  // `out` may be one of the operands, so it is cleared only after a failure.
  jitform_error* const failure = guarded([&] {
    jitform_expr& result = required(out, "out");
    jitform_definition& self = required(definition, "definition");
    recorded_node node = make();
    for (jitform_expr const operand : node.operands) checked(self, operand);
    if (self.nodes.size() == std::numeric_limits<jitform_expr>::max())
      throw error{error_code::limit, "the definition has no room for more expressions"};
    self.nodes.push_back(std::move(node));
    result = static_cast<jitform_expr>(self.nodes.size());
  });
  if (failure != nullptr && out != nullptr) *out = 0;
  return failure;
}

recorded_node input_node(jitform_definition const& definition, bool is_scalar, std::size_t index) {
  std::size_t count = 0;
  for (std::size_t i = 0; i < definition.inputs.size(); ++i) {
    if (definition.inputs[i].is_scalar == is_scalar && count++ == index)
      return {recorded_node::input{i}};
  }
  refuse(fmt::format("there is no {} {}: the definition has {}", is_scalar ? "scalar" : "column",
                     index, count));
}

recorded_node call_node(std::string_view name, std::span<jitform_expr const> operands,
                        std::optional<std::size_t> result = {}) {
  recorded_node node{recorded_node::function_call{std::string{name}, result}};
  node.operands.assign(operands.begin(), operands.end());
  return node;
}

jitform_error* set_attribute(jitform_definition* definition, jitform_expr node, char const* name,
                             auto const& make) {
  return guarded([&] {
    jitform_definition& self = required(definition, "definition");
    auto* const found =
        std::get_if<recorded_node::function_call>(&self.nodes[checked(self, node) - 1].what);
    if (found == nullptr) refuse(fmt::format("expression {} is not a call", node));
    found->attributes.insert_or_assign(std::string{required_text(name, "name")}, attribute{make()});
  });
}

recorded_results& results_of(jitform_definition* definition) {
  auto* const results = std::get_if<recorded_results>(&required(definition, "definition").what);
  if (results == nullptr) refuse_second_computation();
  return *results;
}

}  // namespace
}  // namespace jitform::c

using namespace jitform;
using namespace jitform::c;

jitform_error* jitform_expr_column(jitform_definition* definition, size_t index,
                                   jitform_expr* out) {
  return record(definition, out, [&] { return input_node(*definition, false, index); });
}

jitform_error* jitform_expr_scalar(jitform_definition* definition, size_t index,
                                   jitform_expr* out) {
  return record(definition, out, [&] { return input_node(*definition, true, index); });
}

jitform_error* jitform_expr_constant(jitform_definition* definition, ArrowSchema const* type,
                                     ArrowArray const* value, jitform_expr* out) {
  return record(definition, out, [&] {
    column_view const row =
        view_column(required(type, "type"), required(value, "value")).as_scalar();
    type_id const id = row.type().id();
    bool const is_nested = id == type_id::list || id == type_id::structure || id == type_id::map;
    return is_nested ? recorded_node{copy_to(row, {})} : recorded_node{row.at(0)};
  });
}

jitform_error* jitform_expr_null(jitform_definition* definition, jitform_expr* out) {
  return record(definition, out, [] { return recorded_node{scalar{}}; });
}

jitform_error* jitform_expr_boolean(jitform_definition* definition, bool value, jitform_expr* out) {
  return record(definition, out, [&] { return recorded_node{scalar{value}}; });
}

jitform_error* jitform_expr_integer(jitform_definition* definition, int64_t value,
                                    jitform_expr* out) {
  return record(definition, out, [&] { return recorded_node{value}; });
}

jitform_error* jitform_expr_double(jitform_definition* definition, double value,
                                   jitform_expr* out) {
  return record(definition, out, [&] { return recorded_node{scalar{value}}; });
}

jitform_error* jitform_expr_string(jitform_definition* definition, char const* bytes, size_t size,
                                   jitform_expr* out) {
  return record(definition, out, [&] {
    auto const text = required_items(bytes, size, "bytes");
    return recorded_node{std::string{text.begin(), text.end()}};
  });
}

jitform_error* jitform_expr_call(jitform_definition* definition, char const* name,
                                 jitform_expr const* operands, size_t count, jitform_expr* out) {
  return record(definition, out, [&] {
    return call_node(required_text(name, "name"), required_items(operands, count, "operands"));
  });
}

jitform_error* jitform_expr_bind(jitform_definition* definition, char const* primitive,
                                 jitform_expr const* operands, size_t count, size_t result,
                                 jitform_expr* out) {
  return record(definition, out, [&] {
    return call_node(required_text(primitive, "primitive"),
                     required_items(operands, count, "operands"), result);
  });
}

jitform_error* jitform_expr_parameter(jitform_definition* definition, jitform_expr* out) {
  return record(definition, out, [] { return recorded_node{recorded_node::parameter{}}; });
}

jitform_error* jitform_expr_lambda(jitform_definition* definition, jitform_expr const* parameters,
                                   size_t count, jitform_expr body, jitform_expr* out) {
  return record(definition, out, [&] {
    recorded_node::lambda function{.body = checked(*definition, body)};
    for (jitform_expr const each : required_items(parameters, count, "parameters")) {
      recorded_node const& given = definition->nodes[checked(*definition, each) - 1];
      if (!std::holds_alternative<recorded_node::parameter>(given.what))
        refuse(fmt::format("expression {} is not a parameter", each));
      function.parameters.push_back(each);
    }
    return recorded_node{std::move(function)};
  });
}

jitform_error* jitform_expr_cast(jitform_definition* definition, jitform_expr operand,
                                 ArrowSchema const* type, bool null_on_failure, jitform_expr* out) {
  return record(definition, out, [&] {
    recorded_node node{
        recorded_node::conversion{import_field(required(type, "type")).type, null_on_failure}};
    node.operands.push_back(operand);
    return node;
  });
}

jitform_error* jitform_expr_set_integer(jitform_definition* definition, jitform_expr call,
                                        char const* name, int64_t value) {
  return set_attribute(definition, call, name, [&] { return value; });
}

jitform_error* jitform_expr_set_integers(jitform_definition* definition, jitform_expr call,
                                         char const* name, int64_t const* values, size_t count) {
  return set_attribute(definition, call, name, [&] {
    auto const given = required_items(values, count, "values");
    return std::vector<std::int64_t>(given.begin(), given.end());
  });
}

jitform_error* jitform_expr_set_string(jitform_definition* definition, jitform_expr call,
                                       char const* name, char const* value) {
  return set_attribute(definition, call, name,
                       [&] { return std::string{required_text(value, "value")}; });
}

jitform_error* jitform_expr_set_strings(jitform_definition* definition, jitform_expr call,
                                        char const* name, char const* const* values, size_t count) {
  return set_attribute(definition, call, name, [&] {
    std::vector<scalar> texts;
    for (char const* const value : required_items(values, count, "values"))
      texts.emplace_back(required_text(value, "values"));
    return texts;
  });
}

jitform_error* jitform_expr_set_type(jitform_definition* definition, jitform_expr call,
                                     char const* name, ArrowSchema const* value) {
  return set_attribute(definition, call, name,
                       [&] { return import_field(required(value, "value")).type; });
}

jitform_error* jitform_expr_infer(jitform_definition const* definition, jitform_expr node,
                                  jitform_options const* options, ArrowSchema* out) {
  return guarded([&] {
    cleared(out);
    jitform_definition const& self = required(definition, "definition");
    recorded_results const alone{.outputs = {{"value", checked(self, node)}}};
    program_options build = build_options(options);
    build.filter = filter_result::rows;
    auto const bind_node = [&](builder& target) {
      replay(self.nodes, alone, self.functions, target);
    };
    transform_output_spec const output = infer_outputs(self.inputs, bind_node, build).front();
    export_field({.type = output.type, .nullable = output.nullability == nullability::preserve},
                 out);
  });
}

jitform_error* jitform_definition_add_output(jitform_definition* definition, char const* name,
                                             jitform_expr value) {
  return guarded([&] {
    recorded_results& results = results_of(definition);
    results.outputs.emplace_back(required_text(name, "name"), checked(*definition, value));
  });
}

jitform_error* jitform_definition_add_filter(jitform_definition* definition,
                                             jitform_expr condition) {
  return guarded([&] {
    recorded_results& results = results_of(definition);
    results.filters.push_back(checked(*definition, condition));
  });
}
