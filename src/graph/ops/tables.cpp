#include "graph/ops/tables.hpp"

#include "abi.hpp"
#include "graph/attributes.hpp"
#include "graph/bind.hpp"
#include "graph/ops/comparable.hpp"
#include "graph/promotion.hpp"
#include "types/stop.hpp"
#include "types/type_traits.hpp"
#include "types/value_set.hpp"

#include <algorithm>
#include <cstring>
#include <limits>
#include <memory>
#include <string>
#include <unordered_map>
#include <utility>

namespace jitform::ops {
namespace {

// Items that one computation converts: constants of one type, under the same cast if under any.
struct item_group {
  data_type type;
  node const* cast = nullptr;
  std::vector<scalar> values;
  std::vector<std::size_t> places;

  bool takes(data_type const& other_type, node const* other) const {
    if (type != other_type || (cast == nullptr) != (other == nullptr)) return false;
    return cast == nullptr || (cast->op == other->op && cast->attributes == other->attributes);
  }
};

std::vector<item_group> group_constants(operand_list items) {
  // Each costs a small program to build, and items beyond these stay comparisons.
  constexpr std::size_t most_groups = 1024;
  std::vector<item_group> groups;
  for (std::size_t place = 0; place < items.size(); ++place) {
    check_stop();
    node const& made = maker_of(items[place]);
    node const* const cast =
        made.is(operation_kind::cast) && made.operands.size() == 1 ? &made : nullptr;
    scalar const* const value =
        constant_of(cast != nullptr ? items[place].operands().front() : items[place]);
    if (value == nullptr || value->is_null()) continue;
    data_type const type = logical_type(value->type());
    auto group = std::ranges::find_if(
        groups, [&](item_group const& each) { return each.takes(type, cast); });
    if (group == groups.end()) {
      if (groups.size() == most_groups) continue;
      group = groups.insert(group, {.type = type, .cast = cast});
    }
    group->values.push_back(*value);
    group->places.push_back(place);
  }
  return groups;
}

// What a comparison in `common` makes of an item, as `held`. Null where that fails or is inexact.
std::shared_ptr<graph> conversion_of(item_group const& group, data_type const& common,
                                     data_type const& held) {
  data_type column = group.type;
  if (is_bytes(column)) column = is_text(column) ? large_string : large_binary;
  auto function = std::make_shared<graph>(std::vector<transform_input_spec>{{.type = column}});
  graph::scope const here{*function};
  expr item = jitform::bind("input", {}, {{"index", std::int64_t{0}}})[0];
  if (group.cast != nullptr)
    item = jitform::bind(group.cast->op->name, {item}, group.cast->attributes)[0];
  item = brought_to(item, common);
  expr converted = convert(item, held);
  if (held != common) converted = call("if", {converted == item, converted, std::nullopt});
  function->outputs.push_back({.value = function->id_of(call("try", {converted}))});
  return function;
}

std::vector<scalar> const& items_of(attribute_map const& attributes) {
  return get_attribute<std::vector<scalar>>(attributes, "items");
}

// Integers that lie close enough together for a table with a place for each, in place of a hash.
struct dense_range {
  std::int64_t first = 0;
  std::int64_t span = 0;  // 0 if they do not.

  std::size_t place_of(scalar const& key) const {
    return static_cast<std::size_t>(key.count() - first);
  }
};

// Such a table may fill the nearest cache, or be as large as a hash table would.
dense_range range_for(std::span<scalar const> keys, std::int64_t bits_each) {
  constexpr std::int64_t cached_bytes = 32 << 10;
  constexpr std::int64_t hashed_bytes_each = 32;
  if (keys.empty()) return {};
  data_type const& type = keys.front().type();
  if (!is_integer(type) && !is_temporal(type)) return {};
  int128 least = keys.front().count();
  int128 most = least;
  for (scalar const& key : keys) {
    least = std::min(least, key.count());
    most = std::max(most, key.count());
  }
  std::int64_t const bytes = std::max(cached_bytes, hashed_bytes_each * std::ssize(keys));
  // The least int64 is no literal of C++.
  bool const fits = least > std::numeric_limits<std::int64_t>::min() &&
                    most <= std::numeric_limits<std::int64_t>::max();
  if (!fits || most - least >= 8 * bytes / bits_each) return {};
  return {static_cast<std::int64_t>(least), static_cast<std::int64_t>(most - least + 1)};
}

std::optional<typed_call> look_up(expr const& subject, std::span<scalar const> keys,
                                  data_type const& result, std::int64_t bits_each) {
  data_type const type = logical_type(subject);
  auto const is_alike = [&](scalar const& key) {
    return !key.is_null() && logical_type(key.type()) == type;
  };
  if (!is_flat(type) || is_narrow_float(type) || !std::ranges::all_of(keys, is_alike))
    return std::nullopt;
  dense_range range = range_for(keys, bits_each);
  // In whole words, so that more kernels share their code.
  for (scalar const& key : keys)
    range.span = std::max(range.span, (std::ssize(key.text()) + 7) / 8 * 8);
  return typed_call{.operands = {type}, .results = {result}, .numbers = {range.first, range.span}};
}

std::int64_t words_of(data_type const& item) { return is_bytes(item) || is_decimal(item) ? 2 : 1; }

// One at least, since a number that is out of range reads the first.
std::size_t count_of(std::span<scalar const> items) {
  return std::max<std::size_t>(items.size(), 1);
}

}  // namespace

std::size_t longest_chain(data_type const& type) { return is_bytes(type) ? 8 : 24; }

std::vector<scalar> constants_among(operand_list items, data_type const& common,
                                    data_type const& held) {
  std::vector<scalar> found(items.size());
  constant_mapper const map = graph::current().map_constants;
  for (item_group& group : group_constants(items)) {
    if (group.cast != nullptr || group.type != held) {
      if (map == nullptr) continue;
      group.values = map(conversion_of(group, common, held), group.values);
    }
    for (std::size_t i = 0; i < group.places.size(); ++i)
      found[group.places[i]] = std::move(group.values[i]);
  }
  return found;
}

bool can_be_item(data_type const& type) {
  return is_boolean(type) || is_integer(type) || is_float(type) || is_decimal(type) ||
         is_temporal(type) || is_bytes(type);
}

std::optional<typed_call> set_rule(operand_list operands, attribute_map const& attributes) {
  return look_up(operands[0], items_of(attributes), boolean, 1);
}

prepared_data set_table(attribute_map const& attributes) {
  std::vector<scalar> const& keys = items_of(attributes);
  dense_range const range = range_for(keys, 1);
  if (range.span == 0) return prepared_array(value_set{keys}.table());
  std::vector<std::uint64_t> bitmap(static_cast<std::size_t>(range.span / 64 + 2));
  for (scalar const& key : keys)
    bitmap[range.place_of(key) / 64] |= std::uint64_t{1} << range.place_of(key) % 64;
  return prepared_array(std::move(bitmap));
}

std::optional<typed_call> key_rule(operand_list operands, attribute_map const& attributes) {
  if (!can_be_item(logical_type(operands[0]))) return std::nullopt;
  return look_up(operands[0], items_of(attributes), uint32, 32);
}

prepared_data key_table(attribute_map const& attributes) {
  value_set const keys{items_of(attributes)};
  dense_range const range = range_for(items_of(attributes), 32);
  if (range.span == 0) return prepared_array(keys.table());
  std::vector<std::uint32_t> numbers(static_cast<std::size_t>(range.span + 1));
  std::uint32_t number = 0;
  for (scalar const& key : keys.values()) numbers[range.place_of(key)] = ++number;
  return prepared_array(std::move(numbers));
}

std::optional<typed_call> item_rule(operand_list, attribute_map const& attributes) {
  auto const& type = get_attribute<data_type>(attributes, "to");
  std::vector<scalar> const& items = items_of(attributes);
  auto const is_alike = [&](scalar const& item) {
    return item.is_null() || logical_type(item.type()) == type;
  };
  if (!can_be_item(type) || type != logical_type(type) || !std::ranges::all_of(items, is_alike))
    return std::nullopt;
  return typed_call{.operands = {uint32},
                    .results = {type},
                    .type_arguments = {type},
                    .numbers = {static_cast<std::int64_t>(count_of(items)), words_of(type)},
                    .adds_nulls = std::ranges::any_of(items, &scalar::is_null)};
}

prepared_data item_table(attribute_map const& attributes) {
  auto const& type = get_attribute<data_type>(attributes, "to");
  std::vector<scalar> const& items = items_of(attributes);
  auto const each = static_cast<std::size_t>(words_of(type));
  std::vector<std::uint64_t> words(count_of(items) * each);
  std::size_t const rest_start = std::span{words}.size_bytes();
  std::string rest(count_of(items), '\0');
  // Many keys may lead to one text.
  std::unordered_map<char const*, std::size_t> places;
  for (std::size_t i = 0; i < items.size(); ++i) {
    check_stop();
    scalar const& item = items[i];
    if (item.is_null()) continue;
    rest[i] = 1;
    if (is_bytes(type)) {
      auto const [place, is_new] = places.try_emplace(item.text().data(), rest_start + rest.size());
      if (is_new) rest += item.text();
      words[2 * i] = place->second;
      words[2 * i + 1] = item.text().size();
    } else if (is_float(type)) {
      std::memcpy(&words[i], item.bits().data(), sizeof words[i]);
    } else {
      int128 const count = item.count();
      std::memcpy(&words[i * each], &count, each * sizeof words[i]);
    }
  }
  words.resize(words.size() + (rest.size() + rt::scratch_slack) / 8 + 1);
  std::memcpy(&words[rest_start / 8], rest.data(), rest.size());
  return prepared_array(std::move(words));
}

}  // namespace jitform::ops
