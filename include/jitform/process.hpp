// What all programs in a process share: the log, the cache's settings and its counters.
#pragma once

#include <jitform/cache.hpp>
#include <jitform/export.hpp>

#include <cstdint>
#include <string_view>

namespace jitform {

JITFORM_API std::string_view version() noexcept;

/// Counts for this process, since it began.
struct statistics {
  std::int64_t compiles = 0;
  std::int64_t disk_hits = 0;
  std::int64_t memory_hits = 0;
  std::int64_t cache_faults = 0;  ///< Entries or folders that could not be used.
};

JITFORM_API statistics stats();

/// The settings in force, which start from the environment.
JITFORM_API cache_settings get_cache_settings();
/// Applies to programs built from now on, and empties the part of the cache that is in memory.
JITFORM_API void set_cache_settings(cache_settings const& settings);

/// What is written to standard error: "debug", "info", "warn", "error" or "off". It starts as
/// JITFORM_LOG says, or else off.
JITFORM_API void set_log_level(std::string_view level);

}  // namespace jitform
