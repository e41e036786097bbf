// Keeps a folder within its bounds and free of damage.
// Everything here is safe while other processes use the folder: at worst they compile again.
#pragma once

#include "cache/folder.hpp"
#include "cache/tally.hpp"

#include <limits>

namespace jitform::cache {

/// A temporary file or a lock this old was left by a process that died.
inline constexpr std::chrono::hours leftover_age{1};

struct prune_limits {
  std::uint64_t max_bytes = std::numeric_limits<std::uint64_t>::max();
  std::uint64_t max_files = std::numeric_limits<std::uint64_t>::max();
  /// Since the last use.
  std::optional<std::chrono::milliseconds> max_age;
};

/// The entries among `files`, added up.
usage usage_of(std::span<listed_file const> files);

/// Which of a folder's files must go: leftovers, and entries from the least recently used on.
std::vector<listed_file> choose_victims(std::span<listed_file const> files,
                                        prune_limits const& limits);

/// Removes all that it can, and then throws the first failure.
void remove_files(folder const& place, std::span<listed_file const> files);

/// Removes every file of ours, and returns them.
std::vector<listed_file> clear(folder const& place);

/// Whether an entry of this size is worth writing at all.
bool fits(std::uint64_t entry_bytes, cache_settings const& settings);

/// Writes an entry, then evicts others if the folder has outgrown its bounds.
void publish(folder const& place, digest const& id, byte_span encoded,
             cache_settings const& settings);

enum class health : std::uint8_t { sound, other_version, unreadable, damaged };

struct inspected_entry {
  listed_file file;
  health state = health::sound;
  std::string problem;
  /// Set when the entry is sound.
  std::optional<entry> contents;
};

/// Verifies a listed entry as a load would, without using it. None if it has gone since.
std::optional<inspected_entry> inspect(folder const& place, listed_file const& listed);

}  // namespace jitform::cache
