// Reads the cache's settings from JITFORM_CACHE_* and the XDG variables.
#pragma once

#include "cache/event.hpp"

#include <jitform/cache.hpp>

namespace jitform::cache {

/// An empty variable counts as unset. Throws `spec` for a bad value, and warns when the environment
/// offers no folder at all. A set-user-ID program sees no variable, and so works from memory.
cache_settings settings_from_environment(event_handler const& on_event = {});

}  // namespace jitform::cache
