// Whose files are loaded, and what happens where the folder cannot be used.
// Root ignores permissions, so each case that turns on them runs as an ordinary user.
#include "child.hpp"
#include "scene.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <filesystem>

namespace jitform::cache::testing {
namespace {

constexpr uid_t alice = 61001;
constexpr uid_t bob = 61002;
constexpr gid_t team = 61100;
constexpr gid_t outsiders = 61200;

mode_t mode_of(std::string const& path) {
  return static_cast<mode_t>(std::filesystem::status(path).permissions());
}

class trust_test : public scene {
 protected:
  trust_test() { ::chmod(root.c_str(), 01777); }

  /// Without root, the only user on offer is the present one.
  static void as(uid_t user, gid_t group, std::function<void()> const& body) {
    child process{[&] {
      if (::geteuid() == 0) become(user, group);
      body();
    }};
    EXPECT_EQ(process.wait(), 0);
  }

  void make_readable_to_all() {
    ::chmod(dir.c_str(), 0755);
    ::chmod(entry_path("a").c_str(), 0644);
  }

  void expect_memory_only(std::string const& cause) {
    warnings.clear();
    auto cache = fresh_store();
    for (auto const* name : {"x", "y", "z"}) EXPECT_EQ(fetch(cache, name), origin::compiled);
    EXPECT_EQ(fetch(cache, "x"), origin::memory);
    EXPECT_EQ(cache.stats().cache_faults, 3);
    ASSERT_EQ(warnings.size(), 1U);
    EXPECT_CONTAINS(warnings[0], cause);
    EXPECT_CONTAINS(warnings[0], "in memory only");
  }
};

TEST_F(trust_test, what_it_makes_is_private_whatever_the_umask) {
  ::umask(0);
  dir = root + "/deep/er/kernels";
  settings.folder = dir + '/';
  fetch_afresh("a");
  EXPECT_EQ(mode_of(root + "/deep"), 0700U);
  EXPECT_EQ(mode_of(dir), 0700U);
  EXPECT_EQ(mode_of(entry_path("a")), 0600U);
}

TEST_F(trust_test, a_folder_that_others_can_write_is_neither_read_nor_written) {
  fetch_afresh("a");
  for (mode_t const mode : {0770U, 0707U, 01777U}) {
    ::chmod(dir.c_str(), mode);
    EXPECT_EQ(fetch_afresh("a"), origin::compiled);
    expect_memory_only("can write it");
    EXPECT_EQ(present("axyz"), "a");
  }
  settings.share_with_group = true;
  expect_memory_only("anyone can write it");
  ::chmod(dir.c_str(), 0770);
  EXPECT_EQ(fetch_afresh("a"), origin::disk);
}

TEST_F(trust_test, a_layer_that_others_can_write_is_skipped) {
  fetch_afresh("a");
  ::chmod(dir.c_str(), 0777);
  settings = {.layers = {dir}};
  EXPECT_EQ(fetch_afresh("a"), origin::compiled);
  EXPECT_CONTAINS(warnings.at(0), "skipping this cache layer");
}

TEST_F(trust_test, a_file_in_place_of_the_folder_is_left_alone) {
  write_file(dir, "text");
  expect_memory_only("Not a directory");
  EXPECT_EQ(read_file(dir), "text");
}

TEST_F(trust_test, the_folder_may_be_reached_through_a_link) {
  fetch_afresh("a");
  std::filesystem::create_directory_symlink(dir, root + "/link");
  settings.folder = root + "/link";
  EXPECT_EQ(fetch_afresh("a"), origin::disk);
}

TEST_F(trust_test, a_read_only_folder_still_hits) {
  as(alice, team, [&] {
    fetch_afresh("a");
    ::chmod(dir.c_str(), 0500);
    EXPECT_EQ(fetch_afresh("a"), origin::disk);
    expect_memory_only("Permission denied");
    ::chmod(dir.c_str(), 0700);
    fetch_afresh("x");
    EXPECT_EQ(fetch_afresh("x"), origin::disk);
  });
}

TEST_F(trust_test, a_folder_that_cannot_be_made_means_memory_only) {
  as(alice, team, [&] {
    ::mkdir(dir.c_str(), 0500);
    settings.folder = dir + "/below/this";
    expect_memory_only("cannot create " + dir + "/below: Permission denied");
  });
}

class two_users_test : public trust_test {
 protected:
  void SetUp() override {
    if (::geteuid() != 0) GTEST_SKIP() << "only root can act as two users";
  }
};

TEST_F(two_users_test, another_users_folder_is_not_trusted_even_by_root) {
  as(alice, team, [&] { fetch_afresh("a"); });
  as(bob, team, [&] { expect_memory_only("Permission denied"); });
  make_readable_to_all();
  auto const refuses = [&] {
    EXPECT_EQ(fetch_afresh("a"), origin::compiled);
    expect_memory_only("belongs to user 61001");
  };
  as(bob, team, refuses);
  refuses();
  as(alice, team, [&] { EXPECT_EQ(fetch_afresh("a"), origin::disk); });
}

TEST_F(two_users_test, another_users_entry_in_my_folder_is_replaced) {
  as(alice, team, [&] { fetch_afresh("a"); });
  make_readable_to_all();
  ASSERT_EQ(::chown(entry_path("a").c_str(), bob, team), 0);
  as(alice, team, [&] {
    EXPECT_EQ(fetch_afresh("a"), origin::compiled);
    EXPECT_CONTAINS(warnings.at(0), "belongs to user 61002");
    EXPECT_EQ(fetch_afresh("a"), origin::disk);
  });
}

TEST_F(two_users_test, a_layer_of_roots_serves_everyone) {
  fetch_afresh("a");
  make_readable_to_all();
  settings = {.layers = {dir}, .strict = true};
  as(bob, team, [&] { EXPECT_EQ(fetch_afresh("a"), origin::disk); });
}

TEST_F(two_users_test, a_group_shares_a_folder_once_each_member_opts_in) {
  ASSERT_EQ(::mkdir(dir.c_str(), 0700), 0);
  ASSERT_EQ(::chown(dir.c_str(), 0, team), 0);
  ::chmod(dir.c_str(), 0775);
  as(alice, team, [&] { expect_memory_only("JITFORM_CACHE_SHARED=1"); });

  settings.share_with_group = true;
  as(alice, team, [&] { fetch_afresh("a"); });
  as(bob, team, [&] {
    EXPECT_EQ(fetch_afresh("a"), origin::disk);
    EXPECT_EQ(fetch_afresh("b"), origin::compiled);
    EXPECT_TRUE(warnings.empty());
  });
  as(alice, team, [&] { EXPECT_EQ(fetch_afresh("b"), origin::disk); });
  as(bob, outsiders, [&] { expect_memory_only("this user is no member"); });
}

}  // namespace
}  // namespace jitform::cache::testing
