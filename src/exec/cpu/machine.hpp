// The CPU, as the driver sees it during one run.
#pragma once

#include "columns/storage.hpp"
#include "exec/cpu/failed_rows.hpp"
#include "exec/cpu/stage_runner.hpp"
#include "exec/input_slots.hpp"
#include "exec/run_state.hpp"
#include "exec/used_entries.hpp"

#include <cstring>
#include <optional>
#include <span>
#include <vector>

namespace jitform::cpu {

class machine {
 public:
  /// An output's `validity`, `values` and `bytes`, each as `allocate` gives it.
  using output_buffers = column_buffers;
  /// False: the buffers of a stage that does not keep them are the machine's own affair.
  static constexpr bool keeps_all_buffers = false;

  explicit machine(run_state& state) noexcept : run_{state} {}

  static device_id id() noexcept { return {}; }

  // The arguments.

  /// Holds them to the program's specs, and returns the number of rows.
  std::int64_t check_arguments() {
    return input_rows_ = jitform::check_arguments(run_.program.inputs, run_.arguments, run_.options,
                                                  {}, run_.program.is_unused);
  }
  /// Those of the run's options, on the host.
  std::span<column_view const> string_offsets() const noexcept {
    return run_.options.string_offsets;
  }
  static column_view on_host(column_view const& column) { return column; }
  static std::int64_t count_nulls(column_view const& column) { return column.null_count(); }
  /// A copy of these rows of a flat column.
  column_view take_rows(column_view const& source, std::span<std::int64_t const> rows) {
    return jitform::take_rows(source, rows, run_.budget);
  }

  // Memory that kernels can reach. It starts uninitialised, and the driver counts it.

  static buffer allocate(std::int64_t bytes) { return buffer{static_cast<std::size_t>(bytes)}; }
  /// It lasts until the run ends.
  void* allocate_for_run(std::int64_t bytes) { return kept_.emplace_back(allocate(bytes)).data(); }
  static buffer copy_of(void const* from, std::int64_t bytes);
  /// Where kernels can read the host's bytes, which outlast the run.
  static void* share(void const* from, std::int64_t /*bytes*/) noexcept {
    return const_cast<void*>(from);
  }
  static void clear(void* to, std::int64_t bytes) noexcept {
    if (bytes > 0) std::memset(to, 0, static_cast<std::size_t>(bytes));
  }

  // Slots and stages.

  /// Fills the slots of inputs and prepared data, and clears the rest.
  void fill_slots() { fill_input_slots(run_.steps, run_.arguments, run_.slots); }
  /// Puts a flat column in the place of an input's, and holds it until the run ends.
  void set_slot(std::size_t slot, column_view const& column) {
    run_.slots[slot] = argument_of(stand_ins_.emplace_back(column));
  }
  void show_slots(std::int64_t rows, slot_observer const& observe) const {
    memory_scope const apart{nullptr};  // An interceptor may run programs, and keep their results.
    observe(rows, run_.slots);
  }
  /// Computes these rows of the stage's domain. One that has a mask over a selection then clears
  /// the rows that it drops in the selection's own mask.
  stage_failure run_stage(stage const& work, std::int64_t begin, std::int64_t end) {
    selection const* const selected =
        work.over == domain::selection && selected_ ? &*selected_ : nullptr;
    if (!work.failures.empty()) failed_.prepare(run_, work, end);
    stage_failure found = cpu::run_stage({.run = run_,
                                          .work = work,
                                          .begin = begin,
                                          .end = end,
                                          .selected = selected,
                                          .texts = texts_,
                                          .nested = nested_,
                                          .kept = kept_});
    if (run_.program.report) failed_.gather(run_, work, found ? 0 : end, selected);
    if (selected != nullptr && work.mask) {
      narrow_mask(selected->mask(), found ? found.fault.row : selected->rows(),
                  static_cast<std::uint8_t const*>(run_.slots[*work.mask].values));
    }
    return found;
  }
  /// Makes the selection those of the first `rows` whose bit is set, and returns their number.
  std::int64_t select(void* mask, std::int64_t rows) {
    return selected_.emplace(static_cast<std::uint8_t*>(mask), rows).kept();
  }
  /// Writes the validity of an output that is `by_words`.
  void intersect_validity(planned_output const& output, std::uint8_t* bits,
                          std::int64_t rows) const;

  // The outputs of `run`.

  /// Says that the last stage leaves this output as a buffer of `rt::text`.
  void expect_text(std::size_t index, std::int64_t rows) {
    planned_output const& output = run_.steps.outputs[index];
    if (!output.mapped)
      texts_.emplace_back(index, run_.program.outputs[index], output.slot, rows, run_.budget);
  }
  /// The same for a nested output, which it leaves as its leaves.
  void expect_nested(std::size_t index, std::int64_t rows) {
    nested_.emplace_back(run_, index, rows);
  }
  /// Completes the text outputs, adds the inputs that are passed through, and ends the run.
  table make_table(std::span<output_buffers> buffers, std::int64_t rows);

  // The outputs of `run_into`.

  /// Where to write so many rows of an output, or so many bytes of its text, for `given`.
  static output_place place_for(std::size_t /*index*/, mutable_column_view const& given,
                                std::int64_t /*rows*/,
                                std::optional<std::int64_t> /*text_bytes*/) noexcept {
    return {given.values, given.validity};
  }
  /// The input, or the field of one, that an output of so many rows is, for `copy_rows`.
  column_view passed_column(planned_output const& output, std::int64_t rows) const;
  /// Copies the selected rows. False if one is null, and there is no bitmap to say so.
  static bool copy_rows(column_view const& source, output_place to);
  /// Brings what was written to the caller's memory, and ends the run.
  static void deliver() noexcept {}

 private:
  column_view passed_output(planned_output const& output, std::int64_t rows, std::string_view name);

  run_state& run_;
  std::int64_t input_rows_ = 0;
  std::vector<buffer> kept_;
  std::vector<column_view> stand_ins_;
  std::optional<selection> selected_;
  std::vector<text_output> texts_;
  std::vector<nested_output> nested_;
  failed_rows failed_;
};

}  // namespace jitform::cpu
