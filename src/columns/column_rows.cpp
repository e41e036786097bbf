// Reading a view's rows on the host, for callers and tests. Kernels read the buffers directly.
#include <jitform/column.hpp>

#include "columns/arrays.hpp"
#include "columns/bitmap.hpp"
#include "columns/cells.hpp"
#include "types/fail.hpp"
#include "types/type_traits.hpp"

#include <cstring>

namespace jitform {
namespace {

std::string_view bytes_at(column_view const& column, std::int64_t row, std::int64_t width) {
  std::int64_t const position = column.offset() + row;
  if (is_view(column.type())) {
    return data_buffers{*column.arrow()}.read(element(column.data(), position, width), row);
  }
  auto const [start, size] = extent_of(column, {layout_kind::bytes, width});
  std::int64_t const first = load_signed(column.data(), position, width);
  std::int64_t const last = load_signed(column.data(), position + 1, width);
  if (first < start || last < first || last > start + size) {
    fail_at(row, fmt::format("the offsets run from {} to {}", first, last));
  }
  return {column.bytes() + first, static_cast<std::size_t>(last - first)};
}

scalar entry_at(column_view const& column, std::int64_t row) {
  column_view const entries = column.dictionary();
  column_parts parts = column.parts();
  parts.type = column.type().index_type();
  parts.arrow = nullptr;
  scalar const index = column_view{std::move(parts)}.at(row);
  if (index.is_null()) return scalar{entries.type()};
  if (index.count() < 0 || index.count() >= entries.size()) {
    fail_at(row, fmt::format("the index {} is outside a dictionary of {} values", to_string(index),
                             entries.size()));
  }
  return entries.at(static_cast<std::int64_t>(index.count()));
}

scalar cell_at(column_view const& column, std::int64_t row) {
  column_view const one = column.slice(row, 1);
  if (null_elements{one}.are_in(0)) fail_at(row, "the tensor holds a null");
  return scalar::from_bytes(bytes_of_cells(one), column.type());
}

type_id stored_as(data_type const& type) {
  if (type.id() == type_id::dictionary) return type.index_type().id();
  if (!is_decimal(type) && !is_temporal(type)) return type.id();
  if (bit_width(type) == 32) return type_id::int32;
  return bit_width(type) == 64 ? type_id::int64 : type.id();
}

}  // namespace

std::int64_t column_view::null_count() const noexcept {
  if (parts_.null_count >= 0 || is_on_gpu(*this)) return parts_.null_count;
  return size() - count_set(validity(), offset(), size());
}

bool column_view::is_valid(std::int64_t row) const {
  check_on_host(*this, "is_valid()");
  if (row < 0 || row >= size()) return false;
  return validity() != nullptr ? test_bit(validity(), offset() + row) : !may_have_nulls();
}

scalar column_view::at(std::int64_t row) const {
  check_on_host(*this, "at()");
  if (row < 0 || row >= size()) {
    fail(error_code::spec, "there is no row {} in a column of {}", row, size());
  }
  if (type().id() == type_id::dictionary) return entry_at(*this, row);
  if (!is_flat(type()) && !is_tensor(type()))
    fail(error_code::type, "there are no scalars of {}", to_string(type()));
  if (!is_valid(row)) return scalar{type()};
  if (is_tensor(type())) return cell_at(*this, row);
  if (is_boolean(type())) {
    return scalar{test_bit(static_cast<std::uint8_t const*>(data()), offset() + row)};
  }
  int const width = bit_width(type()) / 8;
  if (is_bytes(type())) return scalar{bytes_at(*this, row, width), type()};
  scalar result{type()};
  result.valid_ = true;
  std::memcpy(result.bits_.data(), element(data(), offset() + row, width),
              static_cast<std::size_t>(width));
  return result;
}

void const* column_view::checked_values(type_id wanted) const {
  check_on_host(*this, "values()");
  if (is_boolean(type())) {
    fail(error_code::type, "booleans are stored as bits, not as an array. Read them with at()");
  }
  if (stored_as(type()) != wanted) {
    fail(error_code::type, "a column of {} cannot be read as {}", to_string(type()),
         to_string(data_type{wanted}));
  }
  auto const width = static_cast<unsigned>(bit_width(type()) / 8);
  if (reinterpret_cast<std::uintptr_t>(data()) % width != 0) {
    fail(error_code::spec, "the values are not aligned to {} bytes. Read them with at()", width);
  }
  return element(data(), offset(), width);
}

}  // namespace jitform
