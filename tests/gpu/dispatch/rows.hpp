// Columns and expected results, each given as a function of the row.
#pragma once

#include "support/test_columns.hpp"

#include <functional>

namespace jitform::testing {

/// More than a stand-in's grid has threads, and not a whole number of bytes, waves or tiles.
inline constexpr int many_rows = 8'300 + 3;

template <class T>
using row_function = std::function<std::optional<T>(int)>;

template <class T>
column_view column_from(std::string name, int rows, row_function<T> const& value) {
  std::vector<std::optional<T>> values;
  values.reserve(rows);
  for (int row = 0; row < rows; ++row) values.push_back(value(row));
  if constexpr (std::is_same_v<T, std::string>) {
    return column_of<T>(std::move(name), string, values);
  } else {
    return column_of<T>(std::move(name), values);
  }
}

/// What `rows_of` should give, for the rows that `is_kept` accepts.
template <class T>
std::vector<std::string> expected(int rows, row_function<T> const& value,
                                  std::function<bool(int)> const& is_kept = {}) {
  std::vector<std::string> texts;
  for (int row = 0; row < rows; ++row) {
    if (is_kept && !is_kept(row)) continue;
    std::optional<T> const found = value(row);
    texts.push_back(found ? to_string(scalar{*found}) : "NULL");
  }
  return texts;
}

/// The row's number, and null in every seventh row.
inline std::optional<int> number_at(int row) { return row % 7 == 3 ? none : std::optional{row}; }

/// Of every length up to more than a wave, and null in every fifth row.
inline std::optional<std::string> word_at(int row) {
  if (row % 5 == 1) return none;
  return std::string(row % 16 == 0 ? row % 150 : row % 15, static_cast<char>('a' + row % 26));
}

}  // namespace jitform::testing
