// Splits nested values into their leaves, so that kernels know no struct and no map.
//
// A leaf is a flat value, or a list of leaves. A struct's leaves are one boolean, which is null
// where the struct is, and then its fields', all of which are null there too. A list has a leaf for
// each leaf of its items: `list<struct<a, b>>` is three lists, which are equally long in every row.
#pragma once

#include "graph/graph.hpp"

#include <memory>
#include <span>
#include <vector>

namespace jitform::nested {

/// Whether it does more with nested values than to pass them on, test them for null, and read the
/// fields of struct columns.
bool computes_on_nested(graph const& source, std::span<transform_output_spec const> outputs);

/// A graph whose values are leaves, but for the outputs that gather them and for passed columns.
std::shared_ptr<graph> split(std::shared_ptr<graph const> source,
                             std::span<transform_output_spec const> outputs, bool is_for_host);

/// An `unsupported` error for a part of a nested value that kernels cannot hold.
[[noreturn]] void refuse_leaf(data_type const& type);

}  // namespace jitform::nested
