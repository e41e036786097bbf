// What the parts of the emitter share while they write one launch.
#pragma once

#include <jitform/spec.hpp>

#include "codegen/kernel_text.hpp"
#include "codegen/schedule.hpp"
#include "codegen/slots.hpp"
#include "codegen/unit.hpp"

#include <span>
#include <unordered_map>
#include <unordered_set>

namespace jitform {

/// What is the same for every launch of a stage.
struct stage_context {
  stage_view view;
  stage& work;
  bool is_selected = false;  ///< It covers the rows that a filter kept.
  plan& steps;
  slot_table& slots;
  translation_unit& unit;
  stage* scalars = nullptr;  ///< The stage that runs once, if there is one.
  std::span<transform_output_spec const> outputs;
  /// For each dictionary column in use, the stage that runs over its entries.
  std::unordered_map<value_id, stage*> const& dictionary_stages;
};

struct launch_context {
  stage_context const& stage;
  bool by_row = false;    ///< Its loop is not vectorised.
  bool in_cells = false;  ///< It goes over elements, and `at` is the row that holds them.
  kernel_text text;
  std::unordered_map<value_id, variables> known;
  /// The values whose validity something reads. For the rest, no bitmap is even opened.
  std::unordered_set<value_id> validity_wanted;
  std::size_t writers = 0;

  graph const& source() const noexcept { return stage.view.source; }
  node_facts const& facts(value_id value) const { return stage.view.facts[value]; }
  /// The row of the inputs that the loop is at.
  std::string_view input_row() const noexcept {
    return stage.is_selected ? "run.selection[at.index - begin]" : "at.index";
  }
};

/// A value that this launch has computed; or else read from an input, a constant or a relay. Of
/// a cell that is read, only the validity is real.
variables const& fetch(launch_context& launch, value_id value);
/// An element of a cell that is an input, a constant or stored.
variables load_element(launch_context& launch, value_id value, std::string_view linear);
std::size_t slot_of_cells(launch_context& launch, value_id value);
/// The value, with a NaN's bits made the same in every row if they might not be.
std::string settled_value(launch_context& launch, value_id value);

void emit_compute(launch_context& launch, node const& made);
/// In a launch over rows, of a node that is made by cells.
void emit_validity(launch_context& launch, node const& made);
/// What the `fill` of a flat value stored; for a cell, zero. It has no validity.
variables filled_value(launch_context& launch, value_id value);
/// Calls a UDF where `condition` holds, and returns the name of a `result` for each of its outputs.
std::vector<std::string> emit_udf_call(launch_context& launch, node const& made, bool hoisted,
                                       std::string const& condition);
void emit_store(launch_context& launch, action const& store);
void store_elements(launch_context& launch, action const& fill, std::string_view linear);
std::string relay_writer(launch_context& launch, value_id value, relay_part part);

/// Adds the kernel that does `actions` to the unit, and the launch to the stage.
void emit_launch(stage_context const& stage, std::span<action const> actions);
void emit_cell_launch(stage_context const& stage, action const& fill);
/// What both end with. `elements` is as in `stage`.
void add_kernel(launch_context& launch, kernel_loop const& loop, std::int64_t elements);

}  // namespace jitform
