// Making views, and views of views. Whatever the producer left out or left unknown is settled here,
// so that no reader of a column has to ask again.
#include <jitform/column.hpp>

#include "columns/arrays.hpp"
#include "columns/cells.hpp"
#include "columns/storage.hpp"
#include "types/fail.hpp"
#include "types/type_traits.hpp"

#include <algorithm>
#include <limits>
#include <utility>

namespace jitform {
namespace {

void check_range(column_parts const& parts, layout shape) {
  if (parts.size < 0 || parts.offset < 0) {
    fail(error_code::spec, "a column's length and offset cannot be negative, got {} and {}",
         parts.size, parts.offset);
  }
  // So that no position overflows, even when counted in bits.
  int128 const bits =
      (int128{parts.offset} + parts.size + 1) * std::max<int128>(shape.width, 1) * 8;
  if (bits > std::numeric_limits<std::int64_t>::max()) {
    fail(error_code::spec, "{} rows at offset {} are more than memory can hold", parts.size,
         parts.offset);
  }
  if (parts.null_count < -1 || parts.null_count > parts.size) {
    fail(error_code::spec, "a column of {} rows cannot have {} nulls", parts.size,
         parts.null_count);
  }
}

// Afterwards there is a bitmap exactly where there may be nulls, the null type apart.
void settle_nulls(column_parts& parts, layout shape) {
  if (shape.kind == layout_kind::none) {
    parts.null_count = parts.size;
    parts.validity = nullptr;
    return;
  }
  if (!shape.has_validity()) parts.validity = nullptr;
  if (parts.validity == nullptr && parts.null_count > 0) {
    fail(error_code::spec, "there are {} nulls and no validity bitmap", parts.null_count);
  }
  if (parts.validity == nullptr || parts.null_count == 0 || parts.size == 0) {
    parts.null_count = 0;
    parts.validity = nullptr;
  }
}

// Afterwards no buffer on the host is null, and even an empty column has its one offset.
void settle_buffers(column_parts& parts, layout shape) {
  bool const is_on_host = parts.device.kind == device_kind::cpu;
  if (parts.size == 0) {
    parts.offset = 0;
    if (shape.has_offsets() && is_on_host) parts.values = nullptr;
  }
  if (parts.values == nullptr && shape.has_values()) {
    if (parts.size > 0 && (shape.kind != layout_kind::fixed || shape.width > 0)) {
      fail(error_code::spec, "the buffer of {} is missing",
           shape.has_offsets() ? "offsets" : "values");
    }
    if (is_on_host) parts.values = zero_bytes.data();
  }
  if (parts.bytes == nullptr && shape.kind == layout_kind::bytes && is_on_host) {
    if (load_signed(parts.values, parts.offset + parts.size, shape.width) != 0) {
      fail(error_code::spec, "the buffer of bytes is missing");
    }
    parts.bytes = reinterpret_cast<char const*>(zero_bytes.data());
  }
}

// Views keep their data behind an ArrowArray, which must stay where it is when the view moves.
column_view one_view(scalar const& value) {
  std::string_view const text = value.text();
  bool const is_long = text.size() > byte_view::most_inline;
  column_buffers buffers{.values = buffer{sizeof(byte_view)}};
  store(buffers.values.data(), 0, byte_view{.size = static_cast<std::int32_t>(text.size())});
  text.copy(buffers.values.as<char>() + offsetof(byte_view, prefix), is_long ? 4 : text.size());
  if (is_long) {
    buffers.bytes = buffer{text.size()};
    text.copy(buffers.bytes.as<char>(), text.size());
  }
  column_parts parts{.type = value.type(),
                     .size = 1,
                     .null_count = value.is_null() ? 1 : 0,
                     .validity = zero_bytes.data(),
                     .values = buffers.values.data()};
  return own_column({}, std::move(parts), std::move(buffers));
}

}  // namespace

column_view::column_view(column_parts parts, std::shared_ptr<void const> owner,
                         std::string_view name)
    : parts_{std::move(parts)}, owner_{std::move(owner)}, name_{name} {
  layout const shape = layout_of(type());
  check_range(parts_, shape);
  settle_nulls(parts_, shape);
  settle_buffers(parts_, shape);
  if (arrow() != nullptr) {
    check_array(*arrow(), parts_, shape);
  } else if (shape.needs_array()) {
    fail(error_code::spec, "a column of {} needs an ArrowArray for its other parts",
         to_string(type()));
  }
}

column_view::column_view(scalar const& value)
    : parts_{.type = value.type(), .size = 1, .null_count = value.is_null() ? 1 : 0},
      owner_{value.text_},
      is_scalar_{true},
      is_held_{true},
      held_{value.bits()} {
  if (is_tensor(type())) {
    auto const bytes = value.is_null()
                           ? std::make_shared<std::string const>(row_bits(type()) / 8, '\0')
                           : value.text_;
    *this =
        cell_column(type(), 1, bytes->data(), value.is_null() ? zero_bytes.data() : nullptr, bytes)
            .as_scalar();
    return;
  }
  if (!is_flat(type())) fail(error_code::spec, "there are no scalars of {}", to_string(type()));
  if (value.is_null() && !is_null(type())) parts_.validity = zero_bytes.data();
  if (!is_bytes(type())) return;

  std::string_view const text = value.text();
  bool const is_large = bit_width(type()) == 64;
  if (!is_large && !std::in_range<std::int32_t>(text.size())) {
    fail(error_code::limit, "{} bytes do not fit {}. Use large_string or large_binary", text.size(),
         to_string(type()));
  }
  if (is_view(type())) {
    *this = one_view(value).as_scalar();
    return;
  }
  parts_.bytes = value.is_null() ? "" : text.data();
  if (is_large) {
    store(held_.data(), 1, std::int64_t{std::ssize(text)});
  } else {
    store(held_.data(), 1, static_cast<std::int32_t>(text.size()));
  }
}

column_parts column_view::parts() const {
  column_parts result = parts_;
  result.values = data();
  return result;
}

column_view column_view::dictionary() const {
  data_type const& values = storage_type(type()).value_type();
  return view_array(values, *arrow()->dictionary, owner_, {}, {device(), ready()});
}

column_view column_view::child(std::size_t index) const {
  data_type const& storage = storage_type(type());
  if (index >= storage.fields().size()) {
    fail(error_code::spec, "{} has no child {}", to_string(type()), index);
  }
  column_view whole = whole_child(*this, index);
  if (storage.id() == type_id::structure) return whole.slice(offset(), size());
  return whole;
}

column_view column_view::slice(std::int64_t first, std::int64_t count) const {
  if (first < 0 || count < 0 || first > size() || count > size() - first) {
    fail(error_code::spec, "a slice of {} rows from row {} does not fit a column of {}", count,
         first, size());
  }
  if (count == size()) return *this;
  column_parts part = parts_;
  part.offset += first;
  part.size = count;
  if (part.null_count > 0) part.null_count = part.null_count == size() ? count : -1;
  return column_view{std::move(part), owner_, name_};
}

column_view column_view::named(std::string_view name) const {
  column_view result = *this;
  result.name_ = name;
  return result;
}

column_view column_view::as_scalar() const {
  if (size() != 1) fail(error_code::spec, "a scalar has one row, got a column of {}", size());
  column_view result = *this;
  result.is_scalar_ = true;
  return result;
}

}  // namespace jitform
