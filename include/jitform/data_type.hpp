// The types of columns and values. Every Arrow type has a `data_type`, so that any column can be
// present or passed through; those that operations take have a `type_id` of their own.
#pragma once

#include <jitform/export.hpp>

#include <bit>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace jitform {

/// A type, without its parameters. The names are Arrow's.
enum class type_id : std::uint8_t {
  // clang-format off
  null, boolean,
  int8, int16, int32, int64, uint8, uint16, uint32, uint64, float32, float64,
  decimal32, decimal64, decimal128,
  string, large_string, string_view, binary, large_binary, binary_view,
  date32, date64, time32, time64, timestamp, duration,
  float16, bfloat16, float8_e4m3fn, float8_e5m2, float8_e8m0fnu,
  interval, uuid,
  dictionary, structure,
  tensor,  ///< A cell of fixed shape in each row.
  list,    ///< In any of Arrow's layouts, but for the fixed-size lists that are tensors.
  map,
  other,  ///< Unions, most extension types and the rest: carried, never computed on.
  // clang-format on
};

enum class time_unit : std::uint8_t { second, millisecond, microsecond, nanosecond };

struct field;
struct type_detail;

/// A type with its parameters. Cheap to copy and to compare.
class JITFORM_API data_type {
 public:
  /// The parameters that fit in place.
  struct parameters {
    type_id id = type_id::null;
    time_unit unit = time_unit::second;
    std::uint8_t precision = 0;
    std::uint8_t scale = 0;
  };

  constexpr data_type() noexcept = default;
  /// For a type without parameters. The functions below make the others.
  constexpr explicit data_type(type_id id) noexcept : head_{.id = id} {}
  data_type(parameters head, std::shared_ptr<type_detail const> detail) noexcept
      : head_{head}, detail_{std::move(detail)} {}

  type_id id() const noexcept { return head_.id; }
  int precision() const noexcept { return head_.precision; }  ///< Of a decimal.
  int scale() const noexcept { return head_.scale; }          ///< Of a decimal.
  time_unit unit() const noexcept { return head_.unit; }      ///< Of a time, timestamp or duration.
  std::string_view zone() const noexcept;                     ///< Of a timestamp; empty for none.
  data_type const& index_type() const;                        ///< Of a dictionary.
  data_type const& value_type() const;                        ///< Of a dictionary.
  std::span<field const> fields() const noexcept;             ///< Of a struct, list, map or union.
  /// The dimensions of a tensor's cell. Any other type has none, and is its own element.
  std::span<std::int64_t const> shape() const noexcept;
  data_type const& element_type() const noexcept;
  parameters head() const noexcept { return head_; }
  /// The parameters that do not fit in place, or null. Opaque outside the library.
  type_detail const* detail() const noexcept { return detail_.get(); }

  friend bool operator==(data_type const& a, data_type const& b) noexcept {
    return std::bit_cast<std::uint32_t>(a.head_) == std::bit_cast<std::uint32_t>(b.head_) &&
           (a.detail_ == b.detail_ || a.same_detail(b));
  }

 private:
  [[gnu::pure]] bool same_detail(data_type const& other) const noexcept;

  alignas(4) parameters head_;
  std::shared_ptr<type_detail const> detail_;
};

/// A named part of a nested type.
struct field {
  std::string name;
  data_type type;
  bool nullable = true;
  friend bool operator==(field const&, field const&) = default;
};

inline constinit data_type const null{type_id::null};
inline constinit data_type const boolean{type_id::boolean};
inline constinit data_type const int8{type_id::int8};
inline constinit data_type const int16{type_id::int16};
inline constinit data_type const int32{type_id::int32};
inline constinit data_type const int64{type_id::int64};
inline constinit data_type const uint8{type_id::uint8};
inline constinit data_type const uint16{type_id::uint16};
inline constinit data_type const uint32{type_id::uint32};
inline constinit data_type const uint64{type_id::uint64};
inline constinit data_type const float32{type_id::float32};
inline constinit data_type const float64{type_id::float64};
inline constinit data_type const string{type_id::string};
inline constinit data_type const large_string{type_id::large_string};
inline constinit data_type const string_view{type_id::string_view};
inline constinit data_type const binary{type_id::binary};
inline constinit data_type const large_binary{type_id::large_binary};
inline constinit data_type const binary_view{type_id::binary_view};
inline constinit data_type const date32{type_id::date32};
inline constinit data_type const date64{type_id::date64};
inline constinit data_type const float16{type_id::float16};
inline constinit data_type const bfloat16{type_id::bfloat16};
inline constinit data_type const float8_e4m3fn{type_id::float8_e4m3fn};
inline constinit data_type const float8_e5m2{type_id::float8_e5m2};
inline constinit data_type const float8_e8m0fnu{type_id::float8_e8m0fnu};
/// SQL's INTERVAL: an int32 of months, an int32 of days and an int64 of nanoseconds.
inline constinit data_type const month_day_nano_interval{type_id::interval};
/// Arrow's `arrow.uuid`: 16 bytes, in the order in which they are printed.
inline constinit data_type const uuid{type_id::uuid};

/// Decimals of up to 9, 18 and 38 digits, `scale` of them after the point.
JITFORM_API data_type decimal32(int precision, int scale);
JITFORM_API data_type decimal64(int precision, int scale);
JITFORM_API data_type decimal128(int precision, int scale);
/// A time of day: time32 in seconds or milliseconds, time64 in finer units.
JITFORM_API data_type time_of_day(time_unit unit);
JITFORM_API data_type timestamp(time_unit unit, std::string_view zone = {});
JITFORM_API data_type duration(time_unit unit);
JITFORM_API data_type dictionary(data_type const& index_type, data_type const& value_type);
/// The Arrow type that a format string of the C data interface names, such as "w:20" or "d:9,-2".
/// `children` are those of a nested type, such as the run ends and the values of "+r".
JITFORM_API data_type arrow_type(std::string_view format, std::vector<field> children = {});
/// An Arrow extension type, such as "arrow.json" or "arrow.bool8".
JITFORM_API data_type extension_type(std::string_view name, data_type const& storage,
                                     std::string_view metadata = {});
JITFORM_API data_type structure(std::vector<field> fields);
/// With 32-bit offsets. `arrow_type` makes the other layouts.
JITFORM_API data_type list_of(data_type const& item);
JITFORM_API data_type map_of(data_type const& key, data_type const& value);
/// A cell of `shape` in each row, with its last axis densest. In Arrow it is a `fixed_size_list`,
/// or with several axes a `fixed_shape_tensor`. With no axes it is `element` itself.
JITFORM_API data_type tensor(data_type const& element, std::vector<std::int64_t> shape);

/// The type as messages name it: "float64", "decimal128(12, 2)", "timestamp[us, tz=UTC]".
JITFORM_API std::string to_string(data_type const& type);

/// `bool`, a fixed-width integer, `float` or `double`.
template <class T>
concept plain_value = std::is_arithmetic_v<T> && sizeof(T) <= 8 && !std::is_same_v<T, char>;

/// The type that holds values of the C++ type `T`.
template <plain_value T>
constexpr type_id type_id_of() noexcept {
  using enum type_id;
  if constexpr (std::is_same_v<T, bool>) return boolean;
  if constexpr (std::is_floating_point_v<T>) return sizeof(T) == 4 ? float32 : float64;
  switch (sizeof(T)) {
    case 1: return std::is_signed_v<T> ? int8 : uint8;
    case 2: return std::is_signed_v<T> ? int16 : uint16;
    case 4: return std::is_signed_v<T> ? int32 : uint32;
    default: return std::is_signed_v<T> ? int64 : uint64;
  }
}

}  // namespace jitform
