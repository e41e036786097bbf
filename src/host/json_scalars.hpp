// JSON's numbers and strings, written as DuckDB writes them.
#pragma once

#include "host/growing_text.hpp"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string_view>

namespace jitform::host {

enum class json_number : std::uint8_t { malformed, natural, negative, other };

/// A number may have any size. Only an integer of 64 bits is `natural` or `negative`.
json_number classify_json_number(std::string_view token) noexcept;

/// Whether it is an integer that is written as it stands. The token is a sound number.
inline bool is_plain_json_integer(std::string_view token) noexcept {
  return token != "-0" && std::ranges::all_of(token, [](char c) { return c <= '9' && c != '.'; });
}

/// The nearest, which may be infinite.
double json_number_value(std::string_view token) noexcept;
/// Nothing for an integer, and for what no float64 holds.
std::optional<double> finite_json_float(std::string_view token) noexcept;

/// An integer is never the same as a float.
bool is_same_json_number(std::string_view a, std::string_view b) noexcept;

/// What is not finite is written `NaN`, `Infinity` or `-Infinity`.
void write_json_float(growing_text& out, double x);
/// A float gets its fewest digits. An integer, and what no float64 holds, stay as they are.
void write_json_number(growing_text& out, std::string_view token);
/// With its quotes.
void write_json_string(growing_text& out, std::string_view text);

}  // namespace jitform::host
