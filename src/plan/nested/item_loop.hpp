// A loop that makes a list, before it is settled whether kernels read that list or an output does.
#pragma once

#include "graph/graph.hpp"

#include <cstddef>
#include <optional>
#include <vector>

namespace jitform::nested {

struct item_loop {
  expr index;
  std::vector<expr> items;        ///< The leaves of each turn's item.
  std::optional<expr> condition;  ///< Only the turns in which it is true count. For a CPU.
};

/// The index of a new loop.
expr new_index(expr const& size);

/// A list for each leaf.
std::vector<expr> lists_of(item_loop const& turns);

/// Has a CPU put the items into the output of that number. Gives a boolean that is null where the
/// list is, and fails where it does.
expr fill_output(item_loop const& turns, std::size_t output);

}  // namespace jitform::nested
