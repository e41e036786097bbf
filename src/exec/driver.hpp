// Follows a plan: checks the arguments, runs the stages in order, finds memory for the outputs, and
// raises the failure of the lowest row. It is the same for CPUs and GPUs. A `Machine` has the
// memory and calls the kernels; cpu/machine.hpp says what each of its members does.
#pragma once

#include "columns/bitmap.hpp"
#include "columns/cells.hpp"
#include "columns/place.hpp"
#include "columns/unaligned.hpp"
#include "exec/category_table.hpp"
#include "exec/contract.hpp"
#include "exec/decode.hpp"
#include "exec/input_slots.hpp"
#include "exec/relayout.hpp"
#include "exec/run_state.hpp"
#include "exec/run_values.hpp"
#include "exec/used_entries.hpp"
#include "types/type_traits.hpp"

#include <algorithm>
#include <array>
#include <memory_resource>
#include <utility>
#include <vector>

namespace jitform {

/// Thrown before any kernel runs, where the batch is one for `executable::for_null_elements`.
struct has_null_elements : std::exception {};

template <class Machine>
class driver {
 public:
  driver(run_state& state, Machine& machine, slot_observer const& observe) noexcept
      : run_{state}, steps_{state.steps}, machine_{machine}, observe_{observe} {}

  table run() {
    // Without a column argument, nothing else shows that so many rows can be counted in bytes.
    constexpr std::int64_t most_rows = std::int64_t{1} << 48;
    if (run_.options.rows > most_rows) {
      fail(error_code::limit, "run_options.rows is {}; the most is {}", *run_.options.rows,
           most_rows);
    }
    check_inputs();
    run_early_stages();

    std::array<std::byte, 8 * sizeof(output_buffers)> near;
    std::pmr::monotonic_buffer_resource memory{near.data(), near.size(),
                                               std::pmr::new_delete_resource()};
    std::pmr::vector<output_buffers> buffers(steps_.outputs.size(), &memory);
    run_.budget.take(computed_bytes(run_.program, rows_));
    for (std::size_t i = 0; i < buffers.size(); ++i) {
      planned_output const& output = steps_.outputs[i];
      if (!output.passed_input && !output.repeated) allocate_output(i, buffers[i]);
    }
    run_last_stage();
    table result = machine_.make_table(buffers, rows_);
    if (!run_.program.encoded.empty())
      result = encode_outputs(result, run_.program.encoded, run_.budget);
    return result;
  }

  std::int64_t run_into(std::span<mutable_column_view const> outputs) {
    std::span const given = run_.arguments;
    check_inputs();
    check_destinations(run_.program.outputs, outputs, given, run_.options, machine_.id());
    run_early_stages();

    for (std::size_t i = 0; i < outputs.size(); ++i) {
      if (outputs[i].size < rows_) refuse_rows(output_name(i), rows_, outputs[i].size);
      if (!steps_.outputs[i].passed_input) use_destination(i, outputs[i]);
    }
    run_last_stage();
    for (std::size_t i = 0; i < outputs.size(); ++i) {
      if (steps_.outputs[i].passed_input) pass_through(i, outputs[i]);
    }
    machine_.deliver();
    return rows_;
  }

 private:
  using output_buffers = Machine::output_buffers;

  struct supplied_offsets {
    std::byte const* first;  // On the host.
    std::int64_t size;       // In bytes.
    std::int64_t text_bytes;
  };

  void check_inputs() {
    run_.stop.check();
    rows_ = input_rows_ = machine_.check_arguments();
    if (!steps_.decoded.empty()) add_decoded_arguments();
    supplied_ = machine_.string_offsets();
    if (steps_.has_supplied_offsets || !supplied_.empty())
      check_supplied_offsets(run_.program.outputs, supplied_, rows_);
    if (steps_.passes_row_numbers) check_row_numbers(run_.options.first_row, rows_);
    for (std::size_t const index : steps_.tensor_columns) {
      column_path const& path = steps_.slots[index].path;
      check_tensors(path.input, column_at(path, run_.arguments));
    }
  }

  [[gnu::noinline]] void add_decoded_arguments() {
    arguments_.assign(run_.arguments.begin(), run_.arguments.end());
    for (decoded_input const& wanted : steps_.decoded) {
      std::size_t const input = wanted.path.input;
      in_place(place_name("input", input, run_.program.inputs[input].name), {}, [&] {
        arguments_.push_back(decoded_argument(wanted, run_.arguments, run_.budget));
      });
    }
    run_.arguments = arguments_;
  }

  void check_tensors(std::size_t input, column_view const& column) {
    executable const& program = run_.program;
    if (!may_hold_nulls(column)) return;
    if (std::size_t const own = program.inputs.size(); input >= own) {
      input = steps_.decoded[input - own].path.input;
    } else if (!program.inputs[input].is_scalar) {
      if (program.checks_elements) return;
      if (program.for_null_elements && null_elements{column}.first_row() < column.size())
        throw has_null_elements{};
    }
    check_cells(program.inputs, input, machine_.on_host(column));
  }

  // All but the last, after which the number of rows in the result is known.
  void run_early_stages() {
    machine_.fill_slots();
    if (steps_.run_slot) machine_.set_slot(*steps_.run_slot, run_values_for(run_.options));
    for (planned_order const& order : steps_.orders) fill_order(order);
    std::span const early{steps_.stages.data(), steps_.stages.size() - 1};
    std::size_t const observed = early.size() - (!early.empty() && early.back().mask ? 1 : 0);
    for (stage const& work : early.first(observed)) run_stage(work);
    if (observe_) machine_.show_slots(input_rows_, observe_);
    for (stage const& work : early.subspan(observed)) run_stage(work);
  }

  [[gnu::noinline]] void fill_order(planned_order const& order) {
    if (input_rows_ == 0) return;
    std::vector<column_view> dictionaries;
    for (column_path const& path : order.columns)
      dictionaries.push_back(machine_.on_host(column_at(path, run_.arguments).dictionary()));
    machine_.set_slot(order.slot, category_table(run_, order, dictionaries));
  }

  void run_last_stage() {
    run_stage(steps_.stages.back());
    if (failure_.limit) std::rethrow_exception(failure_.limit);
    if (failure_) raise_fault(run_.program, run_.arguments, failure_.fault);
  }

  void run_stage(stage const& work) {
    if (input_rows_ == 0) return;
    switch (work.over) {
      case domain::once:
        allocate_buffers(work, 1);
        run_without_raising(work, 0, 1);
        break;
      case domain::dictionary: run_dictionary(work); break;
      case domain::rows: run_rows(work, input_rows_); break;
      case domain::selection: run_rows(work, rows_); break;
    }
  }

  void allocate_buffers(stage const& work, std::int64_t rows) {
    if (!Machine::keeps_all_buffers && !keeps_buffers(work)) return;
    for (std::size_t const slot : work.buffers) run_.budget.take(rows, steps_.slots[slot].width);
    for (std::size_t const slot : work.buffers)
      run_.slots[slot].values = machine_.allocate_for_run(rows * steps_.slots[slot].width);
  }

  // Such a stage stores a failure beside its value, where it counts only for rows that use it.
  void run_without_raising(stage const& work, std::int64_t begin, std::int64_t end) {
    if (stage_failure const found = machine_.run_stage(work, begin, end); found.limit)
      std::rethrow_exception(found.limit);
  }

  void run_dictionary(stage const& work) {
    column_view const column = column_at(steps_.slots[work.indices].path, run_.arguments);
    if (uses_few_entries(column)) drop_unused_entries(work, column);
    std::int64_t const entries = run_.slots[work.indices].entries;
    allocate_buffers(work, entries + 1);
    run_without_raising(work, 0, entries);

    // One more entry, past the last, stands for null.
    alignas(16) static constexpr std::array<std::uint8_t, 32> null_entry{};
    auto* const zeros = static_cast<std::uint8_t*>(machine_.share(&null_entry, sizeof null_entry));
    rt::argument const real =
        std::exchange(run_.slots[work.entries],
                      {.values = zeros, .validity = zeros, .offset = -entries, .bytes = zeros});
    run_without_raising(work, entries, entries + 1);
    run_.slots[work.entries] = real;
  }

  // Kernels then see the same values in a dictionary that is no longer than the batch.
  void drop_unused_entries(stage const& work, column_view const& column) {
    column_view const entries = column.dictionary();
    used_entries const used =
        find_used_entries(machine_.on_host(indices_of(column)), entries.size());
    machine_.set_slot(work.entries, machine_.take_rows(entries, used.entries));
    machine_.set_slot(work.indices, used.indices);
    run_.slots[work.indices].entries = std::ssize(used.entries);
  }

  // After a failure, later stages see only the rows before it, so any that they find comes first.
  void run_rows(stage const& work, std::int64_t rows) {
    allocate_buffers(work, rows);
    if (work.mask) allocate_mask(work, rows);
    for (handed_buffer const& handed : work.hands_on) {
      std::int64_t const width = steps_.slots[handed.to].width;
      run_.budget.take(input_rows_, width);
      run_.slots[handed.to].values = machine_.allocate_for_run(input_rows_ * width);
    }
    stage_failure found = machine_.run_stage(work, 0, rows);
    if (!found && !work.mask) return;
    if (found) {
      input_rows_ = found.fault.row;
      failure_ = std::move(found);
    }
    if (&work != &steps_.stages.back())
      rows_ = mask_ != nullptr ? machine_.select(mask_, input_rows_) : input_rows_;
  }

  void allocate_mask(stage const& work, std::int64_t rows) {
    run_.budget.take(rows / 8);
    // It is read in whole words from any bit, and the kernel may leave part of its last.
    std::int64_t const bytes = (rows / 64 + 2) * 8;
    void* const mask = run_.slots[*work.mask].values = machine_.allocate_for_run(bytes);
    machine_.clear(static_cast<std::byte*>(mask) + bytes - 16, 16);
    if (work.over == domain::rows) mask_ = mask;
  }

  void allocate_output(std::size_t index, output_buffers& buffers) {
    planned_output const& output = steps_.outputs[index];
    transform_output_spec const& spec = run_.program.outputs[index];
    if (!output.leaves.empty()) {
      machine_.expect_nested(index, rows_);
      return;
    }
    if (output.offsets) {
      supplied_offsets const offsets = next_offsets();
      run_.budget.take(offsets.text_bytes);
      buffers.values = machine_.copy_of(offsets.first, offsets.size);
      buffers.bytes = machine_.allocate(offsets.text_bytes);
      attach_text(output, buffers.values.data(), buffers.bytes.data(), offsets.text_bytes);
    } else if (is_bytes(spec.type)) {
      machine_.expect_text(index, rows_);
    } else {
      buffers.values = machine_.allocate(output_bytes(index, spec, rows_));
    }
    if (may_be_null(output, run_.slots))
      buffers.validity = machine_.allocate(static_cast<std::int64_t>(bitmap_bytes(rows_)));
    attach(output, {buffers.values.data(), buffers.validity.template as<std::uint8_t>()});
  }

  void use_destination(std::size_t index, mutable_column_view const& given) {
    planned_output const& output = steps_.outputs[index];
    if (given.validity == nullptr && may_be_null(output, run_.slots) && has_nulls(output))
      refuse_missing_bitmap(output_name(index));
    if (!output.offsets) {
      attach(output, machine_.place_for(index, given, rows_, std::nullopt));
      return;
    }
    supplied_offsets const offsets = next_offsets();
    check_text_room(index, run_.program.outputs[index], given, offsets.text_bytes);
    output_place const place = machine_.place_for(index, given, rows_, offsets.text_bytes);
    attach_text(output, machine_.share(offsets.first, offsets.size), place.values,
                offsets.text_bytes);
    attach(output, place);
  }

  // A source may have a bitmap and yet no null, which is found out only where it matters.
  [[gnu::noinline]] bool has_nulls(planned_output const& output) {
    return output.makes_nulls || std::ranges::any_of(output.null_sources, [&](std::size_t index) {
             return machine_.count_nulls(column_of_slot(steps_.slots[index], run_.arguments)) != 0;
           });
  }

  [[gnu::noinline]] void pass_through(std::size_t index, mutable_column_view const& given) {
    planned_output const& output = steps_.outputs[index];
    column_view const source = machine_.passed_column(output, rows_);
    if (is_tensor(source.type())) check_tensors(*output.passed_input, source);
    if (!machine_.copy_rows(source, machine_.place_for(index, given, rows_, std::nullopt)))
      refuse_missing_bitmap(output_name(index));
  }

  supplied_offsets next_offsets() {
    column_view const& offsets = supplied_.front();
    supplied_ = supplied_.subspan(1);
    std::int64_t const width = bit_width(offsets.type()) / 8;
    std::byte const* const first = element(offsets.data(), offsets.offset(), width);
    return {first, offsets.size() * width, load_signed(first, rows_, width)};
  }

  // The UDF may leave some of its bytes unwritten.
  void attach_text(planned_output const& output, void* offsets, void* bytes, std::int64_t size) {
    machine_.clear(bytes, size);
    run_.slots[*output.offsets] = {.values = offsets, .bytes = bytes};
  }

  void attach(planned_output const& output, output_place place) {
    run_.slots[output.slot].values = place.values;
    if (place.validity == nullptr) return;
    if (output.by_words) {
      machine_.intersect_validity(output, place.validity, rows_);
    } else {
      run_.slots[output.slot].validity = place.validity;
    }
  }

  std::string output_name(std::size_t index) const {
    return place_name("output", index, run_.program.outputs[index].name);
  }

  run_state& run_;
  plan const& steps_;
  Machine& machine_;
  slot_observer const& observe_;
  std::vector<column_view> arguments_;     // With the decoded ones, if there are any.
  std::span<column_view const> supplied_;  // The offsets that no output has taken yet.
  std::int64_t input_rows_ = 0;            // Those before the lowest failure so far.
  std::int64_t rows_ = 0;                  // Those of them that the latest mask kept.
  void* mask_ = nullptr;
  stage_failure failure_;
};

}  // namespace jitform
