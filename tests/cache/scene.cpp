#include "scene.hpp"

#include <sys/stat.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <sstream>

namespace jitform::cache::testing {

namespace fs = std::filesystem;

key key_of(std::string const& name) {
  key result;
  result.add("source", "kernel " + name).add("target", "cpu:test");
  return result;
}

artifact artifact_of(std::string const& name) {
  auto const code = "machine code of " + name;
  auto const bytes = as_bytes(code);
  return {.description = {{"program", name + " + 1"}, {"target", "cpu:test"}},
          .code = {bytes.begin(), bytes.end()}};
}

origin fetch(store& from, std::string const& name, std::function<void()> const& on_compile) {
  key const wanted[] = {key_of(name)};
  auto const got = from.fetch({.candidates = wanted, .make = [&] {
                                 if (on_compile) on_compile();
                                 return artifact_of(name);
                               }});
  if (got.entry->code != artifact_of(name).code) throw std::logic_error{"wrong code for " + name};
  return got.from;
}

std::string read_file(std::string const& path) {
  std::ostringstream contents;
  contents << std::ifstream{path, std::ios::binary}.rdbuf();
  return contents.str();
}

void write_file(std::string const& path, std::string_view contents) {
  // A new file, because ext4 flushes one that is truncated and rewritten.
  fs::remove(path);
  std::ofstream{path, std::ios::binary} << contents;
  fs::permissions(path, fs::perms::owner_read | fs::perms::owner_write);
}

std::vector<std::string> names_in(std::string const& folder) {
  std::vector<std::string> names;
  std::error_code missing;
  for (auto const& item : fs::directory_iterator{folder, missing})
    names.push_back(item.path().filename());
  std::ranges::sort(names);
  return names;
}

void set_age(std::string const& path, std::chrono::seconds age) {
  fs::last_write_time(path, fs::file_time_type::clock::now() - age);
}

std::string error_of(std::function<void()> const& action) {
  try {
    action();
  } catch (error const& failure) {
    return std::string{to_string(failure.code())} + ": " + failure.what();
  }
  return "no error";
}

scene::scene() : root{::testing::TempDir() + "jitform-cache-XXXXXX"} {
  if (!::mkdtemp(root.data())) throw std::runtime_error{"cannot make " + root};
  ::umask(022);
  dir = root + "/kernels";
  settings.folder = dir;
  // Long enough that no test meets the deadline by accident on a busy machine.
  settings.lock_wait = std::chrono::minutes{5};
}

scene::~scene() {
  for (auto const& name : names_in(root)) ::chmod((root + '/' + name).c_str(), 0700);
  std::error_code ignored;
  fs::remove_all(root, ignored);
}

store scene::fresh_store() {
  return store{settings, [this](level severity, std::string_view message) {
                 if (severity != level::warning) return;
                 std::scoped_lock const lock{mutex_};
                 warnings.emplace_back(message);
               }};
}

origin scene::fetch_afresh(std::string const& name) {
  auto fresh = fresh_store();
  return fetch(fresh, name);
}

std::string scene::entry_path(std::string const& name) const {
  return dir + '/' + key_of(name).id().hex() + ".jfk";
}

std::string scene::present(std::string_view names) const {
  std::string found;
  for (char const name : names)
    if (fs::exists(entry_path({name}))) found += name;
  return found;
}

}  // namespace jitform::cache::testing
