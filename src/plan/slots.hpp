// Hands out a plan's slots and failure sites, numbered in the order in which kernels first ask.
#pragma once

#include "graph/graph.hpp"
#include "plan/plan.hpp"

#include <cstdint>
#include <map>
#include <optional>
#include <tuple>

namespace jitform {

/// A buffered value is up to three arrays. A loop's index has a fourth: the owner's row of each
/// turn.
enum class buffer_part : std::uint8_t { value, validity, failure, outer_row };

machine_type buffered_type(data_type const& type, buffer_part part);

class slot_table {
 public:
  slot_table(graph const& source, plan& target) : graph_{source}, plan_{target} {}

  /// Of an input or a field; of a dictionary, its indices.
  std::size_t column(value_id source);
  std::size_t entries(value_id dictionary);
  std::size_t part(column_path path);
  std::size_t prepared(node const& made);
  /// Of the `rt::run_values`.
  std::size_t run_values();
  /// One that is new becomes `owner`'s to allocate.
  std::size_t buffer(stage& owner, value_id value, buffer_part part);
  std::optional<std::size_t> find_buffer(stage const& owner, value_id value,
                                         buffer_part part) const;
  /// The same array of a column, for a selection or a loop's body to read by its own rows.
  array_access packed(stage& owner, array_access column);
  std::size_t add(slot made);
  /// Holds the caches of all prepared data together to a quarter of `limits::run_bytes`.
  void share_out_caches();

  /// The `rt::fault::code` of an overflow in `made`.
  std::uint32_t failure_code(node const& made);

 private:
  using key = std::tuple<slot::role, value_id, buffer_part, stage const*>;

  template <class Make>
  std::size_t find_or_add(key const& wanted, Make make);

  graph const& graph_;
  plan& plan_;
  std::map<key, std::size_t> known_;
  std::vector<value_id> remembering_;  // The distinct calls with a memo and prepared data.
  std::map<std::pair<std::size_t, std::vector<std::size_t>>, std::size_t> parts_;
  std::int64_t columns_ = 0;
};

}  // namespace jitform
