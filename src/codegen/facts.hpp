// What is known of each node before any row is seen. It decides which variables a kernel needs,
// and over what a node is computed: once, once for each dictionary entry, or once a row.
#pragma once

#include "graph/graph.hpp"

#include <optional>
#include <vector>

namespace jitform {

struct node_facts {
  bool nullable = false;
  bool makes_nulls = false;  ///< It can be null where no input is.
  bool by_words = true;      ///< It is null exactly where one of some inputs is.
  bool fallible = false;     ///< It, or an operand that counts, can fail.
  bool uniform = true;       ///< It is the same in every row.
  bool costly = false;       ///< It, or something that it depends on, is costly and not uniform.
  int height = 0;            ///< The longest way from it to a source.
  /// The dictionary column that it depends on, if that is all that it does but for scalars.
  std::optional<value_id> dictionary;
};

/// Inputs, their fields, constants and the row's number, which are read, not computed.
bool is_source(node const& made) noexcept;
/// The row's rule, or for a UDF the one that it asks for.
null_rule null_rule_of(node const& made) noexcept;
/// The operands whose nulls can make it null.
std::span<value_id const> null_bearing_operands(node const& made) noexcept;

class graph_facts {
 public:
  explicit graph_facts(graph const& source) : graph_{&source} { update(); }

  /// Takes in the nodes added since.
  void update();
  node_facts const& operator[](value_id value) const { return facts_[graph_->maker_id(value)]; }

 private:
  node_facts of_source(node const& made) const;
  node_facts of_operation(node const& made) const;

  graph const* graph_;
  std::vector<node_facts> facts_;
};

}  // namespace jitform
