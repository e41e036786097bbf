// What the groups on lists share.
#pragma once

#include "graph/nested.hpp"
#include "graph/operation.hpp"

#include <cstdint>
#include <optional>
#include <string_view>

namespace jitform::ops {

/// A row of sugar that cannot decline operands which suit its signature.
template <expr (*Expand)(operand_list)>
constexpr operation sugar(std::string_view spellings, signature types, std::string_view doc,
                          std::string_view example) {
  return {.name = spellings.substr(0, spellings.find(',')),
          .spellings = spellings,
          .signature = types,
          .expand = [](operand_list x, attribute_map const&) { return std::optional{Expand(x)}; },
          .doc = doc,
          .example = example};
}

/// The logical type of a list's items; nothing for any other value.
std::optional<data_type> items_of(expr const& list);

/// The bytes that a kernel holds a value in. For a struct it is not used.
std::int64_t held_bytes(data_type const& type);

/// The type as which the functions that compare items take those of a flat type. There are fewer of
/// these than of types, and the order is the same.
data_type key_type(data_type const& flat);

/// A list of flat keys, each of which is null, and sorts, as that item of `list` does.
expr keys_of(expr const& list);

/// For each item, the place of the first that equals it; null for a null.
expr first_places(expr const& list);

/// The place of the first item that equals `wanted`. Null if there is none, or `wanted` is null.
expr place_of(expr const& list, expr const& wanted);

/// `list` itself, or a `type` error unless it holds numbers or booleans.
expr numbers_in(expr const& list);

/// `list`, with items of that type.
expr with_items(expr const& list, data_type const& item);

/// The common type of these, or a `type` error that names `function`.
data_type common_or_fail(std::string_view function, operand_list values);

/// The items for which the list of booleans is true.
inline expr kept(expr const& list, expr const& mask) {
  return primitive("list_keep", {list, mask});
}
inline expr taken(expr const& list, expr const& places) {
  return primitive("list_take", {list, places});
}
/// 1, 2 and so on, for each item.
inline expr places_in(expr const& list) {
  return tabulate(size_of_list(list), [](expr const& i) { return i; });
}
inline expr valid_count(expr const& list) { return primitive("list_valid_count", {list}); }

}  // namespace jitform::ops
