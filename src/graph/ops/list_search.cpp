// Searches, sets and sorting. The primitives compare flat keys; a nested item's key is bytes.
#include "graph/attributes.hpp"
#include "graph/bind.hpp"
#include "graph/nested.hpp"
#include "graph/ops/groups.hpp"
#include "graph/ops/list_rules.hpp"
#include "graph/ops/rules.hpp"
#include "graph/promotion.hpp"
#include "types/names.hpp"

#include <array>
#include <vector>

namespace jitform::ops {
namespace {

// The first operand is a list of keys.
std::optional<typed_call> on_keys(operand_list operands, data_type const& result) {
  auto const key = items_of(operands[0]);
  if (!key || !is_flat(*key) || key_type(*key) != *key) return std::nullopt;
  return typed_call{.operands = {list_of(*key)}, .results = {result}, .type_arguments = {*key}};
}

// A third operand is a hash table.
std::optional<typed_call> search_rule(operand_list operands, attribute_map const&) {
  auto typed = on_keys(operands, int64);
  if (!typed || logical_type(operands[1].type()) != typed->type_arguments[0]) return std::nullopt;
  typed->operands.push_back(typed->type_arguments[0]);
  if (operands.size() == 3) typed->operands.push_back(list_of(int64));
  typed->adds_nulls = true;
  return typed;
}

std::optional<typed_call> between_rule(operand_list operands, attribute_map const&) {
  auto const offset = items_of(operands[0]);
  auto const byte = items_of(operands[1]);
  data_type const key = logical_type(operands[2].type());
  if ((offset != int32 && offset != int64) || byte != uint8 || !is_bytes(key)) return std::nullopt;
  return typed_call{.operands = {list_of(*offset), list_of(*byte), key},
                    .results = {int64},
                    .type_arguments = {*offset},
                    .adds_nulls = true};
}

std::optional<typed_call> order_rule(operand_list operands, attribute_map const& attributes) {
  auto typed = on_keys(operands, list_of(int64));
  if (typed)
    typed->numbers = {has_flag(attributes, "descends"), has_flag(attributes, "nulls_first")};
  return typed;
}

std::optional<typed_call> key_rule(operand_list operands, attribute_map const&) {
  data_type const type = logical_type(operands[0].type());
  if (!is_flat(type)) return std::nullopt;
  return typed_call{.operands = {key_type(type)}, .results = {binary}};
}

expr bytes(std::string_view text) { return scalar{text, binary}; }

// The same shape as `rt::order_key` gives a flat value.
expr order_key(expr const& value) {
  data_type const type = logical_type(value);
  if (!is_nested(type)) return primitive("order_key", {value});
  expr key = bytes("\1");
  if (is_struct(type)) {
    for (expr const& part : fields_of(value)) key = call("||", {key, order_key(part)});
  } else {
    expr const items = primitive("list_joined", {mapped(as_list(value), order_key), bytes("")});
    key = call("||", {call("||", {key, call("coalesce", {items, bytes("")})}), bytes({"\0", 1})});
  }
  return call("if", {is_absent(value), bytes("\2"), key});
}

expr key_of(expr const& value) {
  data_type const type = logical_type(value);
  return is_flat(type) ? convert(value, key_type(type))
                       : only_with(presence(value), order_key(value));
}

// A list's keys, ready for many searches.
class key_index {
 public:
  explicit key_index(expr const& list)
      : keys_{keys_of(list)}, table_{primitive("list_hash_table", {keys_})} {}
  expr const& keys() const noexcept { return keys_; }
  expr place_of(expr const& key) const { return primitive("list_look_up", {keys_, key, table_}); }

 private:
  expr keys_;
  expr table_;
};

std::array<expr, 2> of_one_type(std::string_view function, operand_list x) {
  std::array const lists{as_list(x[0]), as_list(x[1])};
  data_type const type = common_or_fail(function, lists);
  return {convert(lists[0], type), convert(lists[1], type)};
}

expr has_true(expr const& flags) {
  return only_with(presence(flags), !is_absent(first_true(flags)));
}

expr contains(operand_list x) {
  expr const list = as_list(x[0]);
  expr const wanted = is_tensor(x[1].type()) ? as_list(x[1]) : x[1];
  return only_with(presence(list), only_with(presence(wanted), !is_absent(place_of(list, wanted))));
}

expr position(operand_list x) {
  expr const list = as_list(x[0]);
  expr const found = place_of(list, x[1]);
  scalar const* const known = constant_of(x[1]);
  if (known != nullptr && !known->is_null()) return cast(found, int32);
  return cast(call("if", {is_absent(x[1]), first_true(mapped(list, is_absent)), found}), int32);
}

expr has_all(operand_list x) {
  auto const [list, wanted] = of_one_type("list_has_all", x);
  key_index const index{list};
  return only_with(presence(list), !has_true(mapped(keys_of(wanted), [&](expr const& key) {
                     return !is_absent(key) && is_absent(index.place_of(key));
                   })));
}

expr is_within(operand_list x) { return has_all(std::array{x[1], x[0]}); }

expr has_any(operand_list x) {
  auto const [list, wanted] = of_one_type("list_has_any", x);
  key_index const index{wanted};
  return only_with(presence(wanted), has_true(mapped(keys_of(list), [&](expr const& key) {
                     return !is_absent(index.place_of(key));
                   })));
}

expr first_occurrences(expr const& list) {
  expr const firsts = first_places(list);
  return tabulate(size_of_list(firsts), [&](expr const& i) { return item_at(firsts, i) == i; });
}

expr distinct(operand_list x) {
  expr const list = as_list(x[0]);
  return kept(list, first_occurrences(list));
}

expr unique(operand_list x) {
  expr const total = primitive("list_total", {first_occurrences(as_list(x[0]))});
  return only_with(presence(as_list(x[0])), cast(call("coalesce", {total, 0}), uint64));
}

expr intersect(operand_list x) {
  auto const [list, other] = of_one_type("list_intersect", x);
  key_index const own{list};
  key_index const others{other};
  return kept(list, tabulate(size_of_list(own.keys()), [&](expr const& i) {
                expr const key = item_at(own.keys(), i);
                return own.place_of(key) == i && !is_absent(others.place_of(key));
              }));
}

// Whether it is the second of the two words.
bool says(expr const& option, std::string_view first, std::string_view second) {
  std::string const written = folded(constant_text(option).value_or(""));
  if (written != folded(first) && written != folded(second)) {
    fail(error_code::type, "expected the constant '{}' or '{}', got `{}`", first, second,
         to_string(option));
  }
  return written == folded(second);
}

expr order_of(expr const& list, bool descends, operand_list null_order) {
  attribute_map attributes;
  if (descends) attributes.emplace("descends", true);
  if (!null_order.empty() && says(null_order[0], "NULLS LAST", "NULLS FIRST"))
    attributes.emplace("nulls_first", true);
  return primitive("list_order", {keys_of(list)}, attributes);
}

expr grade_up(operand_list x) {
  return order_of(as_list(x[0]), x.size() > 1 && says(x[1], "ASC", "DESC"),
                  x.subspan(std::min<std::size_t>(2, x.size())));
}

expr sort(operand_list x) { return taken(as_list(x[0]), grade_up(x)); }

expr reverse_sort(operand_list x) {
  expr const list = as_list(x[0]);
  return taken(list, order_of(list, true, x.subspan(1)));
}

constexpr signature two_lists = "(list: list, other: list) -> boolean";
constexpr signature with_order =
    "(list: list, order: constant string?) -> list; (list: list, order: constant string, nulls: "
    "constant string) -> list";

constexpr operation rows[] = {
    sugar<contains>("list_contains,list_has,array_contains,array_has,contains",
                    "(list: list, item: any) -> boolean",
                    "Whether an item equals it. Also `item IN list`. A list that is constant or a "
                    "scalar is hashed once.",
                    "list_contains([1, NULL, 3], 3)"),
    sugar<position>("list_position,list_indexof,array_position,array_indexof",
                    "(list: list, item: any) -> int32",
                    "The place of the first item that equals it, or null. A null finds a null.",
                    "list_position([4, 5], 5) = 2"),
    sugar<has_all>(
        "list_has_all,array_has_all", two_lists,
        "Whether it has each of the other's items that is not null. Also `list @> other`.",
        "list_has_all([1, 2, 3], [3, 1])"),
    sugar<is_within>("<@", two_lists, "", ""),
    sugar<has_any>("list_has_any,array_has_any", two_lists,
                   "Whether they share an item that is not null. Also `list && other`.",
                   "list_has_any([1, 2], [2, 3])"),
    sugar<intersect>("list_intersect,array_intersect", "(list: list, other: list) -> list",
                     "Its distinct items that the other has too, in its order and without nulls.",
                     "list_intersect([1, 2, 2, 3], [3, 2]) = [2, 3]"),
    sugar<distinct>("list_distinct,array_distinct", "(list: list) -> list",
                    "The first of each set of equal items, in their order and without nulls.",
                    "list_distinct([3, NULL, 3]) = [3]"),
    sugar<unique>("list_unique,array_unique", "(list: list) -> uint64",
                  "The number of distinct items that are not null.",
                  "list_unique([3, 1, NULL, 3]) = 2"),
    sugar<sort>(
        "list_sort,array_sort", with_order,
        "The items in order: by default 'ASC' and 'NULLS LAST', or 'DESC' and 'NULLS FIRST'.",
        "list_sort([2, NULL, 3], 'DESC') = [3, 2, NULL]"),
    sugar<reverse_sort>("list_reverse_sort,array_reverse_sort",
                        "(list: list, nulls: constant string?) -> list", "`list_sort` with 'DESC'.",
                        "list_reverse_sort([1, 2]) = [2, 1]"),
    sugar<grade_up>("list_grade_up,array_grade_up,grade_up", with_order,
                    "The places from which `list_sort` takes its items.",
                    "list_grade_up([30, 10, 20]) = [2, 3, 1]"),
    {.name = "list_find",
     .form = "list_position({}, {})",
     .signature = "(keys: list, key: any) -> int64 or null",
     .rule = search_rule,
     .is_costly = true,
     .sees_cells = true,
     .cost = 5,
     .since = 4},
    {.name = "list_find_between",
     .signature = "(bounds: list, bytes: list, key: any) -> int64 or null",
     .rule = between_rule,
     .is_costly = true,
     .sees_cells = true,
     .cost = 8,
     .since = 4},
    {.name = "list_hash_table",
     .signature = "(keys: list) -> list",
     .rule = [](operand_list x, attribute_map const&) { return on_keys(x, list_of(int64)); },
     .is_costly = true,
     .uses_scratch = true,
     .cost = 10,
     .since = 4},
    {.name = "list_look_up",
     .signature = "(keys: list, key: any, table: list) -> int64 or null",
     .rule = search_rule,
     .is_costly = true,
     .sees_cells = true,
     .cost = 5,
     .since = 4},
    {.name = "list_tally",
     .signature = "(places: list) -> list",
     .rule = [](operand_list x,
                attribute_map const&) { return std::optional{all_of_type(x, list_of(int64))}; },
     .is_costly = true,
     .uses_scratch = true,
     .cost = 10,
     .since = 4},
    {.name = "list_order",
     .form = "list_grade_up({})",
     .signature = "(keys: list) -> list",
     .attributes = "descends:flag,nulls_first:flag",
     .rule = order_rule,
     .is_costly = true,
     .uses_scratch = true,
     .cost = 30,
     .since = 4},
    {.name = "order_key",
     .signature = "(x: any) -> binary",
     .rule = key_rule,
     .nulls = null_rule::never,
     .is_costly = true,
     .uses_scratch = true,
     .sees_cells = true,
     .cost = 5,
     .since = 4},
};

}  // namespace

data_type key_type(data_type const& flat) {
  if (is_null(flat) || (is_integer(flat) && bit_width(flat) < 32)) return int32;
  return flat == uint32 ? int64 : widened(flat);
}

expr keys_of(expr const& list) {
  data_type const item = *items_of(list);
  return is_flat(item) ? with_items(list, key_type(item)) : mapped(list, key_of);
}

expr first_places(expr const& list) {
  key_index const index{list};
  return mapped(index.keys(), [&](expr const& key) { return index.place_of(key); });
}

expr place_of(expr const& list, expr const& wanted) {
  data_type const type = common_or_fail("list_position", std::array{item_at(list, 1), wanted});
  expr const items = with_items(list, type);
  expr const item = convert(wanted, type);
  node const& made = maker_of(list);
  if (made.order == value_order::any && made.open_loops.empty())
    return key_index{items}.place_of(key_of(item));
  if (is_flat(type)) return primitive("list_find", {keys_of(items), key_of(item)});
  return first_true(mapped(items, [&](expr const& each) { return each == item; }));
}

constinit operation_group const list_search{
    .title = "Lists", .runtime_file = "ops/list_search.hpp", .rows = rows};

}  // namespace jitform::ops
