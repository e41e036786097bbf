// How a type's rows lie in memory. Arrow has dozens of types but few layouts, and code that only
// moves or checks rows needs nothing else.
#pragma once

#include <jitform/data_type.hpp>

#include <array>
#include <cstdint>
#include <string_view>

namespace jitform {

enum class layout_kind : std::uint8_t {
  none,  ///< The null type.
  bits,
  fixed,       ///< `width` bytes a row.
  dictionary,  ///< Indices of `width` bytes.
  bytes,       ///< Offsets of `width` bytes into one buffer.
  views,       ///< A `byte_view` a row, into any number of buffers.
  list,        ///< Offsets of `width` bytes into a child. Maps too.
  list_view,   ///< Offsets and sizes of `width` bytes.
  fixed_list,  ///< `width` rows of the child a row.
  structure,
  sparse_union,  ///< A byte a row picks a child.
  dense_union,   ///< The same, and 32-bit offsets into that child.
  run_ends,
};

struct layout {
  layout_kind kind = layout_kind::none;
  std::int64_t width = 0;

  bool has_validity() const noexcept {
    return kind != layout_kind::none && kind <= layout_kind::structure;
  }
  /// Whether there is a buffer for `column_parts::values`. It follows the validity bitmap, if any.
  bool has_values() const noexcept { return buffer_count() > (has_validity() ? 1 : 0); }
  /// Whether `values` has one element more than there are rows.
  bool has_offsets() const noexcept {
    return kind == layout_kind::bytes || kind == layout_kind::list;
  }
  /// Whether a column cannot do without `column_parts::arrow`.
  bool needs_array() const noexcept {
    return kind == layout_kind::dictionary || kind >= layout_kind::views;
  }
  /// In an ArrowArray. Views have their data buffers besides.
  int buffer_count() const noexcept {
    using enum layout_kind;
    if (kind == none || kind == run_ends) return 0;
    if (kind == fixed_list || kind == structure || kind == sparse_union) return 1;
    return kind == bytes || kind == views || kind == list_view ? 3 : 2;
  }
};

/// Throws a `spec` error for a type that was made without its parameters.
layout layout_of(data_type const& type);
/// What an extension type is stored as; any other type is its own.
data_type const& storage_type(data_type const& type) noexcept;
data_type const& storage_type(data_type&&) = delete;

/// One row of a string_view or binary_view column.
struct byte_view {
  static constexpr std::int32_t most_inline = 12;

  std::int32_t size;
  std::array<char, 4> prefix;  ///< A short value starts here, and runs over the next two fields.
  std::int32_t buffer_index;
  std::int32_t offset;
};
static_assert(sizeof(byte_view) == 16);

}  // namespace jitform
