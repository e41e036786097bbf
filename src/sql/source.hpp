// One piece of SQL text, and errors that say where in it they arose. A place is a view into the
// text, so lines and columns are counted only once something has gone wrong.
#pragma once

#include <jitform/error.hpp>

#include <fmt/core.h>

#include <string>
#include <string_view>

namespace jitform::parser {

struct source {
  std::string_view label;  ///< What messages call it: "select", "where" or "inputs".
  std::string_view text;

  /// Throws `cause` again, led by the place where `at`, a part of `text`, starts.
  [[noreturn, gnu::cold]] void fail(std::string_view at, error const& cause) const;
  [[noreturn, gnu::cold]] void fail_with(std::string_view at, error_code code,
                                         fmt::string_view message, fmt::format_args parts) const;

  template <class... Parts>
  [[noreturn]] void fail(std::string_view at, error_code code, fmt::format_string<Parts...> message,
                         Parts&&... parts) const {
    fail_with(at, code, message, fmt::make_format_args(parts...));
  }
};

/// A user's text for a message: in backquotes, cut short if long, with odd bytes as `\xNN`.
std::string shown(std::string_view text);

/// The text from the start of `first` to the end of `last`, which are parts of one text.
inline std::string_view spanning(std::string_view first, std::string_view last) noexcept {
  return {first.begin(), last.end()};
}

}  // namespace jitform::parser
