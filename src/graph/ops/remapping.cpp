// Values that a struct or a map of rules picks: `remap_struct` and `switch`.
#include "graph/nested.hpp"
#include "graph/ops/groups.hpp"
#include "graph/ops/list_rules.hpp"
#include "graph/ops/maps.hpp"
#include "graph/ops/rules.hpp"

#include <array>
#include <vector>

namespace jitform::ops {
namespace {

std::optional<expr> rule_for(std::optional<expr> const& rules, std::string_view name) {
  if (!rules || !is_struct(rules->type())) return std::nullopt;
  auto const place = find_field(rules->type(), name);
  return place ? std::optional{field_at(*rules, *place)} : std::nullopt;
}

expr remapped(expr const& value, data_type const& to, expr const& mapping,
              std::optional<expr> const& defaults);

// A rule is the name of a field, or a row of that and the rules for its own parts.
expr remapped_field(expr const& record, field const& wanted, expr const& mapping,
                    std::optional<expr> const& defaults) {
  std::optional const rule = rule_for(mapping, wanted.name);
  std::optional const otherwise = rule_for(defaults, wanted.name);
  if (!rule && otherwise) return cast(*otherwise, wanted.type);
  if (!rule)
    fail(error_code::type, "`remap_struct` has no mapping and no default for `{}`", wanted.name);
  bool const has_parts = is_struct(rule->type()) && rule->type().fields().size() == 2;
  auto const name = constant_text(has_parts ? field_at(*rule, 0) : *rule);
  if (!name) {
    fail(error_code::type, "a field is mapped to 'name' or ROW('name', {{...}}), got `{}`",
         to_string(*rule));
  }
  expr const source = field_at(record, field_place(logical_type(record), *name));
  return has_parts ? remapped(source, wanted.type, field_at(*rule, 1), otherwise)
                   : cast(source, wanted.type);
}

// A list's item goes by the name `list`, and a map's entry has `key` and `value`.
expr remapped(expr const& value, data_type const& to, expr const& mapping,
              std::optional<expr> const& defaults) {
  data_type const from = logical_type(value.type());
  if (from.id() != to.id() || !is_nested(to))
    fail(error_code::type, "`remap_struct` cannot make {} of {}", to_string(to), to_string(from));
  if (is_struct(to)) {
    std::vector<expr> values;
    for (field const& wanted : to.fields())
      values.push_back(remapped_field(value, wanted, mapping, defaults));
    return only_with(presence(value), make_struct(field_names(to), values));
  }
  expr items = mapped(as_list(value), [&](expr const& item) {
    if (is_map(to)) return remapped(item, item_type(to), mapping, defaults);
    return remapped_field(make_struct({"list"}, {&item, 1}), {"list", item_type(to)}, mapping,
                          defaults);
  });
  return is_map(to) ? call("map_from_entries", {items}) : items;
}

expr remap_struct(operand_list x) { return remapped(x[0], logical_type(x[1].type()), x[2], x[3]); }

// A short map of constants is a CASE, which needs no list.
std::optional<expr> as_case(operand_list x) {
  constexpr std::size_t most_arms = 256;
  std::optional const entries = entries_if_constant(x[1]);
  if (!entries || entries->keys.empty() || entries->keys.size() > most_arms) return std::nullopt;
  data_type const type = common_or_fail("switch", std::array<expr, 2>{entries->keys[0], x[0]});
  std::vector<expr> arms;
  for (std::size_t i = 0; i < entries->keys.size(); ++i) {
    arms.push_back(convert(x[0], type) == convert(entries->keys[i], type));
    arms.emplace_back(entries->values[i]);
  }
  if (x.size() == 3) arms.push_back(x[2]);
  return call("case", arms);
}

expr switch_on(operand_list x) {
  bool const has_key = x.size() > 1 && is_map(logical_type(x[1]));
  if (auto const chosen = has_key ? as_case(x) : std::nullopt) return *chosen;
  expr const& map = x[has_key ? 1 : 0];
  expr const keys = call("map_keys", {map});
  expr const place = has_key ? place_of(keys, x[0]) : first_true(with_items(keys, boolean));
  expr value = item_at(call("map_values", {map}), place);
  if (x.size() == (has_key ? 2 : 1)) return value;
  return call("if", {is_absent(place), x.back(), value});
}

constexpr operation rows[] = {
    sugar<remap_struct>(
        "remap_struct",
        "(input: nested, like: nested, mapping: constant struct, defaults: constant struct) -> "
        "nested",
        "A value of the type of `like`. `mapping` names the input's field for each of its fields, "
        "and `defaults` has the values of the others. `ROW('name', {...})` maps a field's own "
        "parts.",
        "remap_struct({'a': 1}, NULL::STRUCT(b INTEGER, c INTEGER), {'b': 'a'}, {'c': 2}) = "
        "{'b': 1, 'c': 2}"),
    sugar<switch_on>(
        "switch",
        "(key: any, map: map, otherwise: any?) -> any; (map: map, otherwise: any?) -> any",
        "The map's value for the key, or without one for its first key that is true. "
        "Unlike in CASE, all the values are computed.",
        "switch(3, MAP {1: 'a', 2: 'b'}, 'z') = 'z'"),
};

}  // namespace

constinit operation_group const remapping{.title = "Maps", .rows = rows};

}  // namespace jitform::ops
