// Matching the names that people type: without regard to case, and with a hint for a near miss.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace jitform {

/// `text` with its ASCII letters in lower case.
std::string folded(std::string_view text);

/// The positions of the names that equal `wanted`; failing that, of those that differ from it
/// only in the case of ASCII letters.
std::vector<std::size_t> matching_names(std::string_view wanted,
                                        std::span<std::string_view const> names);

/// ". Did you mean `upper`?" for the nearest of `names`, or nothing if none is near.
std::string did_you_mean(std::string_view wanted, std::span<std::string_view const> names);

}  // namespace jitform
