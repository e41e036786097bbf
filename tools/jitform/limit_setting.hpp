// `--limit NAME=NUMBER`, which sets one of `program_options.limits`.
#pragma once

#include <jitform/options.hpp>

#include <string>
#include <string_view>

namespace jitform::cli {

inline constexpr std::string_view limit_names =
    "nesting, nodes, columns, text_bytes, saved_bytes, run_bytes, compile_seconds or compile_bytes";

/// Throws a `spec` error unless `setting` is a limit's name, `=` and a value that it can take.
void set_limit(limits& bounds, std::string_view setting);

/// The message of a `limit` error, with the option in place of the C++ field that it names.
std::string naming_the_option(std::string message);

}  // namespace jitform::cli
