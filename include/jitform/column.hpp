// Views of Arrow-format memory, which programs read and write, and the table that a run returns.
#pragma once

#include <jitform/data_type.hpp>
#include <jitform/device.hpp>
#include <jitform/scalar.hpp>

#include <cstdint>
#include <iterator>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

struct ArrowArray;

namespace jitform {

/// A contiguous range of numbers, like `std::vector<double>` or `std::span<int const>`.
template <class Range>
concept number_range =
    plain_value<std::iter_value_t<decltype(std::data(std::declval<Range&>()))>> &&
    !std::is_same_v<std::iter_value_t<decltype(std::data(std::declval<Range&>()))>, bool>;

/// Where a column's data lies, in Arrow's format. No padding or alignment is needed.
struct column_parts {
  data_type type;
  std::int64_t size = 0;
  std::int64_t offset = 0;                 ///< In rows; it applies to `validity` and `values`.
  std::int64_t null_count = -1;            ///< -1 where it is not known.
  std::uint8_t const* validity = nullptr;  ///< A set bit for each valid row; null if all are.
  void const* values = nullptr;            ///< Values, bits, offsets, views or indices.
  char const* bytes = nullptr;             ///< What the offsets of text or binary data point into.
  ArrowArray const* arrow = nullptr;       ///< For children, a dictionary, or views' buffers.
  device_id device;                        ///< Whose memory the buffers are in.
  device_event ready = nullptr;            ///< On a GPU: what to wait for before reading them.
};

/// A column, or a scalar, that lives elsewhere. With an owner it keeps that memory alive.
class JITFORM_API column_view {
 public:
  /// Throws a `spec` error if the parts cannot be a column of their type. It borrows the name.
  explicit column_view(column_parts parts, std::shared_ptr<void const> owner = {},
                       std::string_view name = {});
  /// Numbers, with a validity bitmap if some are null.
  template <number_range Range>
  column_view(Range const& values, std::uint8_t const* validity = nullptr) noexcept
      : parts_{.type = data_type{type_id_of<std::iter_value_t<decltype(std::data(values))>>()},
               .size = static_cast<std::int64_t>(std::size(values)),
               .null_count = validity != nullptr ? -1 : 0,
               .validity = validity,
               .values = std::data(values)} {}
  /// The argument for a scalar input. The view holds a copy, laid out as a column of one row.
  column_view(scalar const& value);
  template <plain_value T>
  column_view(T value) noexcept
      : parts_{.type = data_type{type_id_of<T>()}, .size = 1, .null_count = 0},
        is_scalar_{true},
        is_held_{true},
        held_{scalar{value}.bits()} {}

  data_type const& type() const noexcept { return parts_.type; }
  std::int64_t size() const noexcept { return parts_.size; }
  std::int64_t offset() const noexcept { return parts_.offset; }
  bool is_scalar() const noexcept { return is_scalar_; }
  std::string_view name() const noexcept { return name_; }
  std::shared_ptr<void const> const& owner() const noexcept { return owner_; }

  /// The buffers of `column_parts`. Row 0 is at `offset()`.
  std::uint8_t const* validity() const noexcept { return parts_.validity; }
  void const* data() const noexcept { return is_held_ ? held_.data() : parts_.values; }
  char const* bytes() const noexcept { return parts_.bytes; }
  ArrowArray const* arrow() const noexcept { return parts_.arrow; }
  device_id device() const noexcept { return parts_.device; }
  device_event ready() const noexcept { return parts_.ready; }
  /// All of the above. A scalar's values lie in the view itself.
  column_parts parts() const;

  /// False where the validity bitmap can be ignored. It reads no buffer.
  bool may_have_nulls() const noexcept { return parts_.null_count != 0; }
  /// Counts them if the producer did not. Nulls among a dictionary's values are not included.
  /// On a GPU it does not count, and gives -1.
  std::int64_t null_count() const noexcept;
  /// This, `at` and `values` throw a `spec` error for a column on a GPU.
  bool is_valid(std::int64_t row) const;
  /// A copy of one row of a flat or dictionary column.
  scalar at(std::int64_t row) const;
  /// The rows as numbers. `T` is the column's own type, or the integer that stores it.
  template <plain_value T>
  std::span<T const> values() const {
    return {static_cast<T const*>(checked_values(type_id_of<T>())),
            static_cast<std::size_t>(size())};
  }

  /// The values of a dictionary column.
  column_view dictionary() const;
  /// A struct's field over the struct's rows, without the struct's own nulls. For other nested
  /// types, the whole child array.
  column_view child(std::size_t index) const;
  column_view slice(std::int64_t first, std::int64_t count) const;
  /// The same view under a name, which it borrows. Only sample columns need one.
  column_view named(std::string_view name) const;
  /// A column of one row, as the argument for a scalar input.
  column_view as_scalar() const;

 private:
  void const* checked_values(type_id wanted) const;

  column_parts parts_;
  std::shared_ptr<void const> owner_;
  std::string_view name_;
  bool is_scalar_ = false;
  bool is_held_ = false;
  // A scalar's value, so that a view of a temporary cannot dangle.
  alignas(8) scalar::storage held_{};
};

/// The caller's memory for one output of `run_into`.
struct mutable_column_view {
  data_type type;
  std::int64_t size = 0;             ///< The rows that there is room for.
  void* values = nullptr;            ///< Values, bits, or the bytes of text with supplied offsets.
  std::uint8_t* validity = nullptr;  ///< A bit a row. Needed only where the output can be null.
  std::int64_t text_bytes = 0;       ///< For text: the room at `values`.
  device_id device;                  ///< Whose memory `values` and `validity` are in.

  mutable_column_view(data_type of, std::int64_t rows, void* data, std::uint8_t* bits = nullptr)
      : type{std::move(of)}, size{rows}, values{data}, validity{bits} {}
  mutable_column_view(data_type of, std::int64_t rows, std::span<char> text,
                      std::uint8_t* bits = nullptr)
      : type{std::move(of)},
        size{rows},
        values{text.data()},
        validity{bits},
        text_bytes{std::ssize(text)} {}
  template <number_range Range>
  mutable_column_view(Range&& numbers, std::uint8_t* bits = nullptr) noexcept
      : type{type_id_of<std::iter_value_t<decltype(std::data(numbers))>>()},
        size{static_cast<std::int64_t>(std::size(numbers))},
        values{std::data(numbers)},
        validity{bits} {}
};

/// Named columns of one length, which keep their memory alive. Copies share it.
class JITFORM_API table {
 public:
  table() = default;
  table(std::vector<column_view> columns, std::int64_t rows) noexcept
      : columns_{std::move(columns)}, rows_{rows} {}

  std::int64_t num_rows() const noexcept { return rows_; }
  std::size_t num_columns() const noexcept { return columns_.size(); }
  std::span<column_view const> columns() const noexcept { return columns_; }
  /// These throw a `spec` error if there is no such column.
  column_view const& column(std::size_t index) const;
  column_view const& column(std::string_view name) const;

 private:
  std::vector<column_view> columns_;
  std::int64_t rows_ = 0;
};

}  // namespace jitform
