// Plays another Arrow library: it makes arrays, sound or not, and reads them back as text.
// It shares no code with jitform, so what it reads is an independent answer.
#pragma once

#include <jitform/arrow.hpp>
#include <jitform/error.hpp>

#include <gmock/gmock.h>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace jitform::testing {

/// An array and its schema. A buffer that is `std::nullopt` is a null pointer.
struct array_plan {
  std::string format;
  std::int64_t length = 0;
  std::vector<std::optional<std::string>> buffers;
  std::vector<array_plan> children;
  std::vector<array_plan> dictionary;  ///< None or one.
  std::string name = "x";
  std::string metadata;
  std::int64_t flags = ARROW_FLAG_NULLABLE;
  std::int64_t offset = 0;
  std::int64_t null_count = -1;
};

template <class T>
std::string bytes_of(std::vector<T> const& values) {
  return {reinterpret_cast<char const*>(values.data()), values.size() * sizeof(T)};
}
inline std::string int32s(std::vector<std::int32_t> const& values) { return bytes_of(values); }
inline std::string int64s(std::vector<std::int64_t> const& values) { return bytes_of(values); }

/// A schema and an array, which it releases unless they were moved.
struct arrow_pair {
  ArrowSchema schema{};
  ArrowArray array{};

  arrow_pair() = default;
  /// Each buffer ends at a guard page, and is unmapped when its array is released.
  explicit arrow_pair(array_plan const& plan);
  explicit arrow_pair(column_view const& column) { export_column(column, &schema, &array); }
  arrow_pair(arrow_pair const&) = delete;
  ~arrow_pair();
};

/// The arrays, children included, that were made from plans and are not yet released.
int live_arrays();

column_view imported(array_plan const& plan);

/// Each row as text.
std::vector<std::string> rows_of(arrow_pair const& pair);
inline namespace producer {  // Apart from its namesake in support/test_columns.hpp.
inline std::vector<std::string> rows_of(column_view const& c) {
  return testing::rows_of(arrow_pair{c});
}
}  // namespace producer
/// Every format, name, flag and byte of metadata.
std::string describe(ArrowSchema const& schema);

inline constexpr std::int64_t sample_rows = 333;
/// An array of each layout, with nulls, and with offsets at every level.
std::vector<array_plan> const& samples();
/// The sample with this name.
array_plan sample(std::string_view name);

/// "code: message" of the error that `work` throws.
template <class Work>
std::string failure_of(Work const& work) {
  try {
    work();
  } catch (error const& thrown) {
    return std::string{to_string(thrown.code())} + ": " + thrown.what();
  }
  return "no error";
}

}  // namespace jitform::testing
