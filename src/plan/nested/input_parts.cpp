#include "plan/nested/input_parts.hpp"

#include "graph/attributes.hpp"
#include "graph/nested.hpp"
#include "graph/promotion.hpp"
#include "plan/category_orders.hpp"
#include "plan/nested/operations.hpp"
#include "plan/nested/split.hpp"
#include "types/type_detail.hpp"

#include <array>
#include <string>
#include <utility>

namespace jitform::nested {
namespace {

column_path below(column_path path, std::size_t step) {
  path.fields.push_back(step);
  return path;
}

expr add(operation const& op, std::vector<expr> const& operands, column_path const& path,
         data_type const& stored, data_type result) {
  std::vector steps{static_cast<std::int64_t>(path.input)};
  for (std::size_t const step : path.fields) steps.push_back(static_cast<std::int64_t>(step));
  return graph::current()
      .add(op, operands, {{"path", std::move(steps)}, {"stored", stored}, {"result", result}},
           {.results = {result}})
      .front();
}

expr read(input_part const& part, data_type result) {
  return add(column_item, {part.position, part.witness.value_or(true)}, part.path, part.stored,
             std::move(result));
}

expr whole(column_path const& path, data_type const& item) {
  return add(column_child, {}, below(path, column_path::whole), item, list_of(item));
}

// Narrows it to the rows where `holds` is true, in which alone `position` need be safe.
input_part only_where(expr const& holds, column_path path, data_type stored, expr const& position) {
  return {std::move(path), std::move(stored), call("if", {holds, position, 0}),
          call("if", {holds, true, std::nullopt})};
}

// A dictionary stands for its entries, and a tensor with several axes for the list that stores it.
input_part resolved(input_part part) {
  while (part.stored.id() == type_id::dictionary) {
    expr const index = read({below(part.path, column_path::indices), part.stored.index_type(),
                             part.position, part.witness},
                            int64);
    column_path entries = below(part.path, column_path::entries);
    expr const is_inside = index >= 0 && index < size_of_list(whole(entries, int8));
    part = only_where(is_inside, std::move(entries), data_type{part.stored.value_type()}, index);
  }
  if (is_tensor(part.stored) && !part.stored.detail()->extension_name.empty())
    part.stored = data_type{item_type(part.stored)};
  return part;
}

column_path items_path(input_part const& list) {
  column_path const items = below(list.path, 0);
  return list.entry_field ? below(items, *list.entry_field) : items;
}

data_type const& stored_item(input_part const& list) {
  data_type const& item = item_type(list.stored);
  return list.entry_field ? item.fields()[*list.entry_field].type : item;
}

struct item_range {
  expr start;
  expr size;
};

item_range range_of_items(input_part const& list) {
  std::string const& format = list.stored.detail()->format;
  if (format.starts_with("+w:")) {
    expr const size = scalar{static_cast<std::int64_t>(std::stoll(format.substr(3)))};
    return {call("wrapping_mul", {list.position, size}), only_with(presence_of(list), size)};
  }
  auto const bound = [&](std::size_t step) {
    return add(column_item, {list.position}, below(list.path, step),
               format.ends_with('L') ? int64 : int32, int64);
  };
  expr const start = bound(column_path::starts);
  expr const size =
      format.starts_with("+v") ? bound(column_path::sizes) : minus(bound(column_path::ends), start);
  return {start, only_with(presence_of(list), size)};
}

}  // namespace

input_part part_of_column(expr const& column) {
  graph const& source = graph::current();
  column_path path = path_of(source, source.id_of(column));
  expr const row = source.inputs()[path.input].is_scalar ? expr{scalar{std::int64_t{0}}}
                                                         : primitive("row_index", {});
  if (!maker_of(column).is(operation_kind::field))
    return resolved({std::move(path), column.type(), row});
  return resolved({std::move(path), column.type(), row,
                   presence_of(part_of_column(column.operands().front()))});
}

expr presence_of(input_part const& part) { return read(part, boolean); }

input_part field_of(input_part const& record, std::size_t place) {
  return resolved({below(record.path, place), record.stored.fields()[place].type, record.position,
                   presence_of(record)});
}

expr size_of(input_part const& list) { return range_of_items(list).size; }

input_part item_of(input_part const& list, expr const& place) {
  auto const [start, size] = range_of_items(list);
  // Unlike AND, this is null or fails wherever either operand is or does.
  expr const is_inside = only_with(presence(size), place >= 1 && place <= size);
  return resolved(
      only_where(is_inside, items_path(list), stored_item(list), plus(start, minus(place, 1))));
}

input_part item_in_loop(input_part const& list, expr const& index) {
  expr const position = graph::current()
                            .add(lambda_counter, std::array{index, range_of_items(list).start}, {},
                                 {.results = {int64}})
                            .front();
  return resolved({items_path(list), stored_item(list), position});
}

bool is_held_in_place(input_part const& list) {
  data_type const& item = stored_item(list);
  return is_flat(item) && !is_bytes(item) && bit_width(item) >= 8 &&
         stored_type(item) == held_type(item);
}

std::optional<expr> find_in_place(input_part const& list, expr const& key) {
  data_type const& item = stored_item(list);
  if (!is_flat(item) || !is_bytes(item) || is_view(item)) return std::nullopt;
  auto const [start, size] = range_of_items(list);
  expr const offsets =
      whole(below(items_path(list), column_path::offsets), bit_width(item) == 32 ? int32 : int64);
  return primitive("list_find_between",
                   {primitive("list_window", {offsets, start, plus(size, 1)}),
                    whole(below(items_path(list), column_path::bytes), uint8), key});
}

item_loop loop_over(input_part const& list) {
  expr const index = new_index(size_of(list));
  return {index, leaves_of(item_in_loop(list, index))};
}

std::vector<expr> leaves_of(input_part const& part) {
  data_type const type = type_as_item(part.stored);
  if (is_null(type)) return {std::nullopt};
  if (is_flat(type)) return {read(part, type)};
  if (!is_nested(type)) refuse_leaf(type);
  if (is_struct(type)) {
    std::vector leaves{presence_of(part)};
    for (std::size_t place = 0; place < type.fields().size(); ++place) {
      for (expr& leaf : leaves_of(field_of(part, place))) leaves.push_back(std::move(leaf));
    }
    return leaves;
  }
  auto const [start, size] = range_of_items(part);
  if (is_held_in_place(part))
    return {primitive("list_window",
                      {whole(items_path(part), type_as_item(stored_item(part))), start, size})};

  // A loop for each, so that those which nothing reads cost nothing.
  item_loop const all = loop_over(part);
  std::vector<expr> leaves;
  for (expr const& item : all.items) leaves.push_back(lists_of({all.index, {item}}).front());
  return leaves;
}

column_path path_read_by(node const& made) {
  auto const& steps = get_attribute<std::vector<std::int64_t>>(made.attributes, "path");
  return {static_cast<std::size_t>(steps.front()), {steps.begin() + 1, steps.end()}};
}

}  // namespace jitform::nested
