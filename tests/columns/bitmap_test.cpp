// Each function against a loop over single bits, with a guard page at either end of the bitmaps.
#include "columns/bitmap.hpp"

#include "support/guarded_memory.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <vector>

namespace jitform::testing {
namespace {

using bit_list = std::vector<bool>;

bit_list pattern(std::size_t count, std::uint64_t state) {
  bit_list bits(count);
  for (auto&& bit : bits) bit = (state = state * 6364136223846793005 + 1) >> 62 != 0;
  return bits;
}

// The bits at `offset`, among others that are all `around`.
guarded_memory packed(bit_list const& bits, std::size_t offset, bool around, guard side) {
  std::vector<std::uint8_t> bytes(bits.empty() ? 0 : (offset + bits.size() + 7) / 8,
                                  around ? 0xFF : 0);
  for (std::size_t i = 0; i < bits.size(); ++i) {
    if (bits[i] != around) bytes[(offset + i) / 8] ^= 1 << (offset + i) % 8;
  }
  return guarded_memory::copy_of(bytes, side);
}

void expect_holds(guarded_memory const& out, bit_list const& bits) {
  EXPECT_EQ(std::memcmp(out.data(), packed(bits, 0, false, guard::after).data(), out.size()), 0);
}

template <class Check>
void for_each_shape(Check check) {
  for (int const count : {0, 1, 7, 8, 9, 57, 63, 64, 65, 71, 127, 128, 129, 640, 1283}) {
    for (int const offset : {0, 1, 3, 7, 8, 69}) {
      for (guard const side : {guard::after, guard::before}) {
        SCOPED_TRACE(std::to_string(count) + " bits from " + std::to_string(offset));
        check(offset, count, side);
      }
    }
  }
}

TEST(bitmap, counts_only_the_bits_asked_for) {
  for_each_shape([](int offset, int count, guard side) {
    bit_list const bits = pattern(count, 1);
    EXPECT_EQ(count_set(packed(bits, offset, true, side).as<std::uint8_t>(), offset, count),
              std::ranges::count(bits, true));
  });
}

TEST(bitmap, finds_the_first_unset_bit_or_the_end) {
  for_each_shape([](int offset, int count, guard side) {
    for (int const unset : {0, count / 2, std::max(count - 1, 0), count}) {
      bit_list bits(count, true);
      if (unset < count) bits[unset] = bits.back() = false;
      for (bool const around : {false, true}) {
        EXPECT_EQ(first_unset(packed(bits, offset, around, side).as<std::uint8_t>(), offset, count),
                  unset);
      }
    }
  });
}

TEST(bitmap, fills_copies_and_intersects_and_clears_the_last_bytes_spare_bits) {
  for_each_shape([](int offset, int count, guard side) {
    bit_list const a = pattern(count, 1);
    bit_list const b = pattern(count, 2);
    guarded_memory const source = packed(a, offset, true, side);

    guarded_memory out = packed(b, 0, true, side);
    fill_ones(out.as<std::uint8_t>(), count);
    expect_holds(out, bit_list(count, true));

    out = packed(b, 0, true, side);
    copy_bits(out.as<std::uint8_t>(), source.as<std::uint8_t>(), offset, count);
    expect_holds(out, a);

    out = packed(b, 0, true, side);
    and_bits(out.as<std::uint8_t>(), source.as<std::uint8_t>(), offset, count);
    bit_list both(count);
    for (int i = 0; i < count; ++i) both[i] = a[i] && b[i];
    expect_holds(out, both);
  });
}

TEST(bitmap, extracts_the_bits_under_a_mask) {
  EXPECT_EQ(extract_bits(0x1234'5678'9ABC'DEF0, 0xF0F0'0000'00FF'000F), 0x13BC0U);
  EXPECT_EQ(extract_bits(0x1234'5678'9ABC'DEF0, ~0ULL << 4), 0x0123'4567'89AB'CDEFU);
  EXPECT_EQ(extract_bits(42, ~0ULL), 42U);
  EXPECT_EQ(extract_bits(~0ULL, 0), 0U);
}

}  // namespace
}  // namespace jitform::testing
