// Columns from lists of values, and results as lists of text, so that a test reads like a table.
#pragma once

#include <jitform/jitform.hpp>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstring>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace jitform::testing {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
inline constexpr std::nullopt_t none = std::nullopt;

struct column_memory {
  std::string name;
  std::vector<std::uint8_t> validity;
  std::vector<std::uint8_t> values;
  std::string bytes;

  static void push_bit(std::vector<std::uint8_t>& bits, std::size_t row, bool set) {
    bits.resize(row / 8 + 1);
    bits.back() |= static_cast<std::uint8_t>(set << (row % 8));
  }
  template <class T>
  void push(T value) {
    values.resize(values.size() + sizeof value);
    std::memcpy(&values[values.size() - sizeof value], &value, sizeof value);
  }
};

/// `T` is how the type stores a row: `std::string` for text with 32-bit offsets. A null row of an
/// integer column holds the greatest value, to catch code that trusts what lies under a null.
template <class T>
column_view column_of(std::string name, data_type const& type,
                      std::vector<std::optional<T>> const& rows) {
  auto memory = std::make_shared<column_memory>(column_memory{.name = std::move(name)});
  if constexpr (std::is_same_v<T, std::string>) memory->push(std::int32_t{0});
  for (std::size_t i = 0; i < rows.size(); ++i) {
    column_memory::push_bit(memory->validity, i, rows[i].has_value());
    if constexpr (std::is_same_v<T, bool>) {
      column_memory::push_bit(memory->values, i, rows[i].value_or(true));
    } else if constexpr (std::is_same_v<T, std::string>) {
      memory->bytes += rows[i].value_or("hidden");
      memory->push(static_cast<std::int32_t>(memory->bytes.size()));
    } else {
      memory->push(rows[i].value_or(std::numeric_limits<T>::max()));
    }
  }
  return column_view{{.type = type,
                      .size = std::ssize(rows),
                      .validity = memory->validity.data(),
                      .values = memory->values.data(),
                      .bytes = memory->bytes.data()},
                     memory,
                     memory->name};
}

template <plain_value T>
column_view column_of(std::string name, std::vector<std::optional<T>> const& rows) {
  return column_of<T>(std::move(name), data_type{type_id_of<T>()}, rows);
}

/// Each row as SQL writes it: `1`, `2.5e0`, `'text'`, `NULL`.
inline std::vector<std::string> rows_of(column_view const& column) {
  std::vector<std::string> rows;
  for (std::int64_t i = 0; i < column.size(); ++i) rows.push_back(to_string(column.at(i)));
  return rows;
}

/// What `action` throws, as "code: message".
template <class Action>
std::string error_of(Action const& action) {
  try {
    action();
  } catch (error const& thrown) {
    return std::string{to_string(thrown.code())} + ": " + thrown.what();
  }
  return "no error";
}

inline table select(std::string text, list_view<column_view> arguments,
                    program_options const& options = {}) {
  return transform_program{std::span<column_view const>{arguments}, sql{.select = std::move(text)},
                           options}
      .run(arguments);
}

}  // namespace jitform::testing
