// The settings that each environment gives. Each case runs in a child, whose environment is its
// own.
#include "cache/environment.hpp"
#include "cache/units.hpp"
#include "child.hpp"
#include "scene.hpp"

#include <cstdlib>

namespace jitform::cache::testing {
namespace {

using namespace std::chrono_literals;

void with(std::vector<field> const& variables, std::function<void()> const& body) {
  child process{[&] {
    ::clearenv();
    for (auto const& [name, value] : variables) ::setenv(name.c_str(), value.c_str(), 1);
    body();
  }};
  EXPECT_EQ(process.wait(), 0);
}

void expect_folder(std::vector<field> const& variables, std::string const& folder, int warnings) {
  with(variables, [&] {
    int warned = 0;
    auto const settings = settings_from_environment([&](level, std::string_view) { ++warned; });
    EXPECT_EQ(settings.folder.value_or("(none)"), folder);
    EXPECT_EQ(warned, warnings);
  });
}

TEST(environment_test, the_folder_is_our_variable_then_xdg_then_home) {
  field const home{"HOME", "/h"};
  expect_folder({{"JITFORM_CACHE_DIR", "/d"}, {"XDG_CACHE_HOME", "/x"}, home}, "/d", 0);
  expect_folder({{"JITFORM_CACHE_DIR", ""}, {"XDG_CACHE_HOME", "/x"}, home}, "/x/jitform", 0);
  expect_folder({{"XDG_CACHE_HOME", "relative"}, home}, "/h/.cache/jitform", 0);
  expect_folder({{"JITFORM_CACHE_DIR", "off"}, home}, "(none)", 0);
  expect_folder({}, "(none)", 1);
}

TEST(environment_test, each_setting_has_a_variable) {
  with({{"JITFORM_CACHE_LAYERS", ":/a::/b c:"},
        {"JITFORM_CACHE_MAX_SIZE", "2G"},
        {"JITFORM_CACHE_MAX_FILES", "7"},
        {"JITFORM_CACHE_MAX_MEMORY", "0"},
        {"JITFORM_CACHE_SHARED", "1"},
        {"JITFORM_CACHE_STRICT", "on"},
        {"JITFORM_CACHE_LOCK_WAIT", "250ms"}},
       [] {
         auto const settings = settings_from_environment();
         EXPECT_EQ(settings.layers, (std::vector<std::string>{"/a", "/b c"}));
         EXPECT_EQ(settings.max_disk_bytes, 2'147'483'648U);
         EXPECT_EQ(settings.max_disk_files, 7U);
         EXPECT_EQ(settings.max_memory_bytes, 0U);
         EXPECT_TRUE(settings.share_with_group);
         EXPECT_TRUE(settings.strict);
         EXPECT_EQ(settings.lock_wait.count(), 250);
       });
}

TEST(environment_test, a_bad_value_is_an_error_that_names_the_variable_and_the_value) {
  for (std::string const name :
       {"MAX_SIZE", "MAX_FILES", "MAX_MEMORY", "SHARED", "STRICT", "LOCK_WAIT"})
    with({{"JITFORM_CACHE_" + name, "lots"}}, [&] {
      auto const message = error_of([] { settings_from_environment(); });
      EXPECT_CONTAINS(message, "spec: JITFORM_CACHE_" + name + ": expected");
      EXPECT_CONTAINS(message, "got `lots`");
    });
}

TEST(environment_test, sizes_and_times_are_read_as_people_write_them) {
  EXPECT_EQ(parse_size("", "4096"), 4096U);
  EXPECT_EQ(parse_size("", "1.5 KiB"), 1536U);
  EXPECT_EQ(parse_size("", "3m"), 3'145'728U);
  EXPECT_EQ(parse_size("", "2GB"), 2'000'000'000U);
  EXPECT_EQ(parse_duration("", "0").count(), 0);
  EXPECT_TRUE(parse_duration("", "1.5h") == 90min);
  EXPECT_TRUE(parse_duration("", "2w") == 336h);
  for (auto const* bad : {"", "-1", "-0", "1e3", "nan", "inf", "1X", "K", "99999999999T", "1K "})
    EXPECT_CONTAINS(error_of([&] { parse_size("size", bad); }), "spec: size: expected a size");
  for (auto const* bad : {"", "10", "-1s", "1y", "infs"})
    EXPECT_CONTAINS(error_of([&] { parse_duration("age", bad); }), "spec: age: expected a time");
  for (auto const* bad : {"", "-1", "1.5", "1k", "99999999999999999999"})
    EXPECT_CONTAINS(error_of([&] { parse_count("n", bad); }), "spec: n: expected a whole number");
}

}  // namespace
}  // namespace jitform::cache::testing
