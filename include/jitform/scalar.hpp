// One typed value: a constant in an expression, or the argument for a scalar input.
#pragma once

#include <jitform/data_type.hpp>

#include <array>
#include <cstddef>
#include <cstring>
#include <memory>
#include <string>
#include <string_view>

namespace jitform {

/// One value of a flat type or one cell, or its null. It owns its text or its elements.
class JITFORM_API scalar {
 public:
  /// A fixed-width value as Arrow stores it, in the low bytes; the rest are zero.
  using storage = std::array<std::byte, 16>;

  /// The null of `type`.
  explicit scalar(data_type type = null) noexcept : type_{std::move(type)} {}
  template <plain_value T>
  explicit scalar(T value) noexcept : type_{type_id_of<T>()}, valid_{true} {
    std::memcpy(bits_.data(), &value, sizeof value);
  }
  /// Text or binary data, of any of their types.
  explicit scalar(std::string_view text, data_type type = string);
  /// An integer, a decimal by its unscaled value, or a time by its count. It must fit `type`.
  __extension__ scalar(__int128 count, data_type type);
  /// A fixed-width value, or the elements of a cell, from the bytes that Arrow would store.
  static scalar from_bytes(std::span<std::byte const> bytes, data_type type);

  data_type const& type() const noexcept { return type_; }
  bool is_null() const noexcept { return !valid_; }
  storage const& bits() const noexcept { return bits_; }
  /// A boolean or an integer, a decimal's unscaled value, or a time's count.
  __extension__ __int128 count() const;
  /// A float32 or a float64.
  double real() const;
  /// Text or binary data, or the bytes of a cell; empty for other types.
  std::string_view text() const noexcept { return text_ ? *text_ : std::string_view{}; }

  /// Same type and same bits, so a NaN equals itself and 0.0 is not -0.0.
  friend bool operator==(scalar const& a, scalar const& b) noexcept {
    return a.type_ == b.type_ && a.valid_ == b.valid_ && a.bits_ == b.bits_ && a.text() == b.text();
  }

 private:
  friend class column_view;

  data_type type_;
  bool valid_ = false;
  storage bits_{};
  std::shared_ptr<std::string const> text_;
};

/// The value as SQL would write it: `1.50`, `'it''s'`, `DATE '2024-02-03'`, `NULL`.
JITFORM_API std::string to_string(scalar const& value);

}  // namespace jitform
