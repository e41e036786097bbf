// The files that a command line names. Every failure is an `io` error that names the file.
#pragma once

#include "cache/digest.hpp"

#include <functional>
#include <string>
#include <vector>

namespace jitform::cli {

/// Reads a pipe as well as a file, to its end or until `wants_more` of what has come is false.
std::vector<std::byte> read_file(std::string const& path,
                                 std::function<bool(cache::byte_span)> const& wants_more);

/// An earlier file survives a failure. A link, a pipe or a device is written through.
void write_file(std::string const& path, cache::byte_span contents);

}  // namespace jitform::cli
