// What each `jitform cache` subcommand does, apart from how its command line is read.
#pragma once

#include "cache_command.hpp"
#include "cache_context.hpp"

namespace jitform::cli {

struct show_options {
  bool all = false;
  disassembler disassemble;
};

struct verify_options {
  bool repair = false;
};

struct prune_options {
  std::optional<std::uint64_t> max_bytes;
  std::optional<std::uint64_t> max_files;
  std::optional<std::chrono::milliseconds> max_age;
  bool dry_run = false;
};

struct export_options {
  std::string path;
  /// Empty for all.
  std::vector<std::string> keys;
  /// Empty for all.
  std::string target;
};

// cache_listing.cpp
void list_entries(cache_context const& context);
void show_stats(cache_context const& context);

// cache_entry.cpp
void show_entry(cache_context const& context, std::string_view key, show_options const& options);
void compare_entries(cache_context const& context, std::string_view first, std::string_view second);

// cache_upkeep.cpp
void verify_entries(cache_context const& context, verify_options const& options);
void prune_entries(cache_context const& context, prune_options const& options);
void clear_entries(cache_context const& context);

// cache_bundles.cpp
void export_bundle(cache_context const& context, export_options const& options);
void import_bundle(cache_context const& context, std::string const& path);

}  // namespace jitform::cli
