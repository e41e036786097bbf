// The vocabulary in which sugar on lists, structs and maps is written: a function for each of the
// few primitives, and loops that take their bodies as callbacks. Places count from 1.
#pragma once

#include "graph/operation.hpp"
#include "types/type_traits.hpp"

#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace jitform {

inline expr primitive(std::string_view name, list_view<expr> operands,
                      attribute_map const& attributes = {}) {
  return jitform::bind(name, operands, attributes).front();
}

// Nulls and failures.

inline expr is_absent(expr const& x) { return call("is null", {x}); }
/// True where `x` is not null, and null where it is.
expr presence(expr const& x);
/// `x`, but null where the boolean `witness` is, and failing where that does.
expr only_with(expr const& witness, expr const& x);
/// `x`, which is an `invalid_value` for that reason where `condition` is false. The message
/// shows the call that is being expanded, or else `x`.
expr provided(expr const& condition, std::string_view reason, expr const& x);
expr null_of(data_type const& type);

// Structs.

/// Whether it is an input, or a field some levels down in one.
bool is_column(expr const& value);
/// Those that `row` makes have none.
bool has_field_names(data_type const& type) noexcept;
/// By its name as written, or else in any case. The second is a `type` error if there is none.
std::optional<std::size_t> find_field(data_type const& type, std::string_view name);
std::size_t field_place(data_type const& type, std::string_view name);
std::vector<std::string> field_names(data_type const& type);
expr make_struct(std::vector<std::string> const& names, operand_list values);
/// `place` counts from 0.
expr field_at(expr const& record, std::size_t place);
std::vector<expr> fields_of(expr const& record);
/// A `limit` error if a type that a program makes has too many levels or parts.
data_type within_limits(data_type type);

// Lists.

/// A list as it is; a tensor's elements; a map's entries; for NULL, a null list.
expr as_list(expr const& value);
/// The items have a common type.
expr make_list(operand_list items);
expr empty_list(data_type const& item);
/// The items, if it is a list of constants.
std::vector<scalar> const* constant_items(expr const& list);
/// A list of those constants as `type`; nothing if some cast must wait for the run.
std::optional<expr> constant_list_as(std::vector<scalar> const& items, data_type const& type);
inline expr size_of_list(expr const& list) { return primitive("list_size", {list}); }
/// Null if there is no such place.
inline expr item_at(expr const& list, expr const& place) {
  return primitive("list_item", {list, place});
}
/// The place of the first item that is true, or null.
inline expr first_true(expr const& flags) { return primitive("list_find", {flags, true}); }

using of_one = std::function<expr(expr const&)>;
using of_two = std::function<expr(expr const&, expr const&)>;

/// The list of `item(1)` to `item(size)`.
expr tabulate(expr const& size, of_one const& item);
/// The list of `function(item)` for each item.
expr mapped(expr const& list, of_one const& function);
/// Starts from `initial`, and makes it `next(so_far, i)` for each `i` from 1 to `size`.
/// `function` is what the user called, for messages.
expr fold(std::string_view function, expr const& size, expr const& initial, of_two const& next);

// Arithmetic on places and sizes, which are too small to overflow.
inline expr plus(expr const& a, expr const& b) { return call("wrapping_add", {a, b}); }
inline expr minus(expr const& a, expr const& b) { return call("wrapping_sub", {a, b}); }

}  // namespace jitform
