// Tells whether text is UTF-8 as Unicode defines it: no overlong form, no surrogate, and nothing
// above U+10FFFF. ASCII is passed over a word at a time.
#pragma once

#include <cstddef>
#include <string_view>

namespace jitform {

/// The length of the longest start of `text` that is whole, valid characters.
std::size_t valid_utf8_bytes(std::string_view text) noexcept;

/// Whether `byte` can only be the second or a later byte of a character.
constexpr bool is_utf8_continuation(char byte) noexcept {
  return (static_cast<unsigned char>(byte) & 0xC0) == 0x80;
}

}  // namespace jitform
