// From a lowered graph to a plan: its stages, and the instructions of their kernels.
#pragma once

#include <jitform/spec.hpp>

#include "graph/graph.hpp"
#include "plan/plan.hpp"

#include <memory>
#include <optional>
#include <span>
#include <variant>
#include <vector>

namespace jitform {

/// What a machine can do, beyond one mask and kernels that go over the rows which it selects.
struct machine_abilities {
  bool packs_columns = false;  ///< As `stage::packed`.
  bool has_stages = false;     ///< Masks over a selection, and `stage::hands_on`.
  bool maps_columns = false;   ///< As `planned_output::mapped` and `repeated`.
  bool reads_heads = false;    ///< As `instructions::load::head_bytes`.
};

/// Guards are added to `source`, which the plan keeps. `outputs` gives the layout of each output.
plan make_plan(std::shared_ptr<graph> const& source, std::span<transform_output_spec const> outputs,
               machine_abilities abilities = {});

/// The slots that hold a computed value in every row of a batch, as kernels hold it.
struct kept_buffers {
  std::size_t values = 0;
  std::optional<std::size_t> validity;  ///< A byte a row.
  std::optional<std::size_t> failures;  ///< A code for each element.
  bool is_uniform = false;              ///< The first row stands for all.
};

/// Where a run has a value.
using value_location = std::variant<column_path, scalar, kept_buffers>;

struct observable_plan {
  plan steps;
  std::vector<value_location> locations;  ///< Of the values that were asked for.
};

/// A plan with the same results, which first computes `observed` for the whole batch and keeps
/// them. Costly work is still done only in the rows that use it.
observable_plan make_observable_plan(std::shared_ptr<graph> const& source,
                                     std::span<transform_output_spec const> outputs,
                                     std::vector<value_id> observed);

}  // namespace jitform
