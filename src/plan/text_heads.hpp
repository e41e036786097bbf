// Finds the string columns that a kernel only compares with short constants. It reads their heads,
// which are a size and two words a row, and so compares them in vectors as it does numbers.
#pragma once

#include "plan/schedule.hpp"

#include <cstddef>
#include <optional>
#include <span>
#include <unordered_map>
#include <vector>

namespace jitform {

struct head_use {
  value_id column = 0;
  std::size_t bytes = 0;
};

/// What the node reads, if it is a test that a column's head decides.
std::optional<head_use> head_tested_by(graph const& source, graph_facts const& facts,
                                       node const& made);

/// For each column, how many of its first bytes are read.
using head_map = std::unordered_map<value_id, std::size_t>;

/// The columns of which these actions of one kernel need no more.
head_map heads_in(stage_view const& view, std::span<action const> actions);

/// Where other text would keep several such tests from vectorising, they and the cheap work that
/// follows from them go first, in a kernel of their own.
std::vector<action> with_heads_apart(stage_view const& view, std::vector<action> order);

}  // namespace jitform
