// Shows a run's arguments to its kernels, and answers what their nulls mean for the outputs.
#pragma once

#include <jitform/column.hpp>

#include "plan/plan.hpp"
#include "runtime/abi.hpp"

#include <span>

namespace jitform {

/// A column as a kernel sees it. Its validity is null unless it may have nulls.
rt::argument argument_of(column_view const& column) noexcept;
/// The same for a column of cells, whose values are its elements.
rt::argument cells_argument(column_view const& cells);
column_view column_at(column_path const& path, std::span<column_view const> arguments);

/// What a slot of an input shows: the column at its path, or that column's dictionary.
column_view column_of_slot(slot const& wanted, std::span<column_view const> arguments);
/// A slot of an input, from the column at its path.
rt::argument slot_argument(slot const& wanted, column_view const& column);

inline bool is_input(slot const& used) noexcept {
  return used.is == slot::role::column || used.is == slot::role::entries ||
         used.is == slot::role::part;
}

/// Fills the slots of inputs and prepared data, and clears the rest.
void fill_input_slots(plan const& steps, std::span<column_view const> arguments,
                      std::span<rt::argument> slots);

/// Whether the output needs a validity bitmap in this run.
inline bool may_be_null(planned_output const& output,
                        std::span<rt::argument const> slots) noexcept {
  bool found = output.makes_nulls;
  for (std::size_t const source : output.null_sources) found |= slots[source].validity != nullptr;
  return found;
}

}  // namespace jitform
