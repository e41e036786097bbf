// The loops of a filter on each vector unit and on several threads, against one row at a time.
#include "columns/compress.hpp"

#include "columns/bitmap.hpp"
#include "support/guarded_memory.hpp"

#include <gmock/gmock.h>

#include <algorithm>
#include <cstring>
#include <random>
#include <string>
#include <vector>

namespace jitform::testing {
namespace {

constexpr std::int64_t rows = 5003;
constexpr std::int64_t first_bit = 5;

struct sample {
  std::vector<std::uint8_t> mask = std::vector<std::uint8_t>((first_bit + rows) / 64 * 8 + 8);
  std::vector<std::int64_t> kept;

  explicit sample(unsigned percent) {
    std::minstd_rand random{percent + 1};
    for (std::int64_t row = 0; row < rows; ++row) {
      if (random() % 100 >= percent) continue;
      mask[(first_bit + row) / 8] |= 1 << (first_bit + row) % 8;
      kept.push_back(row);
    }
  }
  selection selected(int workers = 1) const {
    return {mask.data(), rows, std::ssize(kept), first_bit, workers};
  }
  std::vector<std::byte> of(std::vector<std::byte> const& values, std::int64_t width) const {
    std::vector<std::byte> picked;
    for (std::int64_t const row : kept)
      picked.insert(picked.end(), values.begin() + row * width, values.begin() + (row + 1) * width);
    return picked;
  }
};

constexpr unsigned percents[] = {1, 10, 50, 98, 100};

std::vector<std::byte> noise(std::int64_t bytes) {
  std::vector<std::byte> made(bytes);
  std::minstd_rand random(bytes);
  std::ranges::generate(made, [&] { return std::byte(random()); });
  return made;
}

TEST(compress, moves_all_but_the_last_kept_values_and_stays_within_its_buffers) {
  for (int unit = 1; unit <= static_cast<int>(widest_vector_unit()); ++unit) {
    for (std::int64_t const width : {1, 2, 4, 8, 16}) {
      for (unsigned const percent : percents) {
        SCOPED_TRACE(::testing::Message() << unit << ", " << width << " bytes, " << percent << "%");
        sample const some{percent};
        std::vector const values = noise(rows * width);
        std::vector const wanted = some.of(values, width);
        auto const from = guarded_memory::copy_of(values);
        auto const to = guarded_memory::copy_of(std::vector<std::byte>(wanted.size()));
        selection const rest = compress(some.selected(), from.as<std::byte>(), width,
                                        to.as<std::byte>(), static_cast<vector_unit>(unit));
        EXPECT_LT(rest.kept, 128);
        EXPECT_EQ(rest.offset + rest.size, first_bit + rows);
        EXPECT_EQ(count_set(rest.mask, rest.offset, rest.size), rest.kept);
        EXPECT_TRUE(
            std::equal(wanted.begin(), wanted.end() - rest.kept * width, to.as<std::byte>()));
      }
    }
  }
}

TEST(selection, threads_give_the_values_and_the_text_of_the_kept_rows) {
  std::vector const values = noise(rows * 8);
  std::string text;
  std::vector<std::int32_t> offsets{0};
  for (std::int64_t row = 0; row < rows; ++row) {
    text += std::string(row * row % 71, static_cast<char>('a' + row % 26));
    offsets.push_back(static_cast<std::int32_t>(text.size()));
  }
  auto const* const starts = reinterpret_cast<std::byte const*>(offsets.data());
  for (unsigned const percent : percents) {
    sample const some{percent};
    std::string wanted;
    std::vector<std::int32_t> wanted_offsets{0};
    for (std::int64_t const row : some.kept) {
      wanted += text.substr(offsets[row], offsets[row + 1] - offsets[row]);
      wanted_offsets.push_back(static_cast<std::int32_t>(wanted.size()));
    }
    for (int const workers : {1, 3}) {
      buffer const kept = select_values(some.selected(workers), values.data(), 8);
      EXPECT_EQ(std::vector(kept.data(), kept.data() + kept.size()), some.of(values, 8));
      buffer const ends = select_offsets(some.selected(workers), starts, 4);
      EXPECT_TRUE(
          std::equal(wanted_offsets.begin(), wanted_offsets.end(), ends.as<std::int32_t>()));
      buffer const bytes = select_bytes(some.selected(workers), starts, 4, text.data(), ends);
      EXPECT_EQ(std::string(bytes.as<char>(), bytes.size()), wanted);
    }
  }
}

TEST(selection, a_narrowed_mask_lists_the_rows_that_stayed) {
  for (unsigned const percent : percents) {
    sample some{percent};
    std::vector<std::uint8_t> const every_other(rows / 8 + 16, 0x55);
    narrow_mask(some.mask.data(), first_bit + rows, every_other.data());
    std::vector<std::int64_t> wanted;
    for (std::size_t i = 0; i < some.kept.size(); i += 2)
      wanted.push_back(first_bit + some.kept[i]);
    ASSERT_EQ(count_set(some.mask.data(), first_bit, rows), std::ssize(wanted));
    std::vector<std::int64_t> listed(wanted.size());
    list_kept_rows({some.mask.data(), rows, std::ssize(wanted), first_bit}, listed.data());
    EXPECT_EQ(listed, wanted);
  }
}

}  // namespace
}  // namespace jitform::testing
