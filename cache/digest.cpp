#include "cache/digest.hpp"

#include <xxhash.h>

#include <cstring>

namespace jitform::cache {
namespace {

constexpr std::string_view hex_digits = "0123456789abcdef";

}  // namespace

digest digest::of(byte_span data) {
  XXH128_canonical_t canonical;
  XXH128_canonicalFromHash(&canonical, XXH3_128bits(data.data(), data.size()));
  digest result;
  std::memcpy(result.bytes.data(), canonical.digest, size);
  return result;
}

std::optional<digest> digest::from_hex(std::string_view text) {
  if (text.size() != hex_size) return std::nullopt;
  digest result;
  for (std::size_t i = 0; i < hex_size; ++i) {
    auto const value = hex_digits.find(text[i]);
    if (value == std::string_view::npos) return std::nullopt;
    result.bytes[i / 2] = result.bytes[i / 2] << 4 | static_cast<std::byte>(value);
  }
  return result;
}

std::string digest::hex() const {
  std::string text;
  text.reserve(hex_size);
  for (std::byte const byte : bytes) {
    text += hex_digits[std::to_integer<std::size_t>(byte) / 16];
    text += hex_digits[std::to_integer<std::size_t>(byte) % 16];
  }
  return text;
}

}  // namespace jitform::cache
