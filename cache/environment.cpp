#include "cache/environment.hpp"

#include "cache/units.hpp"
#include "types/fail.hpp"

#include <cstdlib>

namespace jitform::cache {
namespace {

std::string_view variable(char const* name) {
  char const* const value = ::secure_getenv(name);
  return value ? value : "";
}

bool parse_switch(std::string_view what, std::string_view text) {
  if (text == "1" || text == "true" || text == "on") return true;
  if (text == "0" || text == "false" || text == "off") return false;
  fail(error_code::spec, "{}: expected 1, true, on, 0, false or off, got `{}`", what, text);
}

std::vector<std::string> parse_paths(std::string_view, std::string_view text) {
  std::vector<std::string> paths;
  while (!text.empty()) {
    auto const path = text.substr(0, text.find(':'));
    if (!path.empty()) paths.emplace_back(path);
    text.remove_prefix(std::min(text.size(), path.size() + 1));
  }
  return paths;
}

std::optional<std::string> choose_folder(event_handler const& on_event) {
  auto const chosen = variable("JITFORM_CACHE_DIR");
  if (chosen == "off") return std::nullopt;
  if (!chosen.empty()) return std::string{chosen};
  // The XDG specification has a relative path ignored.
  if (auto const base = variable("XDG_CACHE_HOME"); base.starts_with('/'))
    return fmt::format("{}/jitform", base);
  if (auto const home = variable("HOME"); home.starts_with('/'))
    return fmt::format("{}/.cache/jitform", home);
  if (on_event)
    on_event(level::warning,
             "none of JITFORM_CACHE_DIR, XDG_CACHE_HOME and HOME names a folder; kernels are kept "
             "in memory only");
  return std::nullopt;
}

template <class Value>
void read(char const* name, Value& setting, Value (*parse)(std::string_view, std::string_view)) {
  if (auto const text = variable(name); !text.empty()) setting = parse(name, text);
}

}  // namespace

cache_settings settings_from_environment(event_handler const& on_event) {
  cache_settings settings;
  read("JITFORM_CACHE_LAYERS", settings.layers, parse_paths);
  read("JITFORM_CACHE_MAX_SIZE", settings.max_disk_bytes, parse_size);
  read("JITFORM_CACHE_MAX_FILES", settings.max_disk_files, parse_count);
  read("JITFORM_CACHE_MAX_MEMORY", settings.max_memory_bytes, parse_size);
  read("JITFORM_CACHE_SHARED", settings.share_with_group, parse_switch);
  read("JITFORM_CACHE_STRICT", settings.strict, parse_switch);
  read("JITFORM_CACHE_LOCK_WAIT", settings.lock_wait, parse_duration);
  settings.folder = choose_folder(on_event);
  return settings;
}

}  // namespace jitform::cache
