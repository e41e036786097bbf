// Buffers and their pool, and the columns that own them.
#include "columns/buffer.hpp"

#include "columns/block_pool.hpp"
#include "columns/producer.hpp"
#include "columns/storage.hpp"

#include <sys/wait.h>
#include <unistd.h>

#include <cstring>
#include <set>
#include <thread>

namespace jitform::testing {
namespace {

constexpr std::size_t mebibyte = 1 << 20;

std::uintptr_t address(buffer const& memory) {
  return reinterpret_cast<std::uintptr_t>(memory.data());
}

TEST(buffer, is_aligned_writable_and_never_null) {
  EXPECT_EQ(buffer{}.data(), nullptr);
  for (std::size_t const bytes : {0, 1, 65'535, 65'536, 65'537, 2'097'152, 5'000'001}) {
    buffer memory{bytes};
    ASSERT_NE(memory.data(), nullptr);
    EXPECT_EQ(address(memory) % 64, 0U);
    EXPECT_EQ(memory.size(), bytes);
    std::memset(memory.data(), 1, bytes);
    memory.shrink(10);
    EXPECT_EQ(memory.size(), std::min<std::size_t>(bytes, 10));
  }
}

TEST(buffer, a_large_one_reuses_the_memory_of_one_of_similar_size) {
  release_idle_blocks();
  buffer memory{8 * mebibyte};
  std::uintptr_t const page = address(memory) / 4096;
  memory = buffer{};
  EXPECT_GE(idle_bytes(), 8 * mebibyte);
  memory = buffer{8 * mebibyte - 100'000};
  EXPECT_EQ(address(memory) / 4096, page);
  EXPECT_EQ(idle_bytes(), 0U);
}

TEST(buffer, large_ones_start_at_different_places_within_a_page) {
  std::set<std::uintptr_t> starts;
  for (int i = 0; i < 16; ++i) starts.insert(address(buffer{mebibyte}) % 4096);
  EXPECT_EQ(starts.size(), 16U);
}

TEST(buffer, the_pool_is_bounded) {
  for (std::size_t const bytes : {most_idle_bytes() / 4, std::size_t{65'536}}) {
    std::vector<buffer> held(bytes > mebibyte ? 5 : 600);
    for (buffer& each : held) each = buffer{bytes};
    held.clear();
    EXPECT_GT(idle_bytes(), bytes);
    EXPECT_LE(idle_bytes(), most_idle_bytes());
  }
  release_idle_blocks();
}

TEST(buffer, a_failed_allocation_is_a_limit_error_that_gives_the_size) {
  for (std::size_t const bytes : {std::size_t{1} << 59, ~std::size_t{0}}) {
    EXPECT_EQ(failure_of([&] { return buffer{bytes}; }), "limit: out of memory: a buffer of " +
                                                             std::to_string(bytes) +
                                                             " bytes could not be allocated");
  }
}

TEST(buffer, a_child_forked_while_another_thread_uses_the_pool_can_use_it) {
  std::jthread const busy{[](std::stop_token const& stop) {
    while (!stop.stop_requested()) idle_bytes();
  }};
  for (int i = 0; i < 20; ++i) {
    pid_t const child = fork();
    if (child == 0) {
      alarm(60);  // A deadlock ends as a failure.
      _exit(buffer{4 * mebibyte}.data() == nullptr);
    }
    int status = -1;
    ASSERT_EQ(waitpid(child, &status, 0), child);
    ASSERT_EQ(status, 0);
  }
}

TEST(own_column, keeps_the_buffers_and_the_name) {
  column_buffers buffers{.values = buffer{8}};
  *buffers.values.as<double>() = 2.5;
  column_parts const parts{.type = float64, .size = 1, .values = buffers.values.data()};
  column_view const column = own_column(std::string(100, 'n'), parts, std::move(buffers));
  EXPECT_EQ(column.name(), std::string(100, 'n'));
  EXPECT_EQ(column.at(0), scalar{2.5});
}

TEST(own_column, shows_the_data_of_views_through_overlapping_windows) {
  constexpr std::int64_t gibibyte = 1 << 30;
  std::string const text = "across the edge of a window";
  column_buffers buffers{.values = buffer{16}, .bytes = buffer{3 * gibibyte}};  // Barely touched.
  buffers.bytes.shrink(2 * gibibyte + 100);
  text.copy(buffers.bytes.as<char>() + 2 * gibibyte - 5, text.size());
  (int32s({27}) + "acro" + int32s({1, gibibyte - 5})).copy(buffers.values.as<char>(), 16);
  column_parts const parts{.type = string_view, .size = 1, .values = buffers.values.data()};

  arrow_pair const exported{own_column("v", parts, std::move(buffers))};
  EXPECT_THAT(rows_of(exported), ::testing::ElementsAre("'" + text + "'"));
  ASSERT_EQ(exported.array.n_buffers, 6);
  auto const* const sizes = static_cast<std::int64_t const*>(exported.array.buffers[5]);
  EXPECT_THAT(std::vector(sizes, sizes + 3),
              ::testing::ElementsAre(2 * gibibyte - 1, gibibyte + 100, 100));
}

}  // namespace
}  // namespace jitform::testing
