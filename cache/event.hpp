// What the cache has to say, handed to a callback so that it needs no logger.
#pragma once

#include <cstdint>
#include <functional>
#include <string_view>

namespace jitform::cache {

enum class level : std::uint8_t { debug, warning };

/// Called on the thread that uses the cache, with no mutex held. May be empty.
using event_handler = std::function<void(level, std::string_view message)>;

}  // namespace jitform::cache
