// `--limit NAME=VALUE`, which sets one of `program_options.limits`.
#pragma once

#include <jitform/options.hpp>

#include <exception>
#include <string>
#include <string_view>

namespace CLI {
class App;
}

namespace jitform::cli {

/// `bounds` must outlive the parsing.
void add_limit_option(CLI::App& command, limits& bounds);

/// The library's message, with the option in the place of the setting that it names.
std::string naming_the_option(std::exception const& failure);

}  // namespace jitform::cli
