// Questions about types that every part asks: which family, how wide, what range.
#pragma once

#include <jitform/data_type.hpp>

#include <cstdint>

namespace jitform {

__extension__ using int128 = __int128;
__extension__ using uint128 = unsigned __int128;

inline constexpr int max_decimal_digits = 38;

inline bool is_between(data_type const& type, type_id first, type_id last) noexcept {
  return type.id() >= first && type.id() <= last;
}
inline bool is_null(data_type const& t) noexcept { return t.id() == type_id::null; }
inline bool is_boolean(data_type const& t) noexcept { return t.id() == type_id::boolean; }
inline bool is_signed(data_type const& t) noexcept {
  return is_between(t, type_id::int8, type_id::int64);
}
inline bool is_unsigned(data_type const& t) noexcept {
  return is_between(t, type_id::uint8, type_id::uint64);
}
inline bool is_integer(data_type const& t) noexcept { return is_signed(t) || is_unsigned(t); }
inline bool is_float(data_type const& t) noexcept {
  return is_between(t, type_id::float32, type_id::float64);
}
inline bool is_decimal(data_type const& t) noexcept {
  return is_between(t, type_id::decimal32, type_id::decimal128);
}
inline bool is_number(data_type const& t) noexcept {
  return is_between(t, type_id::int8, type_id::decimal128);
}
inline bool is_text(data_type const& t) noexcept {
  return is_between(t, type_id::string, type_id::string_view);
}
inline bool is_binary(data_type const& t) noexcept {
  return is_between(t, type_id::binary, type_id::binary_view);
}
/// Text or binary data, in any layout.
inline bool is_bytes(data_type const& t) noexcept { return is_text(t) || is_binary(t); }
/// Text or binary data laid out as views, not offsets.
inline bool is_view(data_type const& t) noexcept {
  return t.id() == type_id::string_view || t.id() == type_id::binary_view;
}
inline bool is_date(data_type const& t) noexcept {
  return is_between(t, type_id::date32, type_id::date64);
}
inline bool is_time_of_day(data_type const& t) noexcept {
  return is_between(t, type_id::time32, type_id::time64);
}
inline bool is_timestamp(data_type const& t) noexcept { return t.id() == type_id::timestamp; }
inline bool is_duration(data_type const& t) noexcept { return t.id() == type_id::duration; }
inline bool is_temporal(data_type const& t) noexcept {
  return is_between(t, type_id::date32, type_id::duration);
}
/// A float of 8 or 16 bits, which is stored and cast but widens to float32 in arithmetic.
inline bool is_narrow_float(data_type const& t) noexcept {
  return is_between(t, type_id::float16, type_id::float8_e8m0fnu);
}
inline bool is_interval(data_type const& t) noexcept { return t.id() == type_id::interval; }
inline bool is_uuid(data_type const& t) noexcept { return t.id() == type_id::uuid; }
inline bool is_tensor(data_type const& t) noexcept { return t.id() == type_id::tensor; }
inline bool is_struct(data_type const& t) noexcept { return t.id() == type_id::structure; }
inline bool is_list(data_type const& t) noexcept { return t.id() == type_id::list; }
inline bool is_map(data_type const& t) noexcept { return t.id() == type_id::map; }
/// A list, or a map, which is a list of structs of a key and a value.
inline bool has_items(data_type const& t) noexcept { return is_list(t) || is_map(t); }
inline data_type const& item_type(data_type const& t) noexcept { return t.fields().front().type; }
/// Types are compared, printed and destroyed recursively, on any thread's stack.
inline constexpr std::size_t most_nested_levels = 60;
inline bool is_nested(data_type const& t) noexcept { return is_struct(t) || has_items(t); }
/// Whether it is one value in a row: all but dictionaries, tensors, nested types and `other`.
inline bool is_flat(data_type const& t) noexcept { return t.id() < type_id::dictionary; }

/// Whether a bitmap of its own says all about its nulls. Not so for the null type, unions, run-end
/// encoding, and dictionaries, whose values can be null too.
bool has_validity_bitmap(data_type const& type) noexcept;

/// Bits a row in the buffer of values, offsets, views or indices; 0 where there is none.
inline int bit_width(data_type const& type) noexcept {
  using enum type_id;
  // clang-format off
  switch (type.id() == dictionary && type.detail() != nullptr ? type.index_type().id() : type.id()) {
    case boolean: return 1;
    case int8: case uint8: case float8_e4m3fn: case float8_e5m2: case float8_e8m0fnu: return 8;
    case int16: case uint16: case float16: case bfloat16: return 16;
    case int32: case uint32: case float32: case decimal32:
    case string: case binary: case date32: case time32: return 32;
    case int64: case uint64: case float64: case decimal64: case large_string: case large_binary:
    case date64: case time64: case timestamp: case duration: return 64;
    case decimal128: case string_view: case binary_view: case interval: case uuid: return 128;
    case null: case dictionary: case structure: case tensor: case list: case map: case other: break;
  }
  // clang-format on
  return 0;
}

/// The elements of a cell of this shape.
inline std::int64_t size_of(std::span<std::int64_t const> shape) noexcept {
  std::int64_t size = 1;
  for (std::int64_t const extent : shape) size *= extent;
  return size;
}

/// Bits a row of a fixed-width type, or of a tensor's elements.
inline std::int64_t row_bits(data_type const& type) noexcept {
  return is_tensor(type) ? bit_width(type.element_type()) * size_of(type.shape()) : bit_width(type);
}

/// Kernels count the elements of a cell in 32 bits.
inline constexpr std::int64_t most_cell_elements = (std::int64_t{1} << 31) - 1;
inline constexpr std::size_t most_cell_axes = 16;

struct count_range {
  int128 min;
  int128 max;
  bool holds(int128 value) const noexcept { return value >= min && value <= max; }
};

/// The values of a boolean or an integer, a decimal's unscaled values, or a time's counts.
count_range range_of(data_type const& type);

constexpr int128 power_of_ten(int exponent) noexcept {
  int128 power = 1;
  for (int i = 0; i < exponent; ++i) power *= 10;
  return power;
}

constexpr std::int64_t ticks_per_second(time_unit unit) noexcept {
  return static_cast<std::int64_t>(power_of_ten(3 * static_cast<int>(unit)));
}

}  // namespace jitform
