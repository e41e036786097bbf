#include "columns/cells.hpp"

#include "columns/array_builder.hpp"
#include "columns/arrays.hpp"
#include "columns/arrow_format.hpp"
#include "columns/bitmap.hpp"
#include "columns/tensor_metadata.hpp"
#include "types/decoded_type.hpp"
#include "types/fail.hpp"
#include "types/type_traits.hpp"

#include <algorithm>
#include <utility>

namespace jitform {
namespace {

// The elements of a cell, or 0 if there can be no such cell.
std::int64_t checked_size(axis_list const& shape) {
  if (shape.empty() || shape.size() > most_cell_axes) return 0;
  std::int64_t size = 1;
  for (std::int64_t const extent : shape) {
    if (extent < 1 || extent > most_cell_elements / size) return 0;
    size *= extent;
  }
  return size;
}

// The rows of the next level down that belong to this level's.
column_view items_of(column_view const& lists) {
  std::int64_t const width = layout_of(lists.type()).width;
  return whole_child(lists, 0).slice(lists.offset() * width, lists.size() * width);
}

bool is_fixed_list(data_type const& type) {
  return layout_of(type).kind == layout_kind::fixed_list;
}

}  // namespace

std::optional<data_type> as_tensor(type_detail const& imported) {
  bool const is_extension = imported.extension_name == tensor_extension;
  if (!is_extension && !imported.format.starts_with("+w:")) return std::nullopt;
  data_type const& inner = imported.fields.front().type;
  data_type const& element = inner.element_type();
  if (!is_tensor_element(element) || is_boolean(element)) return std::nullopt;

  type_detail detail = imported;
  detail.element = element;
  if (is_extension) {
    detail.shape = declared_shape(imported.extension_metadata);
    if (inner.shape().size() != 1 || checked_size(detail.shape) != inner.shape()[0])
      return std::nullopt;
  } else {
    detail.shape = {layout_of_format(imported.format).width};
    detail.shape.insert(detail.shape.end(), inner.shape().begin(), inner.shape().end());
    if (checked_size(detail.shape) == 0) return std::nullopt;
  }
  return data_type{{.id = type_id::tensor}, std::make_shared<type_detail>(std::move(detail))};
}

column_view in_cells(data_type const& type, column_view const& elements,
                     std::uint8_t const* validity, std::int64_t nulls, std::string_view name) {
  data_type const& item = storage_type(type).fields().front().type;
  column_view const items = is_fixed_list(item) ? in_cells(item, elements, nullptr, 0) : elements;
  array_builder lists{items.size() / layout_of(type).width, nulls, 0, elements.owner()};
  lists.add_buffer(validity);
  lists.add_child(items);
  return lists.to_column(type, name, elements.device());
}

column_view cell_column(data_type const& type, std::int64_t rows, void const* elements,
                        std::uint8_t const* validity, std::shared_ptr<void const> owner) {
  if (type.shape().empty() || is_boolean(type.element_type()))
    fail(error_code::spec, "{} is not a tensor type that a column can hold", to_string(type));
  std::int64_t size = 0;
  if (rows < 0 || __builtin_mul_overflow(rows, size_of(type.shape()), &size))
    fail(error_code::spec, "a column cannot have {} tensors of {}", rows, to_string(type));

  bool const is_borrowed = owner == nullptr;
  if (is_borrowed) owner = std::make_shared<bool>();
  column_view cells = in_cells(
      type, column_view{{.type = type.element_type(), .size = size, .values = elements}, owner},
      validity, validity != nullptr ? -1 : 0);
  if (!is_borrowed) return cells;
  // This keeps the lists alive and yet is null, so a result that refers to the cells copies them.
  return column_view{cells.parts(), std::shared_ptr<void const>{cells.owner(), nullptr}};
}

column_view elements_of(column_view const& cells) {
  if (cells.type().shape().empty())
    fail(error_code::spec, "a column of {} has no tensors", to_string(cells.type()));
  column_view level = items_of(cells);
  while (is_fixed_list(level.type())) level = items_of(level);
  return level;
}

std::span<std::byte const> bytes_of_cells(column_view const& cells) {
  column_view const elements = elements_of(cells);
  int const width = bit_width(elements.type()) / 8;
  return {element(elements.data(), elements.offset(), width),
          static_cast<std::size_t>(elements.size() * width)};
}

bool may_hold_nulls(column_view const& cells) {
  column_view const items = items_of(cells);
  return items.may_have_nulls() || (is_fixed_list(items.type()) && may_hold_nulls(items));
}

null_elements::null_elements(column_view cells) : cells_{std::move(cells)} {
  for (column_view level = cells_; is_fixed_list(level.type());) {
    level = items_of(level);
    if (level.may_have_nulls()) levels_.push_back(level);
  }
}

bool null_elements::are_in(std::int64_t row) const {
  return std::ranges::any_of(levels_, [&](column_view const& level) {
    std::int64_t const width = level.size() / cells_.size();
    return cells_.is_valid(row) &&
           first_unset(level.validity(), level.offset() + row * width, width) < width;
  });
}

std::int64_t null_elements::first_row() const {
  std::int64_t row = levels_.empty() ? cells_.size() : 0;
  while (row < cells_.size() && !are_in(row)) ++row;
  return row;
}

}  // namespace jitform
