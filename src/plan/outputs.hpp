// Settles how each output is made: passed through or computed, and where its nulls come from.
#pragma once

#include <jitform/spec.hpp>

#include "plan/schedule.hpp"
#include "plan/slots.hpp"

#include <optional>
#include <span>
#include <vector>

namespace jitform {

/// Whether an output of that type is a column as it stands, which no kernel need write.
bool is_passed(graph const& source, value_id value, data_type const& type);

/// The column that an output can be made from as a `mapped_column`.
std::optional<value_id> mapped_source(graph const& source, value_id value,
                                      transform_output_spec const& spec);

/// Fills `steps.outputs`, and gives the actions that store those which are computed.
std::vector<action> plan_outputs(graph const& source, graph_facts const& facts,
                                 std::span<transform_output_spec const> specs, slot_table& slots,
                                 plan& steps, bool repeats_text);

/// Adds what can be known only once the stages are.
void finish_outputs(graph const& source, graph_facts const& facts,
                    std::span<transform_output_spec const> specs, slot_table& slots, plan& steps);

}  // namespace jitform
