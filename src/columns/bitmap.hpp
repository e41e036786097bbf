// Arrow's bitmaps, lowest bit first, a word at a time. They may start at any address and any bit,
// and no byte is touched that holds none of the bits asked for.
#pragma once

#include "columns/unaligned.hpp"

#include <bit>
#include <cstddef>
#include <cstdint>

namespace jitform {

constexpr std::size_t bitmap_bytes(std::int64_t count) noexcept {
  return static_cast<std::size_t>(count + 7) / 8;
}

inline bool test_bit(std::uint8_t const* bits, std::int64_t index) noexcept {
  return (bits[index >> 3] >> (index & 7)) & 1;
}

/// A word whose lowest `count` bits are set, for 0 to 64.
constexpr std::uint64_t low_bits(std::int64_t count) noexcept {
  return count >= 64 ? ~std::uint64_t{0} : (std::uint64_t{1} << count) - 1;
}

/// The 64 bits from `offset + 64 * index`.
inline std::uint64_t load_word(std::uint8_t const* bits, std::int64_t offset,
                               std::int64_t index) noexcept {
  // Two loads a byte apart agree where they overlap. Unlike a ninth byte, they vectorise.
  std::uint8_t const* const first = bits + (offset >> 3);
  auto const shift = static_cast<unsigned>(offset & 7);
  return load<std::uint64_t>(first, index) >> shift |
         load<std::uint64_t>(first + (shift != 0), index) << (-shift & 7);
}

/// The `count` bits from `offset`, for 0 to 64. The rest of the word is zero.
inline std::uint64_t load_bits(std::uint8_t const* bits, std::int64_t offset,
                               std::int64_t count) noexcept {
  if (count == 64) return load_word(bits, offset, 0);
  std::uint64_t word = 0;
  for (std::int64_t have = 0; have < count; have += 8 - ((offset + have) & 7)) {
    word |= std::uint64_t{bits[(offset + have) >> 3]} >> ((offset + have) & 7) << have;
  }
  return word & low_bits(count);
}

/// The bits of `word` where `mask` is set, moved together to the low end.
inline std::uint64_t extract_bits(std::uint64_t word, std::uint64_t mask) noexcept {
  if (~mask == 0) return word;
  // Validity is mostly ones, so visiting the zeros is the short way.
  std::uint64_t result = low_bits(std::popcount(mask));
  for (std::uint64_t zeros = ~word & mask; zeros != 0; zeros &= zeros - 1) {
    result ^= std::uint64_t{1} << std::popcount(mask & (zeros - 1) & ~zeros);
  }
  return result;
}

std::int64_t count_set(std::uint8_t const* bits, std::int64_t offset, std::int64_t count) noexcept;
/// Counted from `offset`; `count` if all are set.
std::int64_t first_unset(std::uint8_t const* bits, std::int64_t offset,
                         std::int64_t count) noexcept;

// `out` starts at bit 0, and the bits past `count` in its last byte become 0.
void fill_ones(std::uint8_t* out, std::int64_t count) noexcept;
void copy_bits(std::uint8_t* out, std::uint8_t const* bits, std::int64_t offset,
               std::int64_t count) noexcept;
/// `out &= bits`.
void and_bits(std::uint8_t* out, std::uint8_t const* bits, std::int64_t offset,
              std::int64_t count) noexcept;

}  // namespace jitform
