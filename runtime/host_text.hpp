// The text functions that the library implements for CPU kernels. Both sides include this file, so
// that they agree. None throws: one that runs out of memory says so through `scratch::refill`.
#pragma once

#include "abi.hpp"

namespace jitform::rt {

/// Room for any float as text.
inline constexpr i64 longest_float = 32;

extern "C" {

/// These return the size of what they wrote.
i64 jitform_print_f32(f32 x, char* out) noexcept;
i64 jitform_print_f64(f64 x, char* out) noexcept;
/// Whether all of `s` is a number.
bool jitform_parse_f32(text s, f32& number) noexcept;
bool jitform_parse_f64(text s, f64& number) noexcept;

/// A `regexes::program`, or null for a bad pattern. It lasts until this thread's next call.
void const* jitform_regex_of(scratch& memory, text pattern, i64 flags) noexcept;
/// Whether RE2 finds a match. It sets the start and the end of the first `groups` groups.
bool jitform_regex_search(scratch& memory, void const* regex, text s, i64 groups,
                          i64* edges) noexcept;
/// It leaves its result in `s`.
void jitform_regex_replace(scratch& memory, void const* regex, text& s, text rewrite) noexcept;
}

}  // namespace jitform::rt
