#include "program/fixed_scalars.hpp"

#include <jitform/lists.hpp>
#include <jitform/metadata.hpp>
#include <jitform/transfer.hpp>

#include "columns/arrays.hpp"
#include "columns/contents.hpp"
#include "columns/unaligned.hpp"
#include "exec/contract.hpp"
#include "graph/attributes.hpp"
#include "graph/nested.hpp"
#include "graph/promotion.hpp"
#include "graph/replay.hpp"
#include "types/names.hpp"
#include "types/type_traits.hpp"

#include <algorithm>
#include <variant>

namespace jitform {
namespace {

column_view checked_value(std::span<transform_input_spec const> specs, std::size_t index,
                          column_view const& given) {
  column_view value =
      given.device().kind == device_kind::cpu ? given : copy_to(given, {}).as_scalar();
  check_argument(index, specs[index], value, {});
  if (is_tensor(value.type())) check_cells(specs, index, value);
  if (is_nested(value.type())) check_contents(value, place_name("input", index, specs[index].name));
  return value;
}

// One row, as what SQL would write for it.
expr literal_of(column_view const& column, std::int64_t row, bool is_in_list) {
  data_type const type = is_in_list ? type_as_item(column.type()) : logical_type(column.type());
  if (!is_nested(type)) return column.at(row);
  if (column.type().id() == type_id::dictionary)
    fail(error_code::unsupported, "a scalar with {} in it cannot be fixed",
         to_string(column.type()));
  if (!column.is_valid(row)) return null_of(type);
  std::vector<expr> parts;
  if (is_struct(type)) {
    for (std::size_t i = 0; i < type.fields().size(); ++i)
      parts.push_back(literal_of(column.child(i), row, is_in_list));
    return make_struct(field_names(type), parts);
  }
  layout const shape = layout_of(column.type());
  std::int64_t const at = column.offset() + row;
  extent items{at * shape.width, shape.width};
  if (shape.kind == layout_kind::list) items = extent_of(column.slice(row, 1), shape);
  if (shape.kind == layout_kind::list_view)
    items = {load_signed(column.data(), at, shape.width),
             load_signed(second_values(column, shape), at, shape.width)};
  column_view const child = column.child(0);
  if (is_flat(item_type(type))) {
    std::vector<scalar> values;
    for (std::int64_t i = 0; i < items.size; ++i) values.push_back(child.at(items.first + i));
    return primitive("constant_list", {true},
                     {{"type", item_type(type)}, {"items", std::move(values)}});
  }
  if (is_map(type) && is_flat(item_type(type).fields()[0].type) &&
      is_flat(item_type(type).fields()[1].type)) {
    for (std::size_t i = 0; i < 2; ++i) {
      column_view const part = child.child(i);
      std::vector<scalar> values;
      for (std::int64_t k = 0; k < items.size; ++k) values.push_back(part.at(items.first + k));
      parts.push_back(
          primitive("constant_list", {true},
                    {{"type", item_type(type).fields()[i].type}, {"items", std::move(values)}}));
    }
    return call("map", parts);
  }
  for (std::int64_t i = 0; i < items.size; ++i)
    parts.push_back(literal_of(child, items.first + i, true));
  expr const list = parts.empty() ? empty_list(logical_type(item_type(type))) : make_list(parts);
  return is_map(type) ? primitive("entries_as_map", {list}) : list;
}

}  // namespace

expr constant_of(column_view const& value) {
  column_view const row = value.as_scalar();
  check_on_host(row, "a constant");
  check_contents(row, "a constant");
  return literal_of(row, 0, false);
}

std::shared_ptr<graph> with_fixed_scalars(graph const& source,
                                          std::map<std::string, column_view> const& values) {
  std::span const specs{source.inputs()};
  std::vector<std::string_view> names;
  std::vector<transform_input_spec> kept;
  std::vector<std::variant<std::int64_t, column_view>> replacements;  // A new place, or a value.
  for (std::size_t i = 0; i < specs.size(); ++i) {
    if (specs[i].is_scalar) names.push_back(specs[i].name);
    if (auto const given = values.find(specs[i].name);
        specs[i].is_scalar && given != values.end()) {
      replacements.emplace_back(checked_value(specs, i, given->second));
    } else {
      replacements.emplace_back(std::in_place_index<0>, std::ssize(kept));
      kept.push_back(specs[i]);
    }
  }
  for (auto const& [name, value] : values) {
    if (std::ranges::find(names, name) == names.end())
      fail(error_code::spec, "the program has no scalar `{}`{}", name, did_you_mean(name, names));
  }

  auto const fixed = std::make_shared<graph>(std::move(kept), source.bounds());
  replay(source, *fixed, [&](node const& made, operand_list operands) {
    if (made.is(operation_kind::field)) {
      auto const& name = get_attribute<std::string>(made.attributes, "name");
      return std::vector{field_at(operands[0], field_place(operands[0].type(), name))};
    }
    if (!made.is(operation_kind::input)) return copy_node(made, operands);
    auto const index =
        static_cast<std::size_t>(get_attribute<std::int64_t>(made.attributes, "index"));
    if (auto const* const place = std::get_if<std::int64_t>(&replacements[index]))
      return jitform::bind("input", {}, {{"index", *place}});
    expr const value = literal_of(std::get<column_view>(replacements[index]), 0, false);
    // An interceptor's rules still find it by the name that it had as an input.
    return std::vector{is_nested(value.type()) ? value
                                               : annotate(value, {.name = specs[index].name})};
  });
  return fixed;
}

}  // namespace jitform
