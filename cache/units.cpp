#include "cache/units.hpp"

#include "types/fail.hpp"

#include <charconv>
#include <optional>
#include <span>
#include <string>

namespace jitform::cache {
namespace {

struct unit {
  std::string_view name;
  double scale;
};

constexpr unit size_units[] = {{"", 1},       {"b", 1},        {"k", 0x1p10}, {"kib", 0x1p10},
                               {"m", 0x1p20}, {"mib", 0x1p20}, {"g", 0x1p30}, {"gib", 0x1p30},
                               {"t", 0x1p40}, {"tib", 0x1p40}, {"kb", 1e3},   {"mb", 1e6},
                               {"gb", 1e9},   {"tb", 1e12}};
constexpr unit time_units[] = {{"ms", 1},   {"s", 1e3},   {"m", 60e3},
                               {"h", 36e5}, {"d", 864e5}, {"w", 6048e5}};

std::optional<std::uint64_t> parse_quantity(std::string_view text, std::span<unit const> units) {
  double number = 0;
  char const* const end = text.data() + text.size();
  auto [rest, failure] =
      std::from_chars(text.data(), text.data() + text.size(), number, std::chars_format::fixed);
  if (failure != std::errc{} || text.starts_with('-')) return std::nullopt;
  if (number == 0 && rest == end) return 0;
  if (rest != end && *rest == ' ') ++rest;

  std::string name{rest, end};
  for (char& c : name)
    if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
  for (auto const& each : units)
    if (each.name == name && number * each.scale < 0x1p62)
      return static_cast<std::uint64_t>(number * each.scale);
  return std::nullopt;
}

}  // namespace

std::uint64_t parse_size(std::string_view what, std::string_view text) {
  if (auto const bytes = parse_quantity(text, size_units)) return *bytes;
  fail(error_code::spec, "{}: expected a size such as 4096, 512M or 1.5GiB, got `{}`", what, text);
}

std::uint64_t parse_count(std::string_view what, std::string_view text) {
  std::uint64_t count = 0;
  char const* const end = text.data() + text.size();
  if (auto const [rest, failure] = std::from_chars(text.data(), text.data() + text.size(), count);
      failure != std::errc{} || rest != end)
    fail(error_code::spec, "{}: expected a whole number such as 5000, got `{}`", what, text);
  return count;
}

std::chrono::milliseconds parse_duration(std::string_view what, std::string_view text) {
  if (auto const length = parse_quantity(text, time_units))
    return std::chrono::milliseconds{*length};
  fail(error_code::spec, "{}: expected a time such as 500ms, 10s, 5m, 12h, 30d or 2w, got `{}`",
       what, text);
}

}  // namespace jitform::cache
