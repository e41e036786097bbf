// The primitives that read, make and rearrange lists. On items that hold structs, the planner calls
// each of them once for every field.
#include "graph/attributes.hpp"
#include "graph/bind.hpp"
#include "graph/nested.hpp"
#include "graph/ops/groups.hpp"
#include "graph/ops/list_rules.hpp"
#include "graph/ops/rules.hpp"
#include "graph/promotion.hpp"
#include "graph/signature_text.hpp"
#include "runtime/list_abi.hpp"
#include "types/type_detail.hpp"

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstring>
#include <functional>
#include <vector>

namespace jitform::ops {
namespace {

// The first operand is a list, and the others are converted to these.
template <class Result>
std::optional<typed_call> on_list(operand_list operands, std::vector<data_type> others,
                                  Result const& result) {
  auto const item = items_of(operands[0]);
  if (!item) return std::nullopt;
  others.insert(others.begin(), list_of(*item));
  return typed_call{.operands = std::move(others), .results = {result(*item)}};
}

// The same where it gives some of those items.
std::optional<typed_call> rearranged(operand_list operands, std::vector<data_type> others) {
  auto typed = on_list(operands, std::move(others), list_of);
  if (typed) typed->numbers = {held_bytes(item_type(typed->results[0]))};
  return typed;
}

std::optional<typed_call> count_rule(operand_list operands, attribute_map const&) {
  return on_list(operands, {}, [](data_type const&) { return int64; });
}

std::optional<typed_call> item_rule(operand_list operands, attribute_map const&) {
  auto typed = on_list(operands, {int64}, std::identity{});
  if (!typed) return std::nullopt;
  typed->type_arguments = typed->results;
  typed->adds_nulls = true;
  return typed;
}

std::optional<typed_call> join_rule(operand_list operands, attribute_map const&) {
  auto const type = logical_type(operands[0]);
  return type == logical_type(operands[1]) ? rearranged(operands, {type}) : std::nullopt;
}

std::optional<typed_call> flatten_rule(operand_list operands, attribute_map const&) {
  auto const inner = items_of(operands[0]);
  if (!inner || !is_list(*inner)) return std::nullopt;
  return typed_call{.operands = {list_of(*inner)},
                    .results = {*inner},
                    .numbers = {held_bytes(item_type(*inner))}};
}

std::optional<typed_call> short_rule(operand_list operands, attribute_map const&) {
  data_type const item = logical_type(operands[0].type());
  auto const is_alike = [&](expr const& other) { return logical_type(other.type()) == item; };
  if (item != type_as_item(item) || !std::ranges::all_of(operands, is_alike) ||
      !(is_flat(item) || is_nested(item)))
    return std::nullopt;
  return typed_call{.operands = std::vector(operands.size(), item),
                    .results = {within_limits(list_of(item))}};
}

std::optional<typed_call> constant_rule(operand_list, attribute_map const& attributes) {
  data_type const type = logical_type(get_attribute<data_type>(attributes, "type"));
  auto const& items = get_attribute<std::vector<scalar>>(attributes, "items");
  auto const is_alike = [&](scalar const& item) { return logical_type(item.type()) == type; };
  if (!is_flat(type) || !std::ranges::all_of(items, is_alike)) return std::nullopt;
  for (scalar const& item : items) graph::current().count_constant_bytes(std::ssize(item.text()));
  return typed_call{.operands = {boolean},
                    .results = {list_of(type)},
                    .numbers = {std::ssize(items), held_bytes(type),
                                std::ranges::any_of(items, &scalar::is_null)}};
}

// As `rt::constant_list` reads it.
prepared_data packed_items(attribute_map const& attributes) {
  data_type const type = logical_type(get_attribute<data_type>(attributes, "type"));
  auto const& items = get_attribute<std::vector<scalar>>(attributes, "items");
  auto const width = static_cast<std::size_t>(held_bytes(type));
  std::size_t const first = (items.size() + 127) / 128 * 16;
  std::vector<char> data(first + items.size() * width);
  for (std::size_t i = 0; i < items.size(); ++i) {
    data[i / 8] = static_cast<char>(data[i / 8] | (items[i].is_null() ? 0 : 1 << i % 8));
    std::string_view const text = items[i].text();
    std::array<std::size_t, 3> const place{data.size(), text.size()};
    std::memcpy(&data[first + i * width],
                is_bytes(type) ? static_cast<void const*>(place.data()) : items[i].bits().data(),
                width);
    data.insert(data.end(), text.begin(), text.end());
  }
  data.resize(data.size() + rt::scratch_slack);
  return prepared_array(std::move(data));
}

std::optional<typed_call> presence_rule(operand_list operands, attribute_map const&) {
  data_type const type = logical_type(operands[0]);
  if (!is_flat(type) && !is_nested(type)) return std::nullopt;
  return typed_call{.operands = {type}, .results = {boolean}};
}

std::optional<typed_call> spread_rule(operand_list operands, attribute_map const&) {
  data_type const& type = operands[0].type();
  bool const has_lists = type.detail() != nullptr && type.detail()->extension_name.empty();
  if (!is_tensor(type) || (type.shape().size() > 1 && !(has_lists && is_column(operands[0]))))
    fail(error_code::type, "only a tensor with one axis is a list, got {}", to_string(type));
  return typed_call{.operands = {logical_type(operands[0])}, .results = {type_as_item(type)}};
}

constexpr operation rows[] = {
    {.name = "presence",
     .form = "{}",
     .signature = "(x: any) -> boolean",
     .rule = presence_rule,
     .since = 4},
    {.name = "only_with",
     .form = "{1}",
     .signature = "(witness: boolean, x: T) -> T for T: any",
     .keeps_bits = true,
     .since = 4},
    {.name = "check_that",
     .form = "{=in}",
     .signature = "(condition: boolean) -> boolean or error",
     .attributes = "reason:text,in:text",
     .since = 4},
    {.name = "range_size",
     .signature =
         "(start: integer as int64, stop: integer as int64, step: integer as int64) -> int64",
     .attributes = "has_stop:flag",
     .refine = [](operand_list, attribute_map const& attributes,
                  typed_call& typed) { typed.numbers = {has_flag(attributes, "has_stop")}; },
     .takes_a_size = true,
     .cost = 1,
     .since = 4},
    {.name = "list_size",
     .kind = operation_kind::list_size,
     .form = "len({})",
     .signature = "(list: list) -> int64",
     .rule = count_rule,
     .since = 4},
    {.name = "list_valid_count",
     .form = "list_count({})",
     .signature = "(list: list) -> int64",
     .rule = count_rule,
     .is_costly = true,
     .cost = 2,
     .since = 4},
    {.name = "list_item",
     .kind = operation_kind::list_item,
     .form = "{}[{}]",
     .signature = "(list: list, place: integer) -> any or null",
     .rule = item_rule,
     .cost = 1,
     .since = 4},
    {.name = "list_window",
     .signature = "(list: list, skipped: integer, count: integer) -> list",
     .rule = [](operand_list x, attribute_map const&) { return rearranged(x, {int64, int64}); },
     .cost = 1,
     .since = 4},
    {.name = "list_take",
     .form = "list_select({}, {})",
     .signature = "(list: list, places: list) -> list",
     .rule = [](operand_list x, attribute_map const&) { return rearranged(x, {list_of(int64)}); },
     .is_costly = true,
     .uses_scratch = true,
     .cost = 15,
     .since = 4},
    {.name = "list_keep",
     .form = "list_where({}, {})",
     .signature = "(list: list, mask: list) -> list",
     .rule = [](operand_list x, attribute_map const&) { return rearranged(x, {list_of(boolean)}); },
     .is_costly = true,
     .uses_scratch = true,
     .cost = 10,
     .since = 4},
    {.name = "list_join",
     .form = "{} || {}",
     .signature = "(first: list, second: list) -> list where they are of one type",
     .rule = join_rule,
     .is_costly = true,
     .uses_scratch = true,
     .cost = 10,
     .since = 4},
    {.name = "list_flatten",
     .form = "flatten({})",
     .signature = "(lists: list) -> list",
     .rule = flatten_rule,
     .is_costly = true,
     .uses_scratch = true,
     .cost = 20,
     .since = 4},
    {.name = "short_list",
     .form = "[{*}]",
     .signature = "(item: any{1,4}) -> list where they are of one type",
     .rule = short_rule,
     .nulls = null_rule::never,
     .is_costly = true,
     .uses_scratch = true,
     .keeps_bits = true,
     .sees_cells = true,
     .cost = 3,
     .since = 4},
    {.name = "constant_list",
     .form = "list_value{items}",
     .signature = "(witness: boolean) -> list",
     .attributes = "type:type,items:scalars",
     .rule = constant_rule,
     .prepare = packed_items,
     .is_costly = true,
     .uses_scratch = true,
     .since = 4},
    {.name = "tensor_as_list",
     .kind = operation_kind::spread,
     .form = "{}",
     .signature = "(x: tensor(any)) -> list",
     .rule = spread_rule,
     .sees_cells = true,
     .since = 4},
};

}  // namespace

std::optional<data_type> items_of(expr const& list) {
  data_type const type = logical_type(list.type());
  return is_list(type) ? std::optional{item_type(type)} : std::nullopt;
}

std::int64_t held_bytes(data_type const& type) {
  constexpr int most_digits_in_a_word = 18;
  if (has_items(type)) return sizeof(rt::list);
  if (is_bytes(type)) return sizeof(rt::text);
  if (is_decimal(type) && type.precision() <= most_digits_in_a_word) return sizeof(std::int64_t);
  return std::max(bit_width(type) / 8, 1);
}

expr with_items(expr const& list, data_type const& item) { return convert(list, list_of(item)); }

data_type common_or_fail(std::string_view function, operand_list values) {
  if (auto type = common_type(values)) return *std::move(type);
  fail(error_code::type, "`{}` needs a common type, and there is none for {}", function,
       types_of(values));
}

constinit operation_group const list_primitives{
    .title = "Lists", .runtime_file = "ops/lists.hpp", .rows = rows};

}  // namespace jitform::ops
