// The one door into the graph: picks the row that takes the operands, converts them, adds the node.
#include "graph/bind.hpp"

#include "graph/attributes.hpp"
#include "graph/blame.hpp"
#include "graph/cells.hpp"
#include "graph/declared_attributes.hpp"
#include "graph/graph.hpp"
#include "graph/nested.hpp"
#include "graph/ops/json.hpp"
#include "graph/ops/nested_casts.hpp"
#include "graph/promotion.hpp"
#include "graph/signature_text.hpp"
#include "graph/typing.hpp"
#include "graph/unknown_function.hpp"
#include "graph/vector_literal.hpp"
#include "graph/written_call.hpp"
#include "types/names.hpp"
#include "types/type_traits.hpp"

#include <algorithm>

namespace jitform {
namespace {

// A literal, an integer constant or a null as a constant of `type`, where that needs no arithmetic
// that can go wrong. A rule that reads a constant then finds it again when its node is replayed.
std::optional<scalar> retyped(expr const& value, data_type const& type) {
  scalar const* const constant = constant_of(value);
  if (constant == nullptr) return std::nullopt;
  if (constant->is_null()) return is_flat(type) ? std::optional{scalar{type}} : std::nullopt;
  if (!is_literal(value) && !is_integer(value.type())) return std::nullopt;
  if (is_text(value.type())) {
    return is_text(type) ? std::optional{scalar{constant->text(), type}} : std::nullopt;
  }
  bool const is_whole = is_integer(type) || (is_decimal(type) && type.scale() == 0);
  if (is_whole && range_of(type).holds(constant->count())) return scalar{constant->count(), type};
  return std::nullopt;
}

// Rules and sugar read a constant's text, and may copy it, each time that it is an operand.
void count_texts(operand_list operands) {
  for (expr const& operand : operands) {
    if (scalar const* const constant = constant_of(operand))
      graph::current().count_constant_bytes(std::ssize(constant->text()));
  }
}

expr cast_with(expr const& value, data_type const& type, attribute_map attributes) {
  written_call const written{"CAST", {&value, 1}, &type};
  if (auto const json = ops::json_cast(value, type, attributes)) return *json;
  if (auto const vector = vector_literal(value, type)) {
    count_texts({&value, 1});
    return *vector;
  }
  if (auto const nested = ops::nested_cast(value, type, attributes)) return *nested;
  if (is_tensor(type) && !std::ranges::equal(type.shape(), value.type().shape())) {
    fail(error_code::type, "there is no cast from {} to {}", to_string(value.type()),
         to_string(type));
  }
  data_type const target = logical_type(type.element_type());
  count_texts({&value, 1});
  if (auto const constant = retyped(value, target)) return *constant;
  if (logical_type(value) == target) {
    value_order const order = maker_of(value).order;
    bool const drops_order = (order == value_order::categories || order == value_order::none) &&
                             !has_flag(attributes, "implicit");
    return drops_order ? jitform::bind("category_cast", {value}, {{"to", target}})[0] : value;
  }
  attributes.emplace("to", target);
  return call("cast", {value}, attributes);
}

std::optional<std::vector<expr>> try_row(operation const& row, operand_list operands,
                                         attribute_map const& attributes) {
  if (!takes_so_many(row.signature.operands, operands)) return std::nullopt;
  graph& target = graph::current();
  for (expr const& operand : operands) target.id_of(operand);
  if (!row.is_primitive()) {
    if (!admits(row, operands)) return std::nullopt;
    written_call const written{usual_spelling(row), operands};
    auto const expanded = row.expand(operands, attributes);
    return expanded ? std::optional{std::vector{*expanded}} : std::nullopt;
  }

  auto typed = type_call(row, operands, attributes);
  if (!typed) return std::nullopt;
  check_attributes(row, attributes, error_code::type);
  std::vector<expr> converted = row.sees_cells ? std::vector(operands.begin(), operands.end())
                                               : with_ones_broadcast(operands);
  map_over_cells(row, converted, attributes, *typed);
  attribute_map conversion{{"implicit", true}};
  if (typed->saturates) conversion.emplace("saturate", true);
  for (std::size_t i = 0; i < converted.size(); ++i)
    converted[i] = cast_with(converted[i], typed->operands.at(i), conversion);
  // Work that does not depend on a lambda's parameters is done before its loop, and so outside the
  // body's branches. A UDF may not be safe there.
  if (row.kind == operation_kind::udf && !target.open_lambdas.empty() && !converted.empty())
    converted[0] = only_with(presence(target.at(target.open_lambdas.back())), converted[0]);
  return target.add(row, converted, attributes, std::move(*typed));
}

[[noreturn]] void refuse(std::string_view name, std::span<operation const* const> rows,
                         operand_list operands, attribute_map const& attributes) {
  if (rows.front()->kind == operation_kind::cast && operands.size() == 1) {
    fail(error_code::type, "there is no cast from {} to {}", to_string(operands[0].type()),
         to_string(get_attribute<data_type>(attributes, "to")));
  }
  fail(error_code::type, "{}", refusal(name, rows, operands));
}

}  // namespace

std::vector<expr> bind(std::string_view primitive, list_view<expr> operands,
                       attribute_map const& attributes) try {
  operation const* const row = find_primitive(primitive);
  if (row == nullptr) fail(error_code::unsupported, "unknown primitive `{}`", primitive);
  count_texts(operands);
  if (auto results = try_row(*row, operands, attributes)) return std::move(*results);
  refuse(primitive, {&row, 1}, operands, attributes);
} catch (error const& why) {
  blame_operands(why, operands);
}

expr call(std::string_view name, list_view<expr> arguments, attribute_map const& attributes) try {
  auto const rows = operations_spelled(folded(name));
  if (rows.empty()) fail_unknown_function(name);
  count_texts(arguments);
  for (operation const* row : rows) {
    if (auto const results = try_row(*row, arguments, attributes)) return results->front();
  }
  refuse(name, rows, arguments, attributes);
} catch (error const& why) {
  blame_operands(why, arguments);
}

expr call(named_udf const& function, list_view<expr> arguments) try {
  bool fits = arguments.size() == function.parameters.size();
  for (std::size_t i = 0; fits && i < arguments.size(); ++i) {
    fits = converts_implicitly(arguments[i], function.parameters[i]);
  }
  if (!fits) {
    std::string takes;
    for (data_type const& type : function.parameters) {
      takes += (takes.empty() ? "" : ", ") + to_string(type);
    }
    fail(error_code::type, "{}", refusal(function.name, "(" + takes + ")", arguments));
  }
  return jitform::bind("udf", arguments,
                       {{"code", function.code},
                        {"name", function.name},
                        {"parameters", function.parameters},
                        {"results", std::vector{function.result}}})
      .front();
} catch (error const& why) {
  blame_operands(why, arguments);
}

expr cast(expr const& value, data_type const& type) { return cast_with(value, type, {}); }

expr try_cast(expr const& value, data_type const& type) {
  return cast_with(value, type, {{"try", true}});
}

expr convert(expr const& value, data_type const& type) {
  return cast_with(value, type, {{"implicit", true}});
}

}  // namespace jitform
