// Where values come from: inputs, their fields, constants and UDFs; and what is said about them.
// These have no function in runtime/ops; the planner and the emitter know them.
#include "graph/graph.hpp"
#include "graph/metadata.hpp"
#include "graph/nested.hpp"
#include "graph/ops/groups.hpp"
#include "graph/ops/rules.hpp"
#include "types/names.hpp"

#include <utility>

namespace jitform::ops {
namespace {

std::optional<typed_call> input_rule(operand_list, attribute_map const& attributes) {
  auto const index = get_attribute<std::int64_t>(attributes, "index");
  auto const& inputs = graph::current().inputs();
  if (index < 0 || std::cmp_greater_equal(index, inputs.size())) {
    fail(error_code::type, "there is no input {}: the program has {}", index, inputs.size());
  }
  return typed_call{.results = {inputs[static_cast<std::size_t>(index)].type}};
}

std::optional<typed_call> constant_rule(operand_list, attribute_map const& attributes) {
  auto const& value = get_attribute<scalar>(attributes, "value");
  data_type const& type = value.type();
  bool const can_be_literal = is_text(type) || is_integer(type) || type == wide_integer();
  bool const can_be_held = is_tensor(type) ? !is_boolean(type.element_type()) : is_flat(type);
  if (!can_be_held || (has_flag(attributes, "literal") && (value.is_null() || !can_be_literal))) {
    fail(error_code::type, "there is no constant of type {}", to_string(type));
  }
  // A scalar that was read from a column may hold any bits, and would be saved but not loaded.
  if ((is_decimal(type) || is_temporal(type)) && !value.is_null() &&
      !range_of(type).holds(value.count()))
    fail(error_code::overflow, "a constant does not fit its type, {}", to_string(type));
  return typed_call{.results = {logical_type(type)}};
}

// A cell is data beside the kernel, where any other constant is compiled into it.
prepared_data constant_cell(attribute_map const& attributes) {
  auto const held = std::make_shared<scalar const>(get_attribute<scalar>(attributes, "value"));
  if (held->is_null()) return prepared_array(std::vector<std::byte>(row_bits(held->type()) / 8));
  return {.address = {held, held->text().data()}, .bytes = held->text().size()};
}

std::optional<typed_call> field_rule(operand_list operands, attribute_map const& attributes) {
  data_type const& type = operands[0].type();
  if (!is_struct(type) || !is_column(operands[0])) return std::nullopt;
  auto const& name = get_attribute<std::string>(attributes, "name");
  return typed_call{.operands = {type}, .results = {type.fields()[field_place(type, name)].type}};
}

// "parameters" and "results" keep their layouts, which decide the C++ types that the UDF sees.
// With "counts", even a template gets decimals and times as integers, as before version 4.
std::optional<typed_call> udf_rule(operand_list operands, attribute_map const& attributes) {
  auto const& code = get_attribute<udf>(attributes, "code");
  auto const& parameters = get_attribute<std::vector<data_type>>(attributes, "parameters");
  auto const& results = get_attribute<std::vector<data_type>>(attributes, "results");
  if (parameters.size() != operands.size() || results.empty()) return std::nullopt;

  auto const logical_types = [](std::vector<data_type> types) {
    for (data_type& type : types) {
      data_type const& values = type.id() == type_id::dictionary ? type.value_type() : type;
      if (!is_flat(values) || is_null(values) || is_interval(values) || is_uuid(values))
        fail(error_code::unsupported, "a UDF cannot take or give {}", to_string(type));
      type = logical_type(type);
    }
    return types;
  };
  return typed_call{.operands = logical_types(parameters),
                    .results = logical_types(results),
                    .fails = failure::raised,
                    .adds_nulls = code.null_aware};
}

constexpr operation rows[] = {
    {.name = "input",
     .kind = operation_kind::input,
     .signature = "() -> any",
     .attributes = "index:integer",
     .rule = input_rule,
     .keeps_bits = true},
    {.name = "constant",
     .kind = operation_kind::constant,
     .signature = "() -> any",
     .attributes = "value:scalar,literal:flag,days:integer",
     .rule = constant_rule,
     .prepare = constant_cell,
     .keeps_bits = true},
    // The row's place in its batch.
    {.name = "row_index", .kind = operation_kind::row_index, .signature = "() -> int64"},
    {.name = "field",
     .kind = operation_kind::field,
     .signature = "(value: struct) -> any where it is a column",
     .attributes = "name:text",
     .rule = field_rule,
     .keeps_bits = true},
    {.name = "udf",
     .kind = operation_kind::udf,
     .signature = "(arguments: any{0,}) -> any where each of its parameters has one",
     .attributes = "code:udf,name:text,parameters:types,results:types,in_place:flag,counts:flag",
     .rule = udf_rule,
     .is_costly = true,
     .keeps_bits = true,
     .cost = 5,
     .invalid = "the UDF returned DIVISION_BY_ZERO or another failing status"},
    {.name = "annotate",
     .kind = operation_kind::annotation,
     .form = "{}",
     .signature = "(value: any) -> any",
     .attributes = "name:text,weight:flag,roles:scalars,user:scalars",
     .rule = annotate_rule,
     .open = [](operand_list x, attribute_map const&) { return std::vector{x.front()}; },
     .keeps_bits = true,
     .sees_cells = true,
     .since = 3},
};

}  // namespace

constinit operation_group const sources{.title = "Structs", .rows = rows};

}  // namespace jitform::ops
