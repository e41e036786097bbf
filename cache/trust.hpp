// Decides whose files may be run. An entry is executable code, so whoever can write it, or the
// folder that holds it, can act as the user who loads it.
#pragma once

#include <jitform/cache.hpp>

#include <sys/stat.h>

namespace jitform::cache {

/// Whom to trust besides the user and root.
enum class sharing : std::uint8_t { none, group };

inline sharing sharing_of(cache_settings const& settings) {
  return settings.share_with_group ? sharing::group : sharing::none;
}

/// Why this file or folder cannot be trusted, or none if it can.
std::optional<std::string> reason_to_distrust(struct stat const& status, sharing shared);

}  // namespace jitform::cache
