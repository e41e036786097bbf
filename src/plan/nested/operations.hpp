// The operations that exist only once nested values have been split. They read memory by address,
// so they are not in the table, where a user or a saved program could ask for them.
#pragma once

#include "graph/operation.hpp"

namespace jitform::nested {

/// `(position[, witness])`: a row of the column at the attribute `path`, which is of the type
/// `stored`. It is null where that row is, or the witness. Without a witness it is never null.
inline constexpr operation column_item{
    .name = "column_item", .kind = operation_kind::column_item, .keeps_bits = true, .cost = 0.5};

/// `()`: all the rows of such a column, as one list.
inline constexpr operation column_child{.name = "column_child",
                                        .kind = operation_kind::column_child};

/// `(index, list)`: the list's item at the loop's index, which the loop lays out for its body.
inline constexpr operation lambda_item{
    .name = "lambda_item", .kind = operation_kind::lambda_item, .keeps_bits = true};

/// `(index, first)`: counts as the index does, but from `first`.
inline constexpr operation lambda_counter{.name = "lambda_counter",
                                          .kind = operation_kind::lambda_counter};

/// `(index, item...)`: a list for each item. `(index, state..., next...)` with the flag `folds`:
/// the last value of each state. A null size counts as 0, and makes no result null.
///
/// With the flag `filters`, one more operand is null in the turns to drop. With the number of an
/// `output`, the items go there, and the one result only carries the row's failure.
inline constexpr operation loop{.name = "loop",
                                .kind = operation_kind::loop,
                                .nulls = null_rule::never,
                                .is_costly = true,
                                .keeps_bits = true,
                                .cost = 3};

/// `(leaf..., column...)`: a nested output. The columns are the fields at the places `shared`.
/// Of a list that a loop fills, the one leaf is a boolean.
inline constexpr operation gather_leaves{
    .name = "gather_leaves", .kind = operation_kind::structure, .nulls = null_rule::never};

}  // namespace jitform::nested
