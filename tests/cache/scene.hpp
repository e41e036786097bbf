// What every cache test starts from: a private folder, a stand-in compiler and a record of events.
#pragma once

#include "cache/store.hpp"

#include <jitform/error.hpp>

#include <gtest/gtest.h>

#include <mutex>

namespace jitform::cache::testing {

/// The key of the kernel called `name`.
key key_of(std::string const& name);
/// What the stand-in compiler makes of it.
artifact artifact_of(std::string const& name);
/// Fetches that kernel. Throws if the code is not the right code.
origin fetch(store& from, std::string const& name, std::function<void()> const& on_compile = {});

std::string read_file(std::string const& path);
void write_file(std::string const& path, std::string_view contents);
/// Sorted; empty if there is no such folder.
std::vector<std::string> names_in(std::string const& folder);
/// Moves a file's time of last use into the past.
void set_age(std::string const& path, std::chrono::seconds age);

/// "code: message" of the jitform::error that `action` throws, or "no error".
std::string error_of(std::function<void()> const& action);

class scene : public ::testing::Test {
 protected:
  scene();
  ~scene() override;

  /// A store with an empty memory, as a new process would have, whose warnings are recorded.
  store fresh_store();
  origin fetch_afresh(std::string const& name);
  std::string entry_path(std::string const& name) const;
  /// Those of `names` that have an entry in the folder, joined.
  std::string present(std::string_view names) const;

  std::string root;
  /// `root`/kernels, which does not exist at first.
  std::string dir;
  cache_settings settings;
  std::vector<std::string> warnings;

 private:
  std::mutex mutex_;
};

}  // namespace jitform::cache::testing

#define EXPECT_CONTAINS(text, part) EXPECT_PRED_FORMAT2(::testing::IsSubstring, part, text)
