// The tables beside a kernel that hold constants: keys to look a value up in, and items to pick.
#pragma once

#include "graph/graph.hpp"

#include <cstddef>
#include <optional>
#include <vector>

namespace jitform::ops {

/// Up to so many constants, comparing with each is as quick as a table.
std::size_t longest_chain(data_type const& type);

/// Each item as a constant of the type `held`, as a comparison in `common` would convert it; or as
/// a null, if it is none or has to be converted in each row.
std::vector<scalar> constants_among(operand_list items, data_type const& common,
                                    data_type const& held);

/// Whether `numbered_item` can give it.
bool can_be_item(data_type const& type);

// The rules and the tables of `in_set`, `key_number` and `numbered_item`.
std::optional<typed_call> set_rule(operand_list operands, attribute_map const& attributes);
prepared_data set_table(attribute_map const& attributes);
std::optional<typed_call> key_rule(operand_list operands, attribute_map const& attributes);
prepared_data key_table(attribute_map const& attributes);
std::optional<typed_call> item_rule(operand_list operands, attribute_map const& attributes);
prepared_data item_table(attribute_map const& attributes);

}  // namespace jitform::ops
