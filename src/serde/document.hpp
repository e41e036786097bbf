// A saved program in memory. Its operations are only names, so it can be of any version or dialect.
#pragma once

#include <jitform/expr.hpp>
#include <jitform/options.hpp>

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

namespace jitform::serde {

/// The results of all nodes are numbered in order, from 0.
using stored_value = std::size_t;

struct stored_node {
  std::string op;
  std::vector<stored_value> operands;  ///< Results of earlier nodes.
  std::vector<data_type> types;        ///< One for each result.
  attribute_map attributes;
};

struct stored_output {
  transform_output_spec spec;
  stored_value value = 0;
};

struct document {
  attribute_map attributes;  ///< Of the whole: its version.
  std::vector<transform_input_spec> inputs;
  std::vector<stored_node> nodes;
  std::optional<stored_value> where;
  /// What was asked for. The nodes and outputs already have that form.
  filter_result filter = filter_result::rows;
  std::vector<stored_output> outputs;
};

}  // namespace jitform::serde
