// How `jitform cache` writes sizes, times and other people's text.
#include "cache_text.hpp"

#include <gtest/gtest.h>

namespace jitform::cli {
namespace {

using namespace std::chrono_literals;

TEST(command_text_test, sizes_and_times_take_the_unit_that_suits_them) {
  EXPECT_EQ(human_size(1023), "1023 B");
  EXPECT_EQ(human_size(1536), "1.5 KiB");
  EXPECT_EQ(human_size(1'048'575), "1.0 MiB");
  EXPECT_EQ(human_size(UINT64_MAX), "16.0 EiB");
  EXPECT_EQ(human_duration(41'600us), "42 ms");
  EXPECT_EQ(human_duration(2500ms), "2.5 s");
  EXPECT_EQ(human_age(std::chrono::system_clock::now() - 3h), "3 h ago");
  EXPECT_EQ(human_age(std::chrono::system_clock::now() - 72h), "3 d ago");
  EXPECT_EQ(human_age(std::chrono::system_clock::now() + 1h), "just now");
  EXPECT_EQ(iso_time(std::chrono::sys_seconds{1'000'000'000s}), "2001-09-09T01:46:40Z");
}

TEST(command_text_test, controls_and_broken_utf8_are_escaped_and_other_text_is_kept) {
  EXPECT_EQ(printable("größe €\t𝄞\n"), "größe €\t𝄞\n");
  EXPECT_EQ(printable("\x1b[2J\r\x7f"), R"(\x1b[2J\x0d\x7f)");
  EXPECT_EQ(printable("\xc2\x9b \xc0\x80 \xed\xa0\x80 \xff \xe2\x82"),
            R"(\xc2\x9b \xc0\x80 \xed\xa0\x80 \xff \xe2\x82)");
}

TEST(command_text_test, lines_are_cut_and_columns_aligned_by_characters) {
  EXPECT_EQ(one_line("  a\n\tb  \n"), "a b");
  EXPECT_EQ(one_line("ääääää", 6), "ääääää");
  EXPECT_EQ(one_line("äääääää", 6), "äää...");
  text_table table{"lrl"};
  table.add({"ä", "1", "x"});
  table.add({"abc", "100", ""});
  EXPECT_EQ(table.str(), "ä      1  x\nabc  100\n");
}

}  // namespace
}  // namespace jitform::cli
