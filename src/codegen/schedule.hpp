// Puts a stage's work in order, and cuts it into launches of a size that LLVM handles quickly: its
// time grows faster than a function does.
#pragma once

#include "codegen/facts.hpp"

#include <cstdint>
#include <optional>
#include <span>
#include <unordered_map>
#include <vector>

namespace jitform {

struct action {
  enum class verb : std::uint8_t {
    compute,  ///< The node that makes `value`.
    output,   ///< Stores `value` as output `output`, and raises its failure.
    mask,     ///< The same for the filter.
    relay,    ///< Stores `value`, with its validity and failure, for later launches.
  };

  verb what = verb::compute;
  value_id value = 0;
  std::size_t output = 0;
};

/// For a costly node's first result, a boolean that is true wherever the node counts.
using guard_map = std::unordered_map<value_id, value_id>;

/// What a stage can see. It runs over the entries of `dictionary`, or else over rows.
struct stage_view {
  graph const& source;
  graph_facts const& facts;
  std::optional<value_id> dictionary;
  guard_map guards;

  /// Whether a dictionary's stage computes it, and this one only looks it up.
  bool is_foreign(value_id value) const { return facts[value].dictionary && !dictionary; }
  bool is_leaf(value_id value) const { return is_source(source.maker(value)) || is_foreign(value); }
  /// The values that an action reads, a guard first.
  std::vector<value_id> needs(action const& step) const;
};

/// `stores` in the order given, each after all that it needs and no earlier one did.
std::vector<action> in_order(stage_view const& view, std::span<action const> stores);

/// The same actions in several lists. Each ends by relaying what the later ones need of it.
std::vector<std::vector<action>> cut_into_launches(stage_view const& view,
                                                   std::span<action const> order);

}  // namespace jitform
