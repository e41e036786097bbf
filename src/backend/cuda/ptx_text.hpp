// Reads the signature of a function in PTX, and makes a module of a UDF's PTX that can be linked.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace jitform::cuda {

struct ptx_parameter {
  std::size_t bytes = 0;
  bool is_struct = false;
};

struct ptx_function {
  std::string name;
  ptx_parameter result;  ///< Of 0 bytes if there is none.
  std::vector<ptx_parameter> parameters;
  bool is_visible = false;
  std::size_t start = 0;  ///< Where its `.func` is in the text.
};

/// The definition of `entry`. If that is empty: of `transform`, or else of the one function that
/// nothing in the module calls. A `compile` error if there is none.
ptx_function find_function(std::string_view ptx, std::string_view entry);

/// A whole module in which that function is visible as `symbol`, and may write to any memory.
std::string linkable(std::string_view ptx, ptx_function const& function, std::string_view symbol);

}  // namespace jitform::cuda
