// Lists of a pattern's matches, which the library finds by RE2 for CPU kernels.
#pragma once

#include "list_abi.hpp"

namespace jitform::rt {

extern "C" {

/// For each match, `count` groups from the one numbered `first`. `first` is not negative, and
/// `count` is positive. Gives false if there is a match, and no such group.
bool jitform_regex_groups(scratch& memory, void const* regex, text const& s, i64 first, i64 count,
                          list& found) noexcept;
void jitform_regex_split(scratch& memory, void const* regex, text const& s, list& parts) noexcept;
}

}  // namespace jitform::rt
