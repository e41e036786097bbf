// The matrix product: the primitive that a dot is lowered to where the matrix kernel fits it. It is
// not in the operation table, so only the planner can make one.
#pragma once

#include "codegen/facts.hpp"
#include "codegen/kernel_text.hpp"

#include <optional>

namespace jitform {

struct launch_context;

bool is_product(node const& made) noexcept;

/// The result of the dot `made`, in the current graph, whose facts these are; or nothing.
std::optional<expr> as_product(node const& made, operand_list operands, graph_facts& facts);

/// How many of the result's last axes come from the right factor.
std::size_t column_axes(node const& product);
/// An element of the result, which the kernel has in the variable `sum`.
variables product_element(launch_context& launch, node const& product, std::string_view sum);
kernel_loop product_loop(launch_context& launch, node const& product);

}  // namespace jitform
