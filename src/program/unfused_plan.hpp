// A graph cut into a small program for each primitive, for interceptors that need real values.
//
// No step fails. Beside each result that can fail it gives a column of failure codes, which the
// next step takes in again, so the emitter's own rules decide which failures count. Only the last
// step, which applies the filter and writes the outputs, raises one.
#pragma once

#include "program/built_program.hpp"

#include <memory>
#include <optional>
#include <vector>

namespace jitform {

/// A column that steps hand on: a value of the graph, or its failure codes.
struct carried {
  value_id value = 0;
  bool is_failure = false;
  friend auto operator<=>(carried const&, carried const&) = default;
};

struct unfused_step {
  /// Null for what needs no kernel: an input, a field, a constant or an annotation.
  std::unique_ptr<built_program> program;
  /// Its arguments are these, then `first_code` as a scalar, then the rows to do if it is guarded.
  std::vector<carried> takes;
  std::vector<carried> gives;
  std::uint32_t first_code = 0;  ///< What it adds to the codes of its own failures.
  bool is_uniform = false;       ///< It runs for one row, and gives scalars.
  bool is_guarded = false;       ///< It may be done only in rows that use it, as a UDF is.
  bool follows_guard = false;    ///< It is guarded, or depends on a step that is.
};

struct unfused_plan {
  std::vector<unfused_step> steps;  ///< By node.
  unfused_step last;
};

/// `source` has no dead node.
unfused_plan plan_unfused(graph const& source, std::span<transform_output_spec const> outputs,
                          program_options const& options);

}  // namespace jitform
