#include "exec/gpu/arguments.hpp"

#include "columns/arrays.hpp"
#include "columns/cells.hpp"
#include "columns/place.hpp"
#include "columns/struct_field.hpp"
#include "exec/contract.hpp"
#include "exec/gpu/transfer.hpp"
#include "exec/input_slots.hpp"
#include "exec/used_entries.hpp"

#include <bit>

namespace jitform::gpu {
namespace {

constexpr std::int64_t most_rows = (rt::no_fault >> rt::fault_code_bits) - 1;

bool is_aligned(column_view const& column) {
  layout const shape = layout_of(column.type());
  if (shape.kind == layout_kind::dictionary && !is_aligned(column.dictionary())) return false;
  for (std::size_t i = 0; i < storage_type(column.type()).fields().size(); ++i) {
    if (!is_aligned(whole_child(column, i))) return false;
  }
  if (shape.kind == layout_kind::list_view &&
      !gpu::is_aligned(second_values(column, shape), shape.width))
    return false;
  return gpu::is_aligned(column.data(), shape.width);
}

// The shared checks read buffers only to check contents, or to find a null where none may be.
// This gives them a column for which they can: one that is known to have no nulls, or a copy.
column_view checkable(column_view const& column, transform_input_spec const& spec,
                      support const& kernels, queue& work, validation level) {
  if (level == validation::contents) return on_host(work, column);
  if (spec.nullable) return column;
  bool const may_hide_nulls =
      column.type().id() == type_id::dictionary && column.dictionary().may_have_nulls();
  if (may_hide_nulls || kernels.count_nulls(column) != 0) return on_host(work, column);
  column_parts parts = column.parts();
  parts.null_count = 0;
  column_view const without_nulls{std::move(parts)};
  return column.is_scalar() ? without_nulls.as_scalar() : without_nulls;
}

column_view const& held(queue& work, column_view column) {
  return *work.hold<column_view>(std::make_shared<column_view>(std::move(column)));
}

}  // namespace

bool is_aligned(void const* address, std::int64_t width) noexcept {
  auto const size = static_cast<std::uintptr_t>(width);
  return size > 16 || !std::has_single_bit(size) ||
         reinterpret_cast<std::uintptr_t>(address) % size == 0;
}

std::int64_t run_arguments::check() {
  std::span const specs{run_.program.inputs};
  std::vector<column_view> checked = resident_;
  for (std::size_t i = 0; i < std::min(checked.size(), specs.size()); ++i) {
    column_view const& given = run_.arguments[i];
    if (given.device() != work_.id()) continue;
    work_.use(given);
    checked[i] = in_place("input", specs[i].name, [&] {
      return checkable(given, specs[i], kernels_, work_, run_.options.validation);
    });
  }
  std::int64_t const rows =
      check_arguments(specs, checked, run_.options, work_.id(), run_.program.is_unused);
  if (rows > most_rows)
    fail(error_code::limit, "a batch on a GPU has at most {} rows, got {}", most_rows, rows);

  for (column_view const& offsets : run_.options.string_offsets) {
    if (!can_reach(offsets.device(), work_.id()))
      refuse_device("run_options.string_offsets", offsets.device(), work_.id());
    work_.use(offsets);
    // The queue holds a copy, as it may be sent back.
    offsets_.push_back(held(work_, on_host(work_, offsets)));
  }
  return rows;
}

column_view run_arguments::resident(column_view const& column) {
  if (is_on_gpu(column) && is_aligned(column)) return column;
  return held(work_, transfer(work_, column, work_.id()));
}

column_view const& run_arguments::resident(std::size_t input) {
  return resident_[input] = resident(resident_[input]);
}

column_view run_arguments::passed(planned_output const& output) {
  column_view column = run_.arguments[*output.passed_input];
  for (std::size_t const field : output.passed_fields) {
    // Merging a struct's nulls into its field's is the host's work.
    column = struct_field(column.may_have_nulls() ? on_host(work_, column) : column, field);
    work_.keep(column.owner());
  }
  return column;
}

column_view run_arguments::resident(planned_output const& output) {
  if (output.passed_fields.empty()) return resident(*output.passed_input);
  return resident(passed(output));
}

rt::argument run_arguments::argument_for(column_view const& column) {
  rt::argument made = argument_of(column);
  if (layout_of(column.type()).kind == layout_kind::views) {
    std::int64_t const count = data_buffers{*column.arrow()}.count();
    made.bytes = work_.hold(work_.send(static_cast<void const*>(column.arrow()->buffers + 2),
                                       count * std::int64_t{sizeof(void*)}));
    work_.keep(column.owner());
  }
  return made;
}

void run_arguments::fill_slots(loaded_plan const& loaded) {
  plan const& steps = run_.steps;
  std::vector<bool> is_left(steps.slots.size());
  for (stage const& work : steps.stages) {
    if (work.over == domain::dictionary &&
        uses_few_entries(column_at(steps.slots[work.indices].path, run_.arguments))) {
      is_left[work.indices] = is_left[work.entries] = true;
    }
  }
  for (std::size_t i = 0; i < steps.slots.size(); ++i) {
    slot const& used = steps.slots[i];
    run_.slots[i] = {.values = loaded.prepared[i].get()};
    if (!is_input(used) || is_left[i]) continue;
    resident(used.path.input);
    run_.slots[i] = input_argument(used);
  }
}

rt::argument run_arguments::input_argument(slot const& used) {
  column_view const shown = column_of_slot(used, resident_);
  if (used.is == slot::role::part && shown.size() == 0) {
    // A kernel reads position 0 where it has none, and the host's zeros are out of its reach.
    constexpr std::int64_t widest_row = 32;
    void* const zeros = work_.temporary<char>(widest_row);
    work_.clear(zeros, widest_row);
    return {.values = zeros};
  }
  bool const is_whole = !used.path.fields.empty() && used.path.fields.back() == column_path::whole;
  return layout_of(shown.type()).kind == layout_kind::views && !is_whole
             ? argument_for(shown)
             : slot_argument(used, column_at(used.path, resident_));
}

void run_arguments::set_slot(std::size_t slot, column_view const& column) {
  stand_ins_.insert_or_assign(slot, column);
  run_.slots[slot] = argument_for(resident(held(work_, column)));
}

rt::argument run_arguments::host_slot(std::size_t slot, std::vector<column_view>& copies) {
  auto const& used = run_.steps.slots[slot];
  auto const stand_in = stand_ins_.find(slot);
  if (stand_in == stand_ins_.end()) {
    return slot_argument(used,
                         copies.emplace_back(on_host(work_, column_at(used.path, run_.arguments))));
  }
  rt::argument made = argument_of(copies.emplace_back(on_host(work_, stand_in->second)));
  if (used.is == slot::role::column) made.entries = run_.slots[slot].entries;
  return made;
}

}  // namespace jitform::gpu
