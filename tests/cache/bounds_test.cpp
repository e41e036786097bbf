// What the folder gives up to stay within its bounds, and what it never touches.
#include "cache/upkeep.hpp"
#include "scene.hpp"

namespace jitform::cache::testing {
namespace {

using namespace std::chrono_literals;

class bounds_test : public scene {
 protected:
  /// One entry for each letter, the first used longest ago.
  void fill(std::string_view names) {
    auto age = std::chrono::minutes{names.size()};
    for (char const name : names) {
      fetch_afresh({name});
      set_age(entry_path({name}), age--);
    }
  }

  usage on_disk() const { return usage_of(folder::open(dir, sharing::none)->list()); }
};

TEST_F(bounds_test, the_least_recently_used_goes_when_there_are_too_many_files) {
  settings.max_disk_files = 3;
  fill("abc");
  EXPECT_EQ(fetch_afresh("a"), origin::disk);
  fetch_afresh("d");
  EXPECT_EQ(present("abcd"), "acd");
}

TEST_F(bounds_test, a_full_folder_is_cut_to_nine_tenths_of_its_bytes) {
  fill("abcdefghij");
  settings.max_disk_bytes = on_disk().bytes;
  fetch_afresh("k");
  EXPECT_EQ(present("abcdefghijk"), "cdefghijk");
}

TEST_F(bounds_test, the_bounds_hold_after_every_entry_of_many_processes) {
  settings.max_disk_bytes = 5000;
  for (int i = 0; i < 100; ++i) {
    auto const name = std::string(static_cast<std::size_t>(i % 7 * 40), 'x') + std::to_string(i);
    fetch_afresh(name);
    EXPECT_LE(on_disk().bytes, 5000U);
    EXPECT_EQ(fetch_afresh(name), origin::disk);
  }
}

TEST_F(bounds_test, the_newest_entry_stays_though_others_claim_a_future_use) {
  settings.max_disk_files = 1;
  fetch_afresh("a");
  set_age(entry_path("a"), -24h);
  fetch_afresh("b");
  EXPECT_EQ(present("ab"), "b");
}

TEST_F(bounds_test, an_entry_beyond_the_bounds_evicts_nothing) {
  fill("a");
  settings.max_disk_bytes = 1000;
  EXPECT_EQ(fetch_afresh(std::string(1000, 'x')), origin::compiled);
  settings.max_disk_files = 0;
  fetch_afresh("b");
  EXPECT_EQ(on_disk().files, 1U);
  EXPECT_EQ(present("a"), "a");
  EXPECT_TRUE(warnings.empty());
}

TEST_F(bounds_test, a_damaged_tally_only_causes_a_count) {
  fill("abc");
  auto const tally = dir + "/usage.jfk-tally";
  settings.max_disk_files = 3;
  int next = 0;
  for (auto const& junk : {std::string{}, std::string{"junk"}, std::string(56, '\0')}) {
    write_file(tally, junk);
    fetch_afresh(std::to_string(next++));
    EXPECT_EQ(on_disk().files, 3U);
  }
  EXPECT_TRUE(warnings.empty());
}

TEST_F(bounds_test, the_tally_does_not_grow_for_ever) {
  auto const place = folder::create(dir, sharing::none);
  record_count(place, {.bytes = 70, .files = 7});
  std::uint64_t added = 0;
  while (auto const total = add_to_tally(place, 10)) {
    ASSERT_LT(++added, 2000U);
    ASSERT_EQ(total->files, 7 + added);
    ASSERT_EQ(total->bytes, 70 + 10 * added);
  }
  EXPECT_GT(added, 1000U);
}

TEST_F(bounds_test, old_leftovers_are_swept_and_young_ones_are_not) {
  folder::create(dir, sharing::none);
  auto const temporary = entry_path("x") + "-tmp-" + std::string(31, '0');
  for (auto const& old : {temporary + '0', entry_path("x") + "-lock"}) {
    write_file(old, "");
    set_age(old, 2h);
  }
  write_file(temporary + '1', "young");
  fetch_afresh("a");
  EXPECT_EQ(names_in(dir).size(), 3U);
  EXPECT_EQ(read_file(temporary + '1'), "young");
}

TEST_F(bounds_test, only_files_of_our_own_pattern_are_ever_deleted) {
  auto const place = folder::create(dir, sharing::none);
  std::string const hex(32, 'a');
  for (auto const& name : {std::string{"notes.txt"}, std::string{"a.jfk"}, hex, hex + ".jfk.bak",
                           hex + "a.jfk", hex + ".jfk-tmp-1", std::string(32, 'A') + ".jfk"}) {
    write_file(dir + '/' + name, "mine");
    set_age(dir + '/' + name, 1000h);
  }
  auto const foreign = names_in(dir);
  settings.max_disk_files = 1;
  fill("abc");
  EXPECT_EQ(clear(place).size(), 1U);
  EXPECT_EQ(names_in(dir), foreign);
}

}  // namespace
}  // namespace jitform::cache::testing
