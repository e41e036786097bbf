// Throws a jitform::error with a formatted message, out of line so that checks stay cheap.
#pragma once

#include <jitform/error.hpp>

#include <fmt/core.h>

namespace jitform {

[[noreturn, gnu::cold]] void fail_with(error_code code, fmt::string_view message,
                                       fmt::format_args arguments);

template <class... Arguments>
[[noreturn]] void fail(error_code code, fmt::format_string<Arguments...> message,
                       Arguments&&... arguments) {
  fail_with(code, message, fmt::make_format_args(arguments...));
}

}  // namespace jitform
