#include "exec/cpu/plain_call.hpp"

#include "columns/storage.hpp"
#include "exec/cpu/stage_runner.hpp"
#include "exec/executable.hpp"
#include "types/type_traits.hpp"

#include <algorithm>

namespace jitform {

void plain_call::prepare(executable const& program) {
  std::span const inputs{program.inputs};
  std::span const outputs{program.outputs};
  plan const& steps = program.steps;
  auto const is_fixed = [](auto const& spec) {
    return is_flat(spec.type) && !is_bytes(spec.type) && !is_null(spec.type);
  };
  auto const is_plain_slot = [](slot const& used) {
    return used.is == slot::role::column || used.is == slot::role::output;
  };
  auto const is_plain_output = [](planned_output const& output) {
    return !output.passed_input && !output.makes_nulls;
  };
  auto const first_column = std::ranges::find(inputs, false, &transform_input_spec::is_scalar);
  if (program.report || !program.encoded.empty() || steps.kernels.size() != 1 ||
      steps.stages.size() != 1 || steps.stages.back().uses_scratch ||
      steps.stages.back().multiplies || steps.passes_row_numbers || first_column == inputs.end() ||
      steps.slots.size() > most_slots || !std::ranges::all_of(inputs, is_fixed) ||
      !std::ranges::all_of(outputs, is_fixed) || !std::ranges::all_of(steps.slots, is_plain_slot) ||
      !std::ranges::all_of(steps.outputs, is_plain_output)) {
    return;
  }

  auto const bytes = [](data_type const& type) { return (bit_width(type) + 7) / 8; };
  for (auto const& spec : inputs)
    inputs_.push_back({.type = spec.type, .bytes = bytes(spec.type), .is_scalar = spec.is_scalar});
  for (std::size_t i = 0; i < steps.slots.size(); ++i) {
    if (steps.slots[i].is == slot::role::column)
      inputs_[steps.slots[i].path.input].slot = static_cast<std::uint16_t>(i);
  }
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    outputs_.push_back({.type = outputs[i].type,
                        .bytes = bytes(outputs[i].type),
                        .slot = static_cast<std::uint16_t>(steps.outputs[i].slot)});
  }
  first_column_ = static_cast<std::size_t>(first_column - inputs.begin());
  input_count_ = inputs.size();
  output_count_ = outputs.size();
  most_rows_ = cpu::most_rows_for_one_call(program, steps.stages.back());
  constexpr std::int64_t longest_batch = 4096;  // Longer columns come from the pool.
  std::int64_t row_bytes = 0;
  for (column const& output : outputs_) row_bytes += output.bytes;
  most_new_rows_ =
      std::min(longest_batch, program.run_bytes.value_or(default_run_bytes(0)) / row_bytes);
}

std::vector<column_view> plain_call::run(std::span<column_view const> arguments,
                                         std::span<transform_output_spec const> outputs,
                                         rt::fault& found) const {
  std::int64_t const rows = rows_of(arguments);
  rt::argument slots[most_slots + 1];
  rt::kernel const kernel = kernel_.load(std::memory_order_acquire);
  if (kernel == nullptr || rows == 0 || rows > most_new_rows_ ||
      !take_inputs(arguments, rows, slots, 0, 0))
    return {};

  std::vector<column_view> columns;
  columns.reserve(outputs.size());
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    columns.push_back(small_column(outputs[i].name, outputs[i].type, rows));
    slots[outputs_[i].slot] = {
        const_cast<void*>(columns.back().data()), nullptr, 0, {nullptr}, nullptr};
  }
  found = kernel({slots, nullptr, nullptr, nullptr}, 0, rows);
  return columns;
}

}  // namespace jitform
