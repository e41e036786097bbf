// Whatever sits under an entry's name, the code is right, the fault is counted and hits resume.
// `fetch` itself checks the code that it gets.
#include "scene.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <filesystem>

namespace jitform::cache::testing {
namespace {

class damage_test : public scene {
 protected:
  damage_test() {
    fetch_afresh("a");
    path = entry_path("a");
    sound = read_file(path);
    ::unlink(path.c_str());
  }

  void expect_repair(std::string const& cause = "") {
    warnings.clear();
    auto cache = fresh_store();
    EXPECT_EQ(fetch(cache, "a"), origin::compiled);
    EXPECT_EQ(cache.stats().cache_faults, 1);
    EXPECT_EQ(fetch_afresh("a"), origin::disk);
    ASSERT_EQ(warnings.size(), 1U);
    EXPECT_CONTAINS(warnings[0], path);
    EXPECT_CONTAINS(warnings[0], cause);
  }

  std::string path;
  std::string sound;
};

TEST_F(damage_test, the_sound_bytes_hit) {
  write_file(path, sound);
  EXPECT_EQ(fetch_afresh("a"), origin::disk);
}

TEST_F(damage_test, any_flipped_bit) {
  for (std::size_t bit = 0; bit < 8 * sound.size() && !HasFailure(); ++bit) {
    SCOPED_TRACE(bit);
    auto bytes = sound;
    bytes[bit / 8] = static_cast<char>(bytes[bit / 8] ^ 1 << bit % 8);
    write_file(path, bytes);
    expect_repair();
  }
}

TEST_F(damage_test, a_cut_at_any_length) {
  for (std::size_t size = 0; size < sound.size() && !HasFailure(); ++size) {
    SCOPED_TRACE(size);
    write_file(path, sound.substr(0, size));
    expect_repair();
  }
}

TEST_F(damage_test, bytes_added_at_the_end) {
  write_file(path, sound + '\0');
  expect_repair("checksum does not match");
}

TEST_F(damage_test, a_huge_sparse_file) {
  write_file(path, sound);
  std::filesystem::resize_file(path, std::uintmax_t{1} << 36);
  expect_repair("too many for an entry");
}

TEST_F(damage_test, a_sound_entry_of_another_key) {
  fetch_afresh("b");
  write_file(path, read_file(entry_path("b")));
  expect_repair("another key, " + key_of("b").id().hex());
}

TEST_F(damage_test, a_symbolic_link_even_to_a_sound_entry) {
  write_file(root + "/elsewhere", sound);
  std::filesystem::create_symlink(root + "/elsewhere", path);
  expect_repair("not a regular file");
  EXPECT_EQ(read_file(root + "/elsewhere"), sound);
}

TEST_F(damage_test, a_fifo) {
  ASSERT_EQ(::mkfifo(path.c_str(), 0600), 0);
  expect_repair("not a regular file");
}

TEST_F(damage_test, a_folder) {
  std::filesystem::create_directory(path);
  expect_repair("not a regular file");
}

TEST_F(damage_test, a_folder_with_files_in_it_is_left_alone) {
  std::filesystem::create_directory(path);
  write_file(path + "/precious", "text");
  EXPECT_EQ(fetch_afresh("a"), origin::compiled);
  EXPECT_EQ(read_file(path + "/precious"), "text");
}

TEST_F(damage_test, an_entry_that_others_can_write) {
  for (mode_t const mode : {0620U, 0602U}) {
    write_file(path, sound);
    ::chmod(path.c_str(), mode);
    expect_repair("can write it");
  }
}

TEST_F(damage_test, a_damaged_better_candidate_is_removed_and_the_next_is_used) {
  fetch_afresh("b");
  write_file(path, "junk");
  key const wanted[] = {key_of("a"), key_of("b")};
  for (int const faults : {1, 0}) {
    auto cache = fresh_store();
    EXPECT_EQ(cache.fetch({.candidates = wanted}).entry->code, artifact_of("b").code);
    EXPECT_EQ(cache.stats().cache_faults, faults);
  }
}

TEST_F(damage_test, links_and_fifos_as_the_lock_and_the_tally_are_replaced) {
  write_file(root + "/precious", "text");
  for (bool const fifo : {false, true}) {
    ::unlink(path.c_str());
    for (auto const& planted : {path + "-lock", dir + "/usage.jfk-tally"}) {
      ::unlink(planted.c_str());
      ASSERT_EQ(fifo ? ::mkfifo(planted.c_str(), 0600) : ::symlink("../precious", planted.c_str()),
                0);
    }
    EXPECT_EQ(fetch_afresh("a"), origin::compiled);
    EXPECT_EQ(fetch_afresh("a"), origin::disk);
  }
  EXPECT_EQ(read_file(root + "/precious"), "text");
  EXPECT_TRUE(warnings.empty());
}

TEST_F(damage_test, the_folder_may_be_removed_during_a_compile) {
  auto cache = fresh_store();
  fetch(cache, "a", [&] { std::filesystem::remove_all(dir); });
  EXPECT_EQ(fetch_afresh("a"), origin::disk);
  EXPECT_TRUE(warnings.empty());
}

}  // namespace
}  // namespace jitform::cache::testing
