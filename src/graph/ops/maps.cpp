// A map is a list of structs of a key and a value, whose keys are distinct and not null.
#include "graph/ops/maps.hpp"

#include "graph/attributes.hpp"
#include "graph/bind.hpp"
#include "graph/nested.hpp"
#include "graph/ops/groups.hpp"
#include "graph/ops/list_rules.hpp"
#include "graph/ops/rules.hpp"
#include "graph/promotion.hpp"
#include "types/value_set.hpp"

#include <algorithm>
#include <array>
#include <vector>

namespace jitform::ops {
namespace {

std::optional<typed_call> entries_rule(operand_list operands, attribute_map const&) {
  data_type const type = logical_type(operands[0].type());
  if (!is_map(type)) return std::nullopt;
  return typed_call{.operands = {type}, .results = {logical_type(list_of(item_type(type)))}};
}

std::optional<typed_call> as_map_rule(operand_list operands, attribute_map const&) {
  auto const entry = items_of(operands[0]);
  if (!entry || !is_struct(*entry) || entry->fields().size() != 2) return std::nullopt;
  return typed_call{.operands = {list_of(*entry)},
                    .results = {map_of(entry->fields()[0].type, entry->fields()[1].type)}};
}

expr entries(operand_list x) {
  return as_list(is_null(logical_type(x[0])) ? null_of(map_of(null, null)) : x[0]);
}

template <std::size_t Field>
expr column(operand_list x) {
  return mapped(entries(x), [](expr const& entry) { return field_at(entry, Field); });
}

expr from_entries(operand_list x) {
  expr const list = as_list(x[0]);
  expr const map = primitive(
      "entries_as_map",
      {is_null(*items_of(list)) ? with_items(list, item_type(map_of(null, null))) : list});
  expr const keys = column<0>({&map, 1});
  expr const size = size_of_list(keys);
  return provided(
      valid_count(keys) == size, "a map's key cannot be null",
      provided(call("list_unique", {keys}) == size, "a map's keys must be distinct", map));
}

// Whether they are known to make a map, so that no row need be checked.
bool are_sound_constants(expr const& keys, expr const& values) {
  std::vector<scalar> const* const known = constant_items(keys);
  if (known == nullptr || constant_items(values) == nullptr) return false;
  data_type const type = item_type(keys.type());
  return (is_integer(type) || is_text(type)) && known->size() == constant_items(values)->size() &&
         std::ranges::none_of(*known, &scalar::is_null) &&
         value_set{*known}.values().size() == known->size();
}

expr make_map(operand_list x) {
  expr const keys = x.empty() ? empty_list(null) : as_list(x[0]);
  expr const values = x.empty() ? keys : as_list(x[1]);
  auto const entry = [&](expr const& i) {
    return make_struct({"key", "value"}, std::array{item_at(keys, i), item_at(values, i)});
  };
  if (are_sound_constants(keys, values))
    return primitive("entries_as_map", {tabulate(size_of_list(keys), entry)});
  expr const size = only_with(presence(values), size_of_list(keys));
  expr const pairs = tabulate(
      provided(size == size_of_list(values), "the keys and the values differ in number", size),
      entry);
  return from_entries({&pairs, 1});
}

expr place_of_key(operand_list x) { return place_of(column<0>(x), x[1]); }

std::optional<expr> value_of_key(operand_list x, attribute_map const&) {
  if (!is_map(logical_type(x[0]))) return std::nullopt;
  return field_at(item_at(entries(x), place_of_key(x)), 1);
}

expr values_of_key(operand_list x) {
  expr const place = place_of_key(x);
  expr const value = field_at(item_at(entries(x), place), 1);
  return only_with(presence(x[0]), primitive("list_window", {make_list({&value, 1}), 0,
                                                             cast(!is_absent(place), int64)}));
}

expr has_key(operand_list x) { return call("list_contains", {column<0>(x), x[1]}); }
expr has_value(operand_list x) { return call("list_contains", {column<1>(x), x[1]}); }
expr has_entry(operand_list x) {
  return call("list_contains", {entries(x), make_struct({"key", "value"}, x.subspan(1))});
}
expr cardinality(operand_list x) { return cast(size_of_list(entries(x)), uint64); }

// Each key stays where it first came, and has the value that it had last.
expr concatenate(operand_list x) {
  std::vector<expr> lists;
  std::vector<expr> presences;
  for (expr const& map : x) {
    lists.push_back(entries({&map, 1}));
    presences.push_back(presence(map));
  }
  expr const all = call("list_concat", lists);
  expr const keys = mapped(all, [](expr const& entry) { return field_at(entry, 0); });
  expr const firsts = first_places(keys);
  expr const from_the_end = first_places(call("list_reverse", {keys}));
  expr const size = size_of_list(all);
  auto const mirrored = [&](expr const& place) { return minus(plus(size, 1), place); };
  expr const lasts =
      tabulate(size, [&](expr const& i) { return mirrored(item_at(from_the_end, mirrored(i))); });
  expr const is_first = tabulate(size, [&](expr const& i) { return item_at(firsts, i) == i; });
  return only_with(call("coalesce", presences),
                   primitive("entries_as_map", {taken(all, kept(lasts, is_first))}));
}

constexpr signature one_map = "(map: map) -> list";

constexpr operation rows[] = {
    sugar<make_map>("map", "() -> map; (keys: list, values: list) -> map",
                    "A map, whose keys must be distinct and not null. Also `MAP {key: value}`.",
                    "map(['a'], [1]) = MAP {'a': 1}"),
    sugar<from_entries>("map_from_entries", "(entries: list) -> map",
                        "A map from structs of a key and a value.",
                        "map_from_entries([('a', 1)])['a'] = 1"),
    {.name = "map_extract_value",
     .spellings = "map_extract_value,array_extract",
     .signature = "(map: map, key: any) -> any",
     .expand = value_of_key,
     .doc = "The key's value, or null. Also `map[key]`. A map that is constant or a scalar is "
            "hashed once.",
     .example = "MAP {'a': 1}['a'] = 1"},
    sugar<values_of_key>("map_extract,element_at", "(map: map, key: any) -> list",
                         "A list of the key's value, or an empty one.",
                         "map_extract(MAP {'a': 1}, 'a') = [1]"),
    sugar<column<0>>("map_keys", one_map, "Its keys.", "map_keys(MAP {'a': 1}) = ['a']"),
    sugar<column<1>>("map_values", one_map, "Its values.", "map_values(MAP {'a': 1}) = [1]"),
    sugar<entries>("map_entries", one_map, "A struct of `key` and `value` for each entry.",
                   "map_entries(MAP {'a': 1})[1].value = 1"),
    sugar<cardinality>("cardinality", "(map: map) -> uint64", "The number of entries.",
                       "cardinality(MAP {'a': 1}) = 1"),
    sugar<has_key>("map_contains,contains", "(map: map, key: any) -> boolean",
                   "Whether it has the key. Also `key IN map`.", "map_contains(MAP {'a': 1}, 'a')"),
    sugar<has_value>("map_contains_value", "(map: map, value: any) -> boolean",
                     "Whether it has the value.", "map_contains_value(MAP {'a': 1}, 1)"),
    sugar<has_entry>("map_contains_entry", "(map: map, key: any, value: any) -> boolean",
                     "Whether the key has that value.", "map_contains_entry(MAP {'a': 1}, 'a', 1)"),
    sugar<concatenate>(
        "map_concat", "(map: map...) -> map",
        "The entries of those that are not null. A later value replaces an earlier one.",
        "map_concat(MAP {'a': 1, 'b': 2}, MAP {'a': 3}) = MAP {'a': 3, 'b': 2}"),
    {.name = "map_entries",
     .kind = operation_kind::relabel,
     .signature = one_map,
     .rule = entries_rule,
     .since = 4},
    {.name = "entries_as_map",
     .kind = operation_kind::relabel,
     .form = "map_from_entries({})",
     .signature = "(entries: list) -> map",
     .rule = as_map_rule,
     .since = 4},
};

}  // namespace

// It finds what `make_map` makes of sound constants.
std::optional<constant_entries> entries_if_constant(expr const& map) {
  if (map.primitive() != "entries_as_map") return std::nullopt;
  expr const pairs = map.operands().front();
  if (pairs.primitive() != "tabulate") return std::nullopt;
  expr const index = pairs.operands().front();
  expr const entry = pairs.operands().back();
  if (entry.primitive() != "make_struct") return std::nullopt;
  std::vector<expr> lists;
  for (expr const& part : entry.operands()) {
    if (part.primitive() != "list_item" ||
        maker_of(part).operands.back() != graph::id_in_owner(index))
      return std::nullopt;
    lists.push_back(part.operands().front());
  }
  if (!are_sound_constants(lists[0], lists[1]) ||
      maker_of(index).operands.front() != graph::id_in_owner(size_of_list(lists[0])))
    return std::nullopt;
  return constant_entries{*constant_items(lists[0]), *constant_items(lists[1])};
}

constinit operation_group const maps{.title = "Maps", .rows = rows};

}  // namespace jitform::ops
