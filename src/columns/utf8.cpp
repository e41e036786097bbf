#include "columns/utf8.hpp"

#include "columns/unaligned.hpp"

#include <bit>
#include <cstdint>

namespace jitform {
namespace {

// The length of the character that starts `text`, or 0 if it is not valid.
std::size_t character_bytes(std::string_view text) {
  auto const lead = static_cast<unsigned char>(text[0]);
  if (lead < 0x80) return 1;
  auto const size = static_cast<std::size_t>(std::countl_one(lead));
  if (size < 2 || size > 4 || size > text.size()) return 0;
  std::uint32_t code = lead & (0x7FU >> size);
  for (std::size_t i = 1; i < size; ++i) {
    if (!is_utf8_continuation(text[i])) return 0;
    code = code << 6 | (static_cast<unsigned char>(text[i]) & 0x3FU);
  }
  constexpr std::uint32_t least_code[] = {0, 0, 0x80, 0x800, 0x10000};
  bool const is_surrogate = code >= 0xD800 && code <= 0xDFFF;
  return code < least_code[size] || code > 0x10FFFF || is_surrogate ? 0 : size;
}

}  // namespace

std::size_t valid_utf8_bytes(std::string_view text) noexcept {
  std::string_view rest = text;
  while (!rest.empty()) {
    bool const is_ascii_word =
        rest.size() >= 8 && (load<std::uint64_t>(rest.data()) & 0x8080'8080'8080'8080) == 0;
    std::size_t const step = is_ascii_word ? 8 : character_bytes(rest);
    if (step == 0) break;
    rest.remove_prefix(step);
  }
  return text.size() - rest.size();
}

}  // namespace jitform
