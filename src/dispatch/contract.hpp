// The checks that hold a run to its program's specs. They are on the path of every run, so they
// allocate nothing and read no data until something is wrong.
#pragma once

#include <jitform/column.hpp>
#include <jitform/options.hpp>
#include <jitform/spec.hpp>

#include <span>
#include <string>

namespace jitform {

/// "input 1 (discount)".
std::string place_name(std::string_view kind, std::size_t index, std::string_view name);

/// Returns the number of rows.
std::int64_t check_arguments(std::span<transform_input_spec const> specs,
                             std::span<column_view const> arguments, run_options const& options);

/// `supplied` has rows + 1 offsets that never decrease, for each output that asks for them.
void check_supplied_offsets(std::span<transform_output_spec const> specs,
                            std::span<column_view const> supplied, std::int64_t rows);

/// The caller's memory is of the right types, and overlaps neither itself nor an argument.
void check_destinations(std::span<transform_output_spec const> specs,
                        std::span<mutable_column_view const> outputs,
                        std::span<column_view const> arguments, run_options const& options);

}  // namespace jitform
