// Which element of a cell a launch is at, as C++, and how a rearrangement changes that.
#pragma once

#include "codegen/kernel_text.hpp"
#include "graph/cells.hpp"
#include "graph/graph.hpp"

#include <string>
#include <vector>

namespace jitform {

struct cell_index {
  std::string linear;  ///< Counted from the cell's first element.
  std::vector<std::string> axes;
};

/// A loop's variable, which counts through these axes.
struct loop_variable {
  std::string name;
  axis_span extents;
};

cell_index index_of(kernel_text& text, std::initializer_list<loop_variable> loops);

/// The same place in a cell of another shape and the same size.
cell_index reshaped(kernel_text& text, cell_index const& index, axis_span from, axis_span to);

/// Where the operand, of the shape `from`, has what the rearrangement `made` has at `index`.
cell_index operand_index(kernel_text& text, node const& made, axis_span from,
                         cell_index const& index);

}  // namespace jitform
