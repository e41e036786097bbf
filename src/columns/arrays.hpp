// Between an ArrowArray and a column_view: making the view, and reaching the buffers and children
// that a view's own accessors do not show.
#pragma once

#include <jitform/arrow.hpp>

#include "columns/layout.hpp"
#include "columns/unaligned.hpp"

#include <array>
#include <memory>
#include <string_view>

namespace jitform {

/// Stands in for the buffers that an empty array need not have.
alignas(64) inline constexpr std::array<std::uint8_t, 64> zero_bytes{};

/// Whose memory an array's buffers are in, and on a GPU what to wait for before reading them.
struct residence {
  device_id device;
  device_event ready = nullptr;
};

inline bool is_on_gpu(column_view const& column) noexcept {
  return column.device().kind != device_kind::cpu;
}

/// A `spec` error for a column on a GPU. `reader` names what would have read it.
void check_on_host(column_view const& column, std::string_view reader);

/// Throws a `spec` error unless `array` has the buffers and children that `parts` needs.
void check_array(ArrowArray const& array, column_parts const& parts, layout shape);

/// A view of the whole array. It checks this level, and not what the children hold.
column_view view_array(data_type const& type, ArrowArray const& array,
                       std::shared_ptr<void const> owner, std::string_view name = {},
                       residence where = {});

/// The checks that take no pass over the rows, on the column's children and theirs too.
void check_levels(column_view const& column);

/// Moves from `array`, even where it throws, and checks every level.
column_view own_array(data_type const& type, ArrowArray* array, std::string_view name,
                      residence where = {});

/// As `export_column`, wherever the buffers are. A column on a GPU needs an owner.
void export_array(column_view const& column, ArrowArray* array);
/// As `export_batch`, in the same way.
void export_struct(table const& columns, ArrowSchema* schema, ArrowArray* batch);

/// A child array, whatever part of it the column's rows use.
column_view whole_child(column_view const& column, std::size_t index);

/// The sizes of a list view, or the offsets of a dense union. Row 0 is at `offset()`.
inline void const* second_values(column_view const& column, layout shape) {
  return column.size() == 0 ? zero_bytes.data() : column.arrow()->buffers[shape.buffer_count() - 1];
}

/// The bytes, or the rows of a child, that all the rows of a column with offsets span.
struct extent {
  std::int64_t first;
  std::int64_t size;
};
/// Throws a `spec` error if the first offset is negative, or above the last.
extent extent_of(column_view const& column, layout shape);

/// The buffers that the long rows of a string_view or binary_view column point into.
class data_buffers {
 public:
  explicit data_buffers(ArrowArray const& array) noexcept
      : buffers_{array.buffers + 2}, count_{array.n_buffers - 3} {}

  std::int64_t count() const noexcept { return count_; }
  std::int64_t const* sizes() const noexcept {
    return static_cast<std::int64_t const*>(buffers_[count_]);
  }
  std::string_view operator[](std::int64_t index) const noexcept {
    return {static_cast<char const*>(buffers_[index]),
            static_cast<std::size_t>(load<std::int64_t>(buffers_[count_], index))};
  }
  /// What the `byte_view` at `view` holds. Throws a `spec` error if it points outside the buffers.
  std::string_view read(std::byte const* view, std::int64_t row) const;

 private:
  void const* const* buffers_;
  std::int64_t count_;
};

/// Throws a `spec` error for one row: "row 7: ...".
[[noreturn]] void fail_at(std::int64_t row, std::string_view problem);

}  // namespace jitform
