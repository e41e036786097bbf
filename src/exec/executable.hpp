// A plan with its kernels loaded: all that a run needs, and nothing that a run changes.
#pragma once

#include <jitform/column.hpp>
#include <jitform/options.hpp>
#include <jitform/spec.hpp>

#include "exec/cpu/kernel_set.hpp"
#include "exec/cpu/plain_call.hpp"
#include "exec/error_report.hpp"
#include "exec/relayout.hpp"
#include "plan/plan.hpp"
#include "runtime/abi.hpp"

#include <functional>
#include <span>
#include <string>
#include <vector>

namespace jitform {

struct executable {
  std::vector<transform_input_spec> inputs;
  std::vector<transform_output_spec> outputs;
  /// The outputs that are dictionaries. In `outputs` they are flat, as kernels write them.
  std::vector<encoded_output> encoded;
  plan steps;
  mutable kernel_set kernels;  ///< On the CPU.
  bool is_on_host = true;
  int threads = 1;
  std::optional<std::int64_t> run_bytes;  ///< As in `limits`.
  mutable plain_call shortcut;  ///< It declines until it is prepared and has compiled code.
  /// For each input, or empty for none. A null column may stand in for one that is unused.
  std::vector<bool> is_unused;
  std::optional<error_report> report;  ///< Under `on_error::report`.
  /// Gives the program for a batch in which a tensor holds a null: the same, with a check in each
  /// row. Where there is none, such a batch fails as a whole.
  std::function<executable const&()> for_null_elements;
  bool checks_elements = false;  ///< It is such a program.
  /// On a CPU: the message of a site that has a graph for it, in that row; or else nothing.
  std::string (*message_in_row)(failure_site const& site, std::span<column_view const> arguments,
                                std::int64_t row) = nullptr;

  /// Borrows the CPU's machine code. Runs may be under way on other threads.
  void use_compiled(std::span<rt::kernel const> compiled) const noexcept {
    kernels.set_compiled(compiled);
    if (compiled.size() == 1) shortcut.set_kernel(compiled.front());
  }
};

/// Throws the error that a kernel's fault stands for.
[[noreturn]] void raise_fault(executable const& program, std::span<column_view const> arguments,
                              rt::fault found);

/// What so many rows of the computed outputs take, but for their bitmaps and the bytes of text.
std::int64_t computed_bytes(executable const& program, std::int64_t rows);

/// Looks at what a run has computed before its filter and its outputs. It is called once, on the
/// caller's thread, after every stage but the last, and but the one before that if it writes a
/// mask: so before any failure is raised. What it throws ends the run.
///
/// `rows` is the batch's, which may be 0; or fewer, if one of those stages reported a fault.
/// `slots` follows `plan::slots`, and the host can read it until the call returns:
/// - Inputs and prepared data are as kernels see them. A dictionary that is much longer than the
///   batch holds only the entries in use, and its indices are renumbered to match.
/// - The buffers of stages that keep theirs start at offset 0. With no rows they are null.
/// - On a GPU all are copies, and the `rt::text` in a slot that `is_text` point at copies too.
using slot_observer = std::function<void(std::int64_t rows, std::span<rt::argument const> slots)>;

table run_in_general(executable const& program, std::span<column_view const> arguments,
                     run_options const& options, slot_observer const& observe = {});

std::int64_t run_into_in_general(executable const& program, std::span<column_view const> arguments,
                                 std::span<mutable_column_view const> outputs,
                                 run_options const& options, slot_observer const& observe = {});

/// A plain call is so short that a stop counts only if it was requested before.
inline bool are_plain(run_options const& options) noexcept {
  return !options.rows && options.string_offsets.empty() &&
         options.validation == validation::specs && !options.timeout &&
         options.allocator == nullptr && options.usage == nullptr && !options.stop.stop_requested();
}

inline table run(executable const& program, std::span<column_view const> arguments,
                 run_options const& options) {
  rt::fault found{};
  std::vector<column_view> columns;
  if (are_plain(options)) columns = program.shortcut.run(arguments, program.outputs, found);
  if (columns.empty()) return run_in_general(program, arguments, options);
  if (found.code != 0) raise_fault(program, arguments, found);
  std::int64_t const rows = columns.front().size();
  return {std::move(columns), rows};
}

/// Without a filter, dictionaries, text or a very large graph, it allocates nothing; and on one
/// thread it takes no lock.
[[gnu::always_inline]] inline std::int64_t run_into(executable const& program,
                                                    std::span<column_view const> arguments,
                                                    std::span<mutable_column_view const> outputs,
                                                    run_options const& options) {
  std::int64_t rows = 0;
  rt::fault found{};
  if (!are_plain(options) || !program.shortcut.run(arguments, outputs, rows, found)) [[unlikely]] {
    return run_into_in_general(program, arguments, outputs, options);
  }
  if (found.code != 0) raise_fault(program, arguments, found);
  return rows;
}

}  // namespace jitform
