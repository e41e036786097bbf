#include "arguments.hpp"

#include <cstring>
#include <numeric>
#include <utility>

namespace jitform_duckdb {

arrow_array::arrow_array(column_type const& type, duckdb_vector vector, chosen_rows rows) {
  if (type.id != DUCKDB_TYPE_SQLNULL) {
    add_validity(duckdb_vector_get_validity(vector), rows);
    if (type.id == DUCKDB_TYPE_ARRAY) {
      add_elements(type, vector, rows);
    } else if (type.id == DUCKDB_TYPE_LIST || type.id == DUCKDB_TYPE_MAP) {
      add_items(type, vector, rows);
    } else if (type.id == DUCKDB_TYPE_STRUCT) {
      for (column_type const& field : type.children)
        children_.emplace_back(field, duckdb_struct_vector_get_child(vector, children_.size()),
                               rows);
    } else {
      add_values(type, vector, rows);
    }
  }
  describe(rows.count);
}

arrow_array::arrow_array(std::vector<arrow_array> columns, std::size_t rows)
    : buffers_(1), children_{std::move(columns)} {
  describe(rows);
}

void arrow_array::add_validity(void const* validity, chosen_rows rows) {
  if (validity != nullptr && rows.places != nullptr) {
    validity_.resize((rows.count + 63) / 64);
    for (std::size_t i = 0; i < rows.count; ++i)
      validity_[i / 64] |= std::uint64_t{is_valid(validity, rows[i])} << (i % 64);
    validity = validity_.data();
  }
  buffers_.reserve(2);
  buffers_.push_back(validity);
}

void arrow_array::add_elements(column_type const& type, duckdb_vector array, chosen_rows rows) {
  std::vector<std::size_t> places(rows.places != nullptr ? rows.count * type.width : 0);
  for (std::size_t i = 0; i < places.size(); ++i)
    places[i] = rows[i / type.width] * type.width + i % type.width;
  children_.emplace_back(
      type.children[0], duckdb_array_vector_get_child(array),
      chosen_rows{rows.count * type.width, places.empty() ? nullptr : places.data()});
}

// After a filter or a join, rows share items or leave some out.
void arrow_array::add_items(column_type const& type, duckdb_vector list, chosen_rows rows) {
  auto const* const entries = static_cast<duckdb_list_entry const*>(duckdb_vector_get_data(list));
  auto const entry_at = [&](std::size_t i) {
    return is_valid(buffers_.front(), i) ? entries[rows[i]] : duckdb_list_entry{};
  };
  std::size_t count = 0;
  bool is_end_to_end = true;
  converted_.resize(rows.count + 1);
  for (std::size_t i = 0; i < rows.count; ++i) {
    duckdb_list_entry const entry = entry_at(i);
    is_end_to_end &= entry.length == 0 || entry.offset == count;
    count += entry.length;
    if (!std::in_range<std::int32_t>(count)) fail("a vector's lists have 2^31 items or more");
    converted_[i + 1] = static_cast<std::uint32_t>(count);
  }
  buffers_.push_back(converted_.data());
  std::vector<std::size_t> places(is_end_to_end ? 0 : count);
  for (std::size_t i = 0; i < (is_end_to_end ? 0 : rows.count); ++i)
    std::iota(places.data() + converted_[i], places.data() + converted_[i + 1], entry_at(i).offset);
  children_.emplace_back(type.children[0], duckdb_list_vector_get_child(list),
                         chosen_rows{count, is_end_to_end ? nullptr : places.data()});
}

void arrow_array::add_values(column_type const& type, duckdb_vector vector, chosen_rows chosen) {
  std::size_t const rows = chosen.count;
  void const* const validity = buffers_.front();
  void const* values = duckdb_vector_get_data(vector);
  if (chosen.places != nullptr || differs_from_arrow(type)) {
    copied_.resize(rows * type.width);
    for (std::size_t i = 0; i < rows; ++i) {
      std::byte* const value = copied_.data() + i * type.width;
      std::memcpy(value, static_cast<std::byte const*>(values) + chosen[i] * type.width,
                  type.width);
      if (differs_from_arrow(type) && is_valid(validity, i)) to_arrow(type, value);
    }
    values = copied_.data();
  }
  if (type.id == DUCKDB_TYPE_VARCHAR || type.id == DUCKDB_TYPE_BLOB) {
    strings_ = to_views({static_cast<duckdb_string_t const*>(values), rows}, validity);
    buffers_.push_back(strings_.views.data());
    buffers_.insert(buffers_.end(), strings_.data.begin(), strings_.data.end());
    buffers_.push_back(strings_.sizes.data());
  } else if (type.id == DUCKDB_TYPE_BOOLEAN) {
    auto const* const bytes = static_cast<std::uint8_t const*>(values);
    converted_.resize((rows + 31) / 32);
    for (std::size_t row = 0; row < rows; ++row)
      converted_[row / 32] |= std::uint32_t{bytes[row] != 0} << (row % 32);
    buffers_.push_back(converted_.data());
  } else if (type.id == DUCKDB_TYPE_DECIMAL && type.width == 2) {
    auto const* const narrow = static_cast<std::int16_t const*>(values);
    converted_.assign(narrow, narrow + rows);
    buffers_.push_back(converted_.data());
  } else {
    refuse_infinity(type, values, validity, rows);
    buffers_.push_back(values);
  }
}

// All that it points to is on the heap, and so survives a move.
void arrow_array::describe(std::size_t rows) {
  pointers_.reserve(children_.size());
  for (arrow_array& child : children_) pointers_.push_back(&child.array_);
  array_ = {.length = static_cast<std::int64_t>(rows),
            .null_count = -1,
            .n_buffers = std::ssize(buffers_),
            .n_children = std::ssize(pointers_),
            .buffers = buffers_.data(),
            .children = pointers_.data(),
            .release = release_nothing<ArrowArray>};
}

ArrowArray arrow_array::slice(std::size_t first, std::size_t rows) const noexcept {
  ArrowArray part = array_;
  part.offset = static_cast<std::int64_t>(first);
  part.length = static_cast<std::int64_t>(rows);
  return part;
}

}  // namespace jitform_duckdb
