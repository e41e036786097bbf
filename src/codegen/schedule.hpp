// Puts a stage's work in order, and cuts it into launches of a size that LLVM handles quickly: its
// time grows faster than a function does.
#pragma once

#include "codegen/facts.hpp"

#include <cstdint>
#include <optional>
#include <span>
#include <unordered_map>
#include <unordered_set>
#include <vector>

namespace jitform {

struct action {
  enum class verb : std::uint8_t {
    compute,  ///< The node that makes `value`.
    output,   ///< Stores `value` as output `output`, and raises its failure.
    mask,     ///< The same for the filter.
    relay,    ///< Stores `value`, with its validity and failure, for later launches.
    // Each of these two is a launch to itself, over the elements of cells.
    fill,         ///< Computes and relays the results of the node that makes `value`.
    fill_output,  ///< Stores the elements of `value` as output `output`, and raises their failure.
  };

  verb what = verb::compute;
  value_id value = 0;
  std::size_t output = 0;
  bool starts_launch = false;
  bool by_words = false;  ///< The output's validity is not the kernel's to write.

  bool is_fill() const noexcept { return what >= verb::fill; }
};

/// For a costly node's first result, a boolean that is true wherever the node counts.
using guard_map = std::unordered_map<value_id, value_id>;

/// What a stage can see. It runs once if `is_scalars`, over the entries of `dictionary`, or else
/// over rows.
struct stage_view {
  graph const& source;
  graph_facts const& facts;
  bool is_scalars = false;
  std::optional<value_id> dictionary;
  guard_map guards;
  std::unordered_set<node_id> stored;  ///< The nodes that have a `fill`.

  /// Whether an earlier stage computes it, and this one only looks it up.
  bool is_foreign(value_id value) const {
    if (facts[value].uniform) return facts[value].from_cells && !is_scalars;
    return facts[value].dictionary && !dictionary;
  }
  bool is_leaf(value_id value) const { return is_source(source.maker(value)) || is_foreign(value); }
  /// Whether it is null just where some text columns are, as a test of one is. A later launch then
  /// reads their bitmaps, which costs less than to relay the flag from a loop that goes row by row.
  bool is_null_with_text(value_id value) const;
  /// The values that an action reads, a guard first.
  std::vector<value_id> needs(action const& step) const;
};

/// `stores` in the order given, each after all that it needs and no earlier one did.
std::vector<action> in_order(stage_view const& view, std::span<action const> stores);

/// Text keeps a loop from being vectorised. So where it only feeds a fair amount of other work, as
/// in most filters, it goes first, in launches of its own.
std::vector<action> with_text_apart(stage_view const& view, std::vector<action> order);

/// The same actions in several lists. Each ends by relaying what the later ones need of it.
std::vector<std::vector<action>> cut_into_launches(stage_view const& view,
                                                   std::span<action const> order);

}  // namespace jitform
