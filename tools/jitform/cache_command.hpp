// `jitform cache`: inspects and maintains a folder of compiled kernels.
// It reads entries as data, and never runs one.
#pragma once

#include <cstddef>
#include <functional>
#include <iosfwd>
#include <span>
#include <string>
#include <string_view>

namespace CLI {
class App;
}

namespace jitform::cli {

/// Assembly text for an entry's code. May be empty, return "" or throw where it has none to offer.
using disassembler =
    std::function<std::string(std::string_view target, std::span<std::byte const> code)>;

/// The subcommands run while `app` parses. A wrong call throws CLI::ParseError, and a failure
/// jitform::error.
void add_cache_command(CLI::App& app, disassembler disassemble);
/// The same, printing to `out` rather than to standard output.
void add_cache_command(CLI::App& app, disassembler disassemble, std::ostream& out);

}  // namespace jitform::cli
