// Hands out a plan's slots and failure sites, numbered in the order in which kernels first ask.
#pragma once

#include "graph/graph.hpp"
#include "plan/plan.hpp"

#include <cstdint>
#include <map>
#include <tuple>

namespace jitform {

/// A relayed value is up to three arrays.
enum class relay_part : std::uint8_t { value, validity, failure };

class slot_table {
 public:
  slot_table(graph const& source, plan& target) : graph_{source}, plan_{target} {}

  /// Of an input or a field; of a dictionary, its indices.
  std::size_t column(value_id source);
  std::size_t entries(value_id dictionary);
  std::size_t prepared(node const& made);
  /// One that is new becomes `owner`'s to allocate.
  std::size_t relay(stage& owner, value_id value, relay_part part);
  std::size_t add(slot made);
  /// Where an input or a field lies among the arguments.
  column_path path_of(value_id source) const;

  /// The `rt::fault::code` of an overflow in `made`.
  std::uint32_t failure_code(node const& made);

 private:
  using key = std::tuple<slot::role, value_id, relay_part, stage const*>;

  template <class Make>
  std::size_t find_or_add(key const& wanted, Make make);

  graph const& graph_;
  plan& plan_;
  std::map<key, std::size_t> known_;
  std::int64_t columns_ = 0;
};

}  // namespace jitform
