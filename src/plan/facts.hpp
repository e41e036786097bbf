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
  bool constant = true;      ///< It depends on no input.
  bool from_tensors =
      false;  ///< It, or something that it depends on, is computed element by element.
  bool from_lists = false;  ///< It, or something that it depends on, makes a list.
  bool costly = false;      ///< It, or something that it depends on, is costly and not uniform.
  int height = 0;           ///< The longest way from it to a source.
  /// The dictionary column that it depends on, if that is all that it does but for scalars.
  std::optional<value_id> dictionary;
};

/// Whether a stage of its own computes it, since each kernel would otherwise do so again.
inline bool is_computed_once(node_facts const& known) noexcept {
  return known.uniform && (known.from_tensors || known.from_lists);
}

/// What a loop gives its body in each turn.
inline bool is_parameter(node const& made) noexcept {
  return made.op->kind >= operation_kind::lambda_index &&
         made.op->kind <= operation_kind::lambda_counter;
}

/// Inputs, their fields, constants and the row's number, which are read, not computed.
bool is_source(node const& made) noexcept;
/// Whether a kernel over elements computes it: its result is a tensor, or is made from one's
/// elements.
bool is_tensor_work(node const& made) noexcept;
/// Whether its elements are its first operand's, in other places.
inline bool is_rearrangement(node const& made) noexcept {
  return made.is(operation_kind::reshape) || made.is(operation_kind::transpose) ||
         made.is(operation_kind::broadcast) || made.is(operation_kind::slice) ||
         made.is(operation_kind::take);
}

/// Whether it makes text out of text and a count that may be vast, as `repeat` does. Running out of
/// memory ends a run at once, so this is done only for the rows that use it: never ahead of them.
bool takes_a_size(graph const& source, node const& made);
/// Whether the node itself can fail a row. In a tensor, an element that would be null does.
bool raises(node const& made) noexcept;
/// Whether its function can call a result null where no operand is.
bool adds_nulls(node const& made) noexcept;
/// Whether it needs its operands' validity for more than its own.
bool reads_validity(node const& made) noexcept;
/// The rows in which an operand counts. A condition that is a tensor decides nothing for a row.
reach reach_in_rows(node const& made, std::size_t operand) noexcept;
/// The row's rule; for a UDF, the one that it asks for. A tensor is null where any operand is,
/// unless it is chosen whole.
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
  node_facts of_nested(node const& made) const;
  node_facts of_loop(node const& made) const;

  graph const* graph_;
  std::vector<node_facts> facts_;
};

}  // namespace jitform
