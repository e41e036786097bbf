#include "limit_setting.hpp"

#include <jitform/error.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <optional>

namespace jitform::cli {
namespace {

template <class Number>
std::optional<Number> parse(std::string_view text) {
  Number value{};
  auto const [end, problem] = std::from_chars(text.begin(), text.end(), value);
  if (problem != std::errc{} || end != text.end() || value < 0) return std::nullopt;
  return value;
}

}  // namespace

void set_limit(limits& bounds, std::string_view setting) {
  std::string_view const name = setting.substr(0, setting.find('='));
  std::string_view const text = setting.substr(std::min(name.size() + 1, setting.size()));
  auto const count = parse<std::int64_t>(text);
  auto const seconds = parse<double>(text);
  auto const set = [&](std::string_view known, auto& bound, auto const& value) {
    if (name != known || !value) return false;
    bound = *value;  // NOLINT(bugprone-optional-value-conversion): few bounds are optional.
    return true;
  };
  bool const is_set =
      set("nesting", bounds.nesting, count) || set("nodes", bounds.nodes, count) ||
      set("columns", bounds.columns, count) || set("text_bytes", bounds.text_bytes, count) ||
      set("saved_bytes", bounds.saved_bytes, count) || set("run_bytes", bounds.run_bytes, count) ||
      set("compile_bytes", bounds.compile_bytes, count) ||
      (!std::isnan(seconds.value_or(0)) && set("compile_seconds", bounds.compile_seconds, seconds));
  if (!is_set) {
    throw error{error_code::spec,
                fmt::format("expected NAME=NUMBER, with a plain number and {}, got '{}'",
                            limit_names, setting)};
  }
}

std::string naming_the_option(std::string message) {
  constexpr std::string_view field = "aise limits.";  // It may start a sentence.
  if (auto const found = message.rfind(field); found != std::string::npos)
    message.replace(found, field.size(), "aise --limit ");
  return message;
}

}  // namespace jitform::cli
