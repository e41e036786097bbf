// What every `jitform cache` subcommand works with: the folder, its entries and the output.
#pragma once

#include "cache/upkeep.hpp"

#include <nlohmann/json_fwd.hpp>

#include <functional>
#include <iosfwd>

namespace jitform::cli {

using json = nlohmann::ordered_json;

enum class style : std::uint8_t { for_people, for_programs };

class cache_context {
 public:
  /// Opens the folder under a load's own rules of trust. One that does not exist counts as empty.
  cache_context(cache_settings settings, style format, std::ostream& out);

  cache_settings const& settings() const { return settings_; }
  /// Absolute.
  std::string const& path() const { return *settings_.folder; }
  std::optional<cache::folder> const& folder() const { return folder_; }
  /// Least recently used first.
  std::vector<cache::listed_file> files() const;

  /// Verifies one entry at a time, most recently used first.
  void for_each_entry(std::function<void(cache::inspected_entry&)> const& visit) const;
  /// The one entry whose key starts with `prefix`. Throws unless there is one, and it is sound.
  cache::inspected_entry find(std::string_view prefix) const;

  /// The fields of JSON that any file has, and those that any entry has.
  json describe(cache::listed_file const& file) const;
  json describe(cache::inspected_entry const& found) const;

  /// Prints whichever of the two the user asked for.
  void print(json const& as_json, std::string_view as_text) const;

 private:
  cache_settings settings_;
  std::optional<cache::folder> folder_;
  style format_;
  std::ostream& out_;
};

std::string_view to_string(cache::health state);

/// A field of a sound entry's description, or "".
std::string_view described(cache::inspected_entry const& found, std::string_view name);

}  // namespace jitform::cli
