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

/// Null for a bad pattern. The result lasts until this thread's next call.
void const* jitform_regex_of(scratch& memory, text pattern, i64 flags) noexcept;
bool jitform_regex_matches(scratch& memory, void const* regex, text s) noexcept;
/// These leave their result in `s`.
void jitform_regex_extract(scratch& memory, void const* regex, text& s, i64 group) noexcept;
void jitform_regex_replace(scratch& memory, void const* regex, text& s, text rewrite) noexcept;
}

}  // namespace jitform::rt
