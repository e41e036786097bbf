// One array of a nested output, with its children, while rows are added to it.
#pragma once

#include <jitform/column.hpp>

#include "columns/layout.hpp"
#include "exec/cpu/growing_buffer.hpp"

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

namespace jitform::cpu {

/// For each leaf, the lists whose items are the next rows of a level.
using leaf_runs = std::span<std::vector<rt::list> const>;

class output_level {
 public:
  explicit output_level(data_type const& type);

  void append(leaf_runs runs, growth const& plan);

  /// Of a list: where a leaf of the next so many items will lie, if it is stored as kernels hold
  /// it.
  char* room_for_items(std::size_t leaf, std::int64_t count, growth const& plan);
  /// Of a list: rows that divide one run of each leaf at `ends`. Those that are null must be empty.
  void append_divided(leaf_runs items, std::span<std::int64_t const> ends, bit_place validity,
                      growth const& plan);

  /// Makes room for the rows of all these, in a level that has none, and tells each its place.
  void await(std::span<output_level* const> pieces, growth const& plan);
  /// Copies its rows to that place. Each piece may do so on another thread.
  void move_out() const;

  column_view finish(std::string_view name, growth const& plan);

 private:
  // The items or the bytes so far.
  std::int64_t extent() const;
  char* more_offsets(std::int64_t count, growth const& plan);
  char* room_for(std::size_t leaf, std::int64_t count, growth const& plan);
  void add_leaf_widths(std::vector<std::int64_t>& widths) const;

  template <class Offset>
  void append_texts(std::vector<rt::list> const& runs, std::int64_t count, growth const& plan);
  template <class Offset>
  void append_lists(leaf_runs runs, std::int64_t count, growth const& plan);
  void append_values(std::vector<rt::list> const& runs, std::int64_t count, growth const& plan);

  data_type type_;
  layout shape_;
  std::size_t leaves_ = 0;
  std::int64_t rows_ = 0;
  growing_bitmap validity_;
  growing_bitmap truths_;
  growing_buffer values_;  // Or offsets.
  growing_buffer bytes_;
  std::vector<output_level> children_;
  std::vector<std::vector<rt::list>> inner_;  // The child's runs, kept for their memory.
  std::vector<std::int64_t> inner_widths_;
  struct {
    char* values = nullptr;
    char* bytes = nullptr;
    std::int64_t extent = 0;  // Of the pieces before this one.
  } place_;
};

}  // namespace jitform::cpu
