// Runs hiprtc in a process of its own. The library carries that program inside itself, so it needs
// no second file, wherever it is installed.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace jitform::hip {

struct helper_reply {
  std::string kind;  ///< As in helper_protocol.hpp. If the helper died, it is a log that says how.
  std::string text;
};

/// A `device` error if no process can be started.
helper_reply ask_helper(std::vector<std::string_view> const& request);

}  // namespace jitform::hip
