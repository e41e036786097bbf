// What the builder cannot say with `call`: lambdas, and the names of a struct's fields. Every other
// function on lists, structs and maps is called by its name. docs/nested.md has the rules.
#pragma once

#include <jitform/column.hpp>
#include <jitform/expr.hpp>

#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace jitform {

/// It is called once, while the program is built. `index` counts from 1. What it makes of its
/// parameters has no meaning outside it, and to use that there is a `spec` error.
using item_function = std::function<expr(expr const& item, expr const& index)>;
using reduce_function =
    std::function<expr(expr const& so_far, expr const& item, expr const& index)>;

JITFORM_API expr list_transform(expr const& list, item_function const& function);
/// The items for which `condition` is true.
JITFORM_API expr list_filter(expr const& list, item_function const& condition);
/// Folds the items from the left. Without `initial` it starts from the first, and an empty list is
/// an `invalid_value`. Each step's result is cast to the common type of the items and `initial`.
JITFORM_API expr list_reduce(expr const& list, reduce_function const& function,
                             std::optional<expr> const& initial = {});

JITFORM_API expr struct_pack(std::vector<std::pair<std::string, expr>> const& fields);

/// A constant from a column of one row, which unlike a `scalar` can be a list, a struct or a map.
JITFORM_API expr constant_of(column_view const& value);

}  // namespace jitform
