// Regular expressions for kernels, which run the common ones themselves and call RE2 for the rest.
// This is the side that programs are built with; runtime/host_text.hpp declares what kernels call.
#pragma once

#include "types/prepared_data.hpp"

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace jitform::host {

/// Bits of a regular expression's flags. Saved programs hold them, so they keep their values.
namespace regex_flag {
inline constexpr std::int64_t ignore_case = 1;
inline constexpr std::int64_t literal = 2;
inline constexpr std::int64_t dot_matches_newline = 4;
inline constexpr std::int64_t every_match = 8;
inline constexpr std::int64_t whole_text = 16;
}  // namespace regex_flag

/// A `syntax` error for a bad pattern. The result must be given the size of its cache.
prepared_data compiled_regex(std::string_view pattern, std::int64_t flags);

/// The start of its `rt::regexes::program`, if a kernel should have code of its own for it.
std::vector<std::int64_t> regex_specifics(std::string_view pattern, std::int64_t flags);

/// About how much memory compiling it takes, which is also a measure of the time.
std::int64_t regex_bytes(std::string_view pattern, std::int64_t flags);

/// Not counting the whole match.
int regex_groups(std::string_view pattern, std::int64_t flags);

/// The first match in `text` and its groups, up to nine; nothing if there is none.
std::optional<std::vector<std::string>> first_match(std::string_view pattern,
                                                    std::string_view text);

/// Drops the patterns that this thread keeps in case they are asked for again.
void forget_recent_regexes();

}  // namespace jitform::host
