#include "columns/footprint.hpp"

#include "columns/arrays.hpp"
#include "columns/copy.hpp"

#include <algorithm>

namespace jitform {
namespace {

constexpr std::int64_t most_bytes = std::int64_t{1} << 56;  // So that sums cannot wrap.
constexpr std::int64_t guessed_text_bytes = 256;

// The rows of a child that the column's rows use, where the layout tells.
column_view used_child(column_view const& column, layout shape, std::size_t index) {
  column_view child = column.child(index);
  if (shape.kind == layout_kind::fixed_list)
    return child.slice(column.offset() * shape.width, column.size() * shape.width);
  if (shape.kind != layout_kind::list || is_on_gpu(column)) return child;
  auto const [first, size] = extent_of(column, shape);
  return child.slice(first, size);
}

std::int64_t measure(column_view const& column, bool with_shared) {
  layout const shape = layout_of(column.type());
  std::int64_t total = 0;
  auto const add = [&](std::int64_t bytes) {
    total = std::min(total + std::clamp<std::int64_t>(bytes, 0, most_bytes), most_bytes);
  };
  std::int64_t const bitmap = (column.size() + 7) / 8;
  if (column.validity() != nullptr) add(bitmap);
  if (shape.has_values())
    add(shape.kind == layout_kind::bits ? bitmap : column.size() * shape.width);

  bool const is_text = shape.kind == layout_kind::bytes || shape.kind == layout_kind::views;
  if (is_text && is_on_gpu(column)) {
    add(std::min(column.size(), most_bytes / guessed_text_bytes) * guessed_text_bytes);
  } else if (shape.kind == layout_kind::bytes) {
    add(extent_of(column, shape).size);
  } else if (shape.kind == layout_kind::views && with_shared) {
    data_buffers const data{*column.arrow()};
    for (std::int64_t i = 0; i < data.count(); ++i) add(std::ssize(data[i]));
  } else if (shape.kind == layout_kind::dictionary && with_shared) {
    add(measure(column.dictionary(), with_shared));
  } else if (shape.kind != layout_kind::list_view || with_shared) {
    for (std::size_t i = 0; i < storage_type(column.type()).fields().size(); ++i)
      add(measure(used_child(column, shape, i), with_shared));
  }
  return total;
}

}  // namespace

std::int64_t footprint(column_view const& column) { return measure(column, true); }

std::int64_t copied_footprint(column_view const& column, std::int64_t rows) {
  if (rows == 0) return 0;
  double const part = static_cast<double>(rows) / static_cast<double>(column.size());
  return static_cast<std::int64_t>(part * static_cast<double>(measure(column, !can_share(column))));
}

}  // namespace jitform
