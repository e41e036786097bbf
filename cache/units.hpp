// Sizes, counts and lengths of time as people write them, for settings and the command line.
// Each function throws `spec`, naming `what`, for text that it cannot read.
#pragma once

#include <chrono>
#include <cstdint>
#include <string_view>

namespace jitform::cache {

/// "4096", "512K", "1.5GiB" (powers of 1024) or "2GB" (of 1000).
std::uint64_t parse_size(std::string_view what, std::string_view text);

std::uint64_t parse_count(std::string_view what, std::string_view text);

/// A number with ms, s, m, h, d or w; or "0".
std::chrono::milliseconds parse_duration(std::string_view what, std::string_view text);

}  // namespace jitform::cache
