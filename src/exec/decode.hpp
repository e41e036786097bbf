// Turns the columns that kernels cannot read into ones that they can, at the start of a run.
#pragma once

#include <jitform/column.hpp>

#include "exec/run_budget.hpp"
#include "plan/plan.hpp"

#include <span>

namespace jitform {

/// A column on the host, as one of `decoded_type(column.type())`. Text and bytes are not copied
/// unless the column has no owner.
column_view decode(column_view const& column, run_budget& budget);

/// The further argument that `wanted` describes.
column_view decoded_argument(decoded_input const& wanted, std::span<column_view const> arguments,
                             run_budget& budget);

}  // namespace jitform
