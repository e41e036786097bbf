#include "exec/cpu/machine.hpp"

#include "columns/compact.hpp"
#include "columns/copy.hpp"
#include "columns/footprint.hpp"
#include "columns/long_passes.hpp"
#include "columns/struct_field.hpp"
#include "exec/cpu/mapped_text.hpp"
#include "exec/cpu/repeated_text.hpp"
#include "exec/driver.hpp"

namespace jitform {
namespace cpu {
namespace {

column_view column_of(transform_output_spec const& spec, std::int64_t rows,
                      column_buffers& buffers) {
  std::int64_t nulls = 0;
  if (buffers.validity.data() != nullptr)
    nulls = rows - count_set(buffers.validity.as<std::uint8_t>(), 0, rows);
  if (nulls == 0) buffers.validity = {};
  if (is_tensor(spec.type)) {
    auto const* const validity = buffers.validity.as<std::uint8_t>();
    column_parts elements{.type = spec.type.element_type(),
                          .size = rows * size_of(spec.type.shape()),
                          .values = buffers.values.data()};
    return in_cells(spec.type, own_column({}, std::move(elements), std::move(buffers)), validity,
                    nulls, spec.name);
  }
  column_parts parts{.type = spec.type,
                     .size = rows,
                     .null_count = nulls,
                     .validity = buffers.validity.as<std::uint8_t>(),
                     .values = buffers.values.data(),
                     .bytes = buffers.bytes.as<char>()};
  return own_column(spec.name, std::move(parts), std::move(buffers));
}

}  // namespace

buffer machine::copy_of(void const* from, std::int64_t bytes) {
  buffer copy = allocate(bytes);
  copy_stoppably(copy.data(), from, bytes);
  return copy;
}

void machine::intersect_validity(planned_output const& output, std::uint8_t* bits,
                                 std::int64_t rows) const {
  if (rows == 0) return;
  bool is_first = true;
  for (std::size_t const index : output.null_sources) {
    rt::argument const& source = run_.slots[index];
    if (source.validity == nullptr) continue;
    if (!run_.arguments[run_.steps.slots[index].path.input].is_scalar()) {
      (std::exchange(is_first, false) ? copy_bits : and_bits)(bits, source.validity, source.offset,
                                                              rows);
    } else if (!test_bit(source.validity, source.offset)) {
      std::memset(bits, 0, bitmap_bytes(rows));
      return;
    }
  }
  if (is_first) fill_ones(bits, rows);
}

table machine::make_table(std::span<output_buffers> buffers, std::int64_t rows) {
  std::vector<column_view> columns;
  columns.reserve(buffers.size());
  auto text = texts_.begin();
  auto nested = nested_.begin();
  for (std::size_t i = 0; i < buffers.size(); ++i) {
    transform_output_spec const& spec = run_.program.outputs[i];
    planned_output const& output = run_.steps.outputs[i];
    if (output.passed_input) {
      columns.push_back(passed_output(output, rows, spec.name));
      continue;
    }
    if (!output.leaves.empty()) {
      std::vector<column_view> shared;
      for (auto const& [place, path] : output.shared_fields) {
        shared.push_back(
            passed_output({.passed_input = path.input, .passed_fields = path.fields}, rows, {}));
      }
      columns.push_back(
          (nested++)->finish(shared, workers_for(run_.program, run_.steps.stages.back(), rows)));
      continue;
    }
    if (output.mapped) {
      make_mapped_text(run_, i, rows, buffers[i]);
    } else if (output.repeated) {
      buffers[i] = repeated_text(i, spec, *output.repeated, rows, run_.budget);
    } else if (is_bytes(spec.type) && !output.offsets) {
      (text++)->finish(buffers[i], workers_for(run_.program, run_.steps.stages.back(), rows));
    }
    columns.push_back(column_of(spec, rows, buffers[i]));
  }
  if (run_.program.report) run_.program.report->add_to(columns, failed_.take(rows), rows);
  return {std::move(columns), rows};
}

// A filter may keep just the longest rows, which shows only once they have been copied.
column_view machine::passed_output(planned_output const& output, std::int64_t rows,
                                   std::string_view name) {
  column_view const source = passed_column(output, input_rows_);
  bool const is_whole = rows == input_rows_;
  if (is_whole && can_share(source)) return retain(source, name);
  run_.stop.check();
  std::int64_t const expected = copied_footprint(source, rows);
  run_.budget.take(expected);
  if (is_whole) return retain(source, name);
  column_view kept =
      compact(source, selected_->mask(), rows, name, workers_for(run_.program, *selected_, 0));
  run_.budget.take(std::max<std::int64_t>(copied_footprint(kept, kept.size()) - expected, 0));
  return kept;
}

column_view machine::passed_column(planned_output const& output, std::int64_t rows) const {
  column_view column = run_.arguments[*output.passed_input];
  for (std::size_t const field : output.passed_fields) column = struct_field(column, field);
  return rows == input_rows_ ? column
                             : compact(column, selected_->mask(), rows, {},
                                       workers_for(run_.program, *selected_, 0));
}

bool machine::copy_rows(column_view const& source, output_place to) {
  std::int64_t const rows = source.size();
  if (rows == 0) return true;
  if (source.null_count() == 0) {
    if (to.validity != nullptr) fill_ones(to.validity, rows);
  } else {
    if (to.validity == nullptr) return false;
    copy_bits(to.validity, source.validity(), source.offset(), rows);
  }
  if (is_tensor(source.type())) {
    std::span const bytes = bytes_of_cells(source);
    copy_stoppably(to.values, bytes.data(), std::ssize(bytes));
  } else if (is_boolean(source.type())) {
    copy_bits(static_cast<std::uint8_t*>(to.values),
              static_cast<std::uint8_t const*>(source.data()), source.offset(), rows);
  } else {
    std::int64_t const width = bit_width(source.type()) / 8;
    copy_stoppably(to.values, element(source.data(), source.offset(), width), rows * width);
  }
  return true;
}

}  // namespace cpu

table run_in_general(executable const& program, std::span<column_view const> arguments,
                     run_options const& options, slot_observer const& observe) try {
  run_state state{program, arguments, options};
  cpu::machine host{state};
  return driver{state, host, observe}.run();
} catch (has_null_elements const&) {
  return run_in_general(program.for_null_elements(), arguments, options, observe);
}

std::int64_t run_into_in_general(executable const& program, std::span<column_view const> arguments,
                                 std::span<mutable_column_view const> outputs,
                                 run_options const& options, slot_observer const& observe) try {
  run_state state{program, arguments, options};
  cpu::machine host{state};
  return driver{state, host, observe}.run_into(outputs);
} catch (has_null_elements const&) {
  return run_into_in_general(program.for_null_elements(), arguments, outputs, options, observe);
}

}  // namespace jitform
