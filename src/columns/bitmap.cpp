#include "columns/bitmap.hpp"

#include "columns/for_each_cpu.hpp"

#include <bit>
#include <cstring>

namespace jitform {
namespace {

JITFORM_FOR_EACH_CPU std::int64_t count_in_words(std::uint8_t const* bits, std::int64_t words) {
  std::int64_t total = 0;
#pragma GCC unroll 4
  for (std::int64_t i = 0; i < words; ++i) total += std::popcount(load<std::uint64_t>(bits, i));
  return total;
}

JITFORM_FOR_EACH_CPU void copy_words(std::uint8_t* out, std::uint8_t const* bits,
                                     std::int64_t offset, std::int64_t words) {
  for (std::int64_t i = 0; i < words; ++i) store(out, i, load_word(bits, offset, i));
}

JITFORM_FOR_EACH_CPU void and_words(std::uint8_t* out, std::uint8_t const* bits,
                                    std::int64_t offset, std::int64_t words) {
  for (std::int64_t i = 0; i < words; ++i) {
    store(out, i, load<std::uint64_t>(out, i) & load_word(bits, offset, i));
  }
}

// The bits after the last whole word.
std::uint64_t load_tail(std::uint8_t const* bits, std::int64_t offset, std::int64_t count) {
  return load_bits(bits, offset + count - count % 64, count % 64);
}

void store_tail(std::uint8_t* out, std::int64_t count, std::uint64_t word) {
  for (std::int64_t bit = count - count % 64; bit < count; bit += 8, word >>= 8) {
    out[bit / 8] = static_cast<std::uint8_t>(word);
  }
}

}  // namespace

std::int64_t count_set(std::uint8_t const* bits, std::int64_t offset, std::int64_t count) noexcept {
  if (offset % 8 == 0 && count % 64 == 0) return count_in_words(bits + offset / 8, count / 64);
  // Order does not matter here, so the words can start at a byte and need no shifting.
  std::int64_t const head = count < 64 ? count : -offset & 7;
  std::int64_t const total = std::popcount(load_bits(bits, offset, head));
  if (head == count) return total;
  offset += head;
  count -= head;
  return total + count_in_words(bits + offset / 8, count / 64) +
         std::popcount(load_tail(bits, offset, count));
}

std::int64_t first_unset(std::uint8_t const* bits, std::int64_t offset,
                         std::int64_t count) noexcept {
  for (std::int64_t i = 0; i < count / 64; ++i) {
    if (std::uint64_t const word = load_word(bits, offset, i); ~word != 0) {
      return 64 * i + std::countr_one(word);
    }
  }
  return count - count % 64 + std::countr_one(load_tail(bits, offset, count));
}

void fill_ones(std::uint8_t* out, std::int64_t count) noexcept {
  if (count >= 8) std::memset(out, 0xFF, static_cast<std::size_t>(count / 8));
  if (count % 8 != 0) out[count / 8] = static_cast<std::uint8_t>(low_bits(count % 8));
}

void copy_bits(std::uint8_t* out, std::uint8_t const* bits, std::int64_t offset,
               std::int64_t count) noexcept {
  if (count >= 64) copy_words(out, bits, offset, count / 64);
  store_tail(out, count, load_tail(bits, offset, count));
}

void and_bits(std::uint8_t* out, std::uint8_t const* bits, std::int64_t offset,
              std::int64_t count) noexcept {
  if (count >= 64) and_words(out, bits, offset, count / 64);
  store_tail(out, count, load_tail(out, 0, count) & load_tail(bits, offset, count));
}

}  // namespace jitform
