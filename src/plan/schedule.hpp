// Puts a stage's work in order, and cuts it into kernels of a size that LLVM handles quickly: its
// time grows faster than a function does.
#pragma once

#include "plan/facts.hpp"
#include "plan/filter_stages.hpp"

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
    buffer,   ///< Stores `value`, with its validity and failure, for later kernels.
    leaf,  ///< Stores `value` as a leaf of an output, in the slot `output`, and raises its failure.
    item,  ///< In a loop's body: stores `value` in the slot `output`, and buffers its failure.
    loop,  ///< Runs the loop that makes `value`, which buffers its results. It is no kernel.
    // Each of these two is a kernel to itself, over the elements of tensors.
    fill,         ///< Computes and buffers the results of the node that makes `value`.
    fill_output,  ///< Stores the elements of `value` as output `output`, and raises their failure.
  };

  verb what = verb::compute;
  value_id value = 0;
  std::size_t output = 0;
  std::size_t part = 0;  ///< A concatenation has a `fill` for each of its operands.
  bool starts_kernel = false;
  bool by_words = false;  ///< The output's validity is not the kernel's to write.

  /// A condition, if the value counts only where that is true.
  std::optional<value_id> only_where;

  bool is_fill() const noexcept { return what >= verb::fill; }
  bool stands_alone() const noexcept { return what >= verb::loop; }
};

/// For a costly node's first result, a boolean that is true wherever the node counts.
using guard_map = std::unordered_map<value_id, value_id>;

/// The stage that computes a value, as seen from one that reads it. A loop's body finds what it
/// captures in the row of its `outer_loop`, or `repeated` for each turn in a buffer of its own.
enum class home : std::uint8_t { here, once, dictionary, earlier_rows, outer_loop, repeated };

/// What a stage can see. It runs once, over the entries of `dictionary`, or else over rows.
struct stage_view {
  graph const& source;
  graph_facts const& facts;
  bool is_once = false;
  std::optional<value_id> dictionary;
  bool keeps_buffers = false;      ///< It goes over every row, for later stages to read.
  bool follows_kept_rows = false;  ///< Such a stage has computed all that this one needs.
  bool packs_columns = false;      ///< Over a selection, it reads what it can from `stage::packed`.
  bool reads_heads = false;        ///< As text_heads.hpp says.
  shared_nodes const* shared = nullptr;
  std::size_t masks_before = 0;
  /// For a loop's body: its index, and where it finds what it captures. `is_once` is its owner's.
  std::optional<value_id> loop;
  std::unordered_map<node_id, home> captures;
  bool has_loops = false;
  guard_map guards;
  std::unordered_set<node_id> stored;  ///< The nodes that have a `fill`.

  /// The place of the stage of the filter that can hand it on.
  std::optional<std::size_t> sharer_of(value_id value) const;
  home home_of(value_id value) const;
  bool is_foreign(value_id value) const { return home_of(value) != home::here; }
  bool is_leaf(value_id value) const {
    return is_source(source.maker(value)) || is_parameter(source.maker(value)) || is_foreign(value);
  }
  /// Whether it is null just where some text columns are, as a test of one is. A later kernel then
  /// reads their bitmaps, which costs less than to buffer the flag from a loop that goes row by
  /// row.
  bool is_null_with_text(value_id value) const;
  /// The values that an action reads, a guard first.
  std::vector<value_id> needs(action const& step) const;
};

/// `stores` in the order given, each after all that it needs and no earlier one did.
std::vector<action> in_order(stage_view const& view, std::span<action const> stores);

/// Text keeps a loop from being vectorised. So where it only feeds a fair amount of other work, as
/// in most filters, it goes first, in kernels of its own.
std::vector<action> with_text_apart(stage_view const& view, std::vector<action> order);

/// The same actions in several lists. Each ends by buffering what the later ones need of it.
std::vector<std::vector<action>> cut_into_kernels(stage_view const& view,
                                                  std::span<action const> order);

}  // namespace jitform
