// The 128-bit hash (XXH3) that names keys and checks files.
// It finds accidents, not forgeries: those are kept out by who may write the folder.
#pragma once

#include <array>
#include <compare>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace jitform::cache {

using byte_span = std::span<std::byte const>;

inline byte_span as_bytes(std::string_view text) { return std::as_bytes(std::span{text}); }

inline std::string_view as_text(byte_span bytes) {
  return {reinterpret_cast<char const*>(bytes.data()), bytes.size()};
}

struct digest {
  static constexpr std::size_t size = 16;
  static constexpr std::size_t hex_size = 2 * size;

  /// Most significant first.
  std::array<std::byte, size> bytes{};

  static digest of(byte_span data);
  /// The inverse of `hex`; none for any other text.
  static std::optional<digest> from_hex(std::string_view text);
  /// 32 lower-case digits.
  std::string hex() const;

  auto operator<=>(digest const&) const = default;
};

}  // namespace jitform::cache
