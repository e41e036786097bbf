// What the parts of the planner share while they make one kernel's instructions.
#pragma once

#include <jitform/spec.hpp>

#include "plan/kernel_builder.hpp"
#include "plan/schedule.hpp"
#include "plan/slots.hpp"
#include "plan/text_heads.hpp"

#include <span>
#include <unordered_map>
#include <unordered_set>

namespace jitform {

/// The stages whose buffers outlast them, for later ones to read.
struct earlier_stages {
  stage* once = nullptr;
  std::unordered_map<value_id, stage*> dictionaries;  ///< By the column.
  stage* rows = nullptr;
};

/// Guards are nodes, so the graph still grows while a loop's body is planned.
struct growing_graph {
  graph& source;
  graph_facts& facts;
};

/// What is the same for every kernel of a stage.
struct stage_context {
  stage_view const& view;
  stage& work;
  earlier_stages const& earlier;
  plan& steps;
  slot_table& slots;
  std::span<transform_output_spec const> outputs;
  growing_graph growing;
  stage* owner = nullptr;  ///< Of a loop's body.
};

/// The registers that hold one value of the graph. Those that cannot vary do not exist.
struct value_registers {
  register_id value = no_register;
  register_id valid = no_register;  ///< None if it is never null, or if nothing asks.
  register_id failure = no_register;
};

struct kernel_context {
  stage_context const& stage;
  kernel_builder code;
  std::unordered_map<value_id, value_registers> known;
  /// The values whose validity something reads. For the rest, no bitmap is even opened.
  std::unordered_set<value_id> validity_wanted;
  head_map heads;
  bool reads_bytes = true;  ///< If not, text is only measured, chosen and stored.
  /// In a loop over tensors: the elements in each row, and the one that the loop is at.
  std::int64_t elements = 0;
  register_id element = no_register;
  /// Where a buffer takes that element, if not at the loop's position: in a concatenation.
  register_id destination = no_register;

  graph const& source() const noexcept { return stage.view.source; }
  node_facts const& facts(value_id value) const { return stage.view.facts[value]; }
  register_id row() { return code.loop_value(kernel_builder::loop_name::row); }
  /// The row of the inputs that the loop is at.
  register_id input_row() {
    return stage.work.over == domain::selection
               ? code.loop_value(kernel_builder::loop_name::selected_row)
               : row();
  }
};

// loads.cpp

/// A value that this kernel has computed; or else read from an input, a constant or a buffer. Of
/// a tensor that is read, only the validity is real.
value_registers fetch(kernel_context& context, value_id value);
/// The same, with a NaN's bits made the same in every row if they might not be.
register_id fetch_settled(kernel_context& context, value_id value);
/// An element of a tensor that is an input, a constant or stored.
value_registers load_element(kernel_context& context, value_id value, register_id element);
/// Where all such elements are.
loops::product::matrix tensor_array(kernel_context& context, value_id value);
/// What the `fill` of a flat value stored; for a tensor, zero. It has no validity.
value_registers filled_value(kernel_context& context, value_id value);
/// Of a `column_item`, a `column_child` or a `spread`, which are loads and no calls.
value_registers load_nested(kernel_context& context, node const& made);
/// For a column whose type is `type`, or one of whose elements is.
array_access column_access(std::size_t slot, data_type const& type);

// calls.cpp

void add_call(kernel_context& context, node const& made);
/// In a kernel over rows, of a node that is computed element by element.
void add_validity(kernel_context& context, node const& made);

// stores.cpp

void add_store(kernel_context& context, action const& store);
/// A part of the buffers that `owner` has for a value.
array_access buffer_access(kernel_context& context, stage& owner, value_id value, buffer_part part);

// row_kernel.cpp and tensor_kernel.cpp. They add to the stage's cost.

kernel row_kernel(stage_context const& stage, std::span<action const> actions);
kernel tensor_kernel(stage_context const& stage, action const& fill);

}  // namespace jitform
