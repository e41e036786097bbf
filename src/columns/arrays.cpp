#include "columns/arrays.hpp"

#include "types/fail.hpp"

#include <utility>

namespace jitform {
namespace {

void check_buffer_count(ArrowArray const& array, data_type const& type, layout shape) {
  if (array.release == nullptr) fail(error_code::spec, "the ArrowArray was already released");
  int const wanted = shape.buffer_count();
  bool const is_views = shape.kind == layout_kind::views;
  // Some producers give the null type a place for a validity bitmap.
  if (shape.kind == layout_kind::none && array.n_buffers == 1) return;
  if (is_views ? array.n_buffers < wanted : array.n_buffers != wanted) {
    fail(error_code::spec, "an array of {} has {}{} buffers, got {}", to_string(type),
         is_views ? "at least " : "", wanted, array.n_buffers);
  }
  if (wanted > 0 && array.buffers == nullptr) {
    fail(error_code::spec, "the ArrowArray's list of buffers is missing");
  }
}

// The rows that each child must have, as far as that is known without reading a buffer.
std::int64_t least_child_rows(column_parts const& parts, layout shape) {
  std::int64_t const end = parts.offset + parts.size;
  if (shape.kind == layout_kind::fixed_list) return end * shape.width;
  return shape.kind == layout_kind::structure || shape.kind == layout_kind::sparse_union ? end : 0;
}

void check_children(ArrowArray const& array, column_parts const& parts, layout shape) {
  auto const fields = storage_type(parts.type).fields();
  if (array.n_children != std::ssize(fields)) {
    fail(error_code::spec, "an array of {} has {} children, got {}", to_string(parts.type),
         fields.size(), array.n_children);
  }
  std::int64_t const rows = least_child_rows(parts, shape);
  for (std::size_t i = 0; i < fields.size(); ++i) {
    if (array.children == nullptr || array.children[i] == nullptr) {
      fail(error_code::spec, "the child array `{}` is missing", fields[i].name);
    }
    if (array.children[i]->length < rows) {
      fail(error_code::spec, "the child array `{}` has {} rows, and its parent needs {}",
           fields[i].name, array.children[i]->length, rows);
    }
  }
}

}  // namespace

void check_on_host(column_view const& column, std::string_view reader) {
  if (!is_on_gpu(column)) return;
  fail(error_code::spec, "{} needs a column in the host's memory, got one on {}. Use copy_to first",
       reader, to_string(column.device()));
}

void check_array(ArrowArray const& array, column_parts const& parts, layout shape) {
  check_buffer_count(array, parts.type, shape);
  check_children(array, parts, shape);
  if ((shape.kind == layout_kind::dictionary) != (array.dictionary != nullptr)) {
    fail(error_code::spec, "the array has {} dictionary, but its type is {}",
         array.dictionary != nullptr ? "a" : "no", to_string(parts.type));
  }
  bool const is_list_view = shape.kind == layout_kind::list_view;
  if ((is_list_view || shape.kind == layout_kind::dense_union) && parts.size > 0 &&
      array.buffers[array.n_buffers - 1] == nullptr) {
    fail(error_code::spec, "the buffer of {} is missing", is_list_view ? "sizes" : "offsets");
  }
  if (shape.kind == layout_kind::views && array.n_buffers > shape.buffer_count() &&
      array.buffers[array.n_buffers - 1] == nullptr) {
    fail(error_code::spec, "the sizes of the data buffers are missing");
  }
}

column_view view_array(data_type const& type, ArrowArray const& array,
                       std::shared_ptr<void const> owner, std::string_view name, residence where) {
  layout const shape = layout_of(type);
  check_buffer_count(array, type, shape);
  column_parts parts{.type = type,
                     .size = array.length,
                     .offset = array.offset,
                     .null_count = array.null_count,
                     .arrow = &array,
                     .device = where.device,
                     .ready = where.ready};
  if (shape.has_validity()) parts.validity = static_cast<std::uint8_t const*>(array.buffers[0]);
  if (shape.has_values()) parts.values = array.buffers[shape.has_validity() ? 1 : 0];
  if (shape.kind == layout_kind::bytes) parts.bytes = static_cast<char const*>(array.buffers[2]);
  return column_view{std::move(parts), std::move(owner), name};
}

column_view whole_child(column_view const& column, std::size_t index) {
  return view_array(storage_type(column.type()).fields()[index].type,
                    *column.arrow()->children[index], column.owner(), {},
                    {column.device(), column.ready()});
}

extent extent_of(column_view const& column, layout shape) {
  std::int64_t const first = load_signed(column.data(), column.offset(), shape.width);
  std::int64_t const last =
      load_signed(column.data(), column.offset() + column.size(), shape.width);
  if (first < 0 || last < first) {
    fail(error_code::spec, "the offsets run from {} to {}", first, last);
  }
  return {first, last - first};
}

std::string_view data_buffers::read(std::byte const* view, std::int64_t row) const {
  auto const [size, prefix, index, offset] = load<byte_view>(view);
  if (size < 0) fail_at(row, fmt::format("the view has a length of {}", size));
  auto const length = static_cast<std::size_t>(size);
  if (size <= byte_view::most_inline) {
    return {reinterpret_cast<char const*>(view) + offsetof(byte_view, prefix), length};
  }
  if (index < 0 || index >= count_) {
    fail_at(row, fmt::format("the view points into data buffer {}, of {}", index, count_));
  }
  std::string_view const data = (*this)[index];
  if (offset < 0 || std::int64_t{offset} + size > std::ssize(data)) {
    fail_at(row, fmt::format("the view has {} bytes from {}, in a data buffer of {}", size, offset,
                             data.size()));
  }
  return {data.data() + offset, length};
}

void fail_at(std::int64_t row, std::string_view problem) {
  throw error{error_code::spec, fmt::format("row {}: {}", row, problem), row};
}

}  // namespace jitform
