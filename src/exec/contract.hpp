// The checks that hold a run to its program's specs. They are on the path of every run, so they
// allocate nothing and read no data until something is wrong.
#pragma once

#include <jitform/arrow.hpp>
#include <jitform/column.hpp>
#include <jitform/options.hpp>
#include <jitform/spec.hpp>

#include <span>
#include <string>
#include <vector>

namespace jitform {

/// "input 1 (discount)".
std::string place_name(std::string_view kind, std::size_t index, std::string_view name);

/// A view that only borrows its ArrowArray can outlive the array's release.
inline bool is_released(column_view const& column) noexcept {
  return column.arrow() != nullptr && column.arrow()->release == nullptr;
}

/// All but its length.
void check_argument(std::size_t index, transform_input_spec const& spec, column_view const& given,
                    device_id device);
/// Returns the number of rows. Each argument is on the host, or on the program's `device`.
std::int64_t check_arguments(std::span<transform_input_spec const> specs,
                             std::span<column_view const> arguments, run_options const& options,
                             device_id device, std::vector<bool> const& is_unused);

/// For memory that is neither the host's nor that of the program's device.
[[noreturn]] void refuse_device(std::string_view place, device_id given, device_id device);
inline bool can_reach(device_id given, device_id device) noexcept {
  return given.kind == device_kind::cpu || given == device;
}

/// No cell of the input at `index`, which is on the host, holds a null.
void check_cells(std::span<transform_input_spec const> specs, std::size_t index,
                 column_view const& cells);

/// For a UDF with user data, which is told its row.
void check_row_numbers(std::int64_t first_row, std::int64_t rows);

/// `supplied` has rows + 1 offsets that never decrease, for each output that asks for them.
void check_supplied_offsets(std::span<transform_output_spec const> specs,
                            std::span<column_view const> supplied, std::int64_t rows);

/// The caller's memory is of the right types, and overlaps neither itself nor an argument.
void check_destinations(std::span<transform_output_spec const> specs,
                        std::span<mutable_column_view const> outputs,
                        std::span<column_view const> arguments, run_options const& options,
                        device_id device = {});

/// The size of so many rows of a fixed-width output.
std::int64_t output_bytes(std::size_t index, transform_output_spec const& spec, std::int64_t rows);

// What only the run itself shows about a destination.
[[noreturn]] void refuse_rows(std::string_view place, std::int64_t rows, std::int64_t room);
[[noreturn]] void refuse_missing_bitmap(std::string_view place);
void check_text_room(std::size_t index, transform_output_spec const& spec,
                     mutable_column_view const& given, std::int64_t bytes);

/// An output's layout can hold `bytes` in all. `sizes` has the top bits of its rows' sizes.
void check_text_fits(std::size_t index, transform_output_spec const& spec, std::int64_t bytes,
                     std::int64_t sizes = 0);

}  // namespace jitform
