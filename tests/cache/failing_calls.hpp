// Makes the cache's system calls fail. The linker routes them here: see CMakeLists.txt.
#pragma once

#include <cstdint>
#include <functional>
#include <string_view>
#include <vector>

namespace jitform::cache::testing {

enum class mishap : std::uint8_t {
  none,
  fail,          ///< This call fails.
  fail_onward,   ///< This call and all later ones fail.
  cut,           ///< A read or write moves half of its bytes, and says so.
  cut_and_fail,  ///< The same, and the next call fails.
  tear,          ///< A write moves half of its bytes, and claims them all.
  kill,          ///< The process dies, halfway through if this is a write.
};

struct sabotage {
  mishap what = mishap::none;
  /// Counts the calls from 0.
  std::size_t at = 0;
  int error_number = 0;
};

/// Runs `action`, and returns the names of the calls that it made on this thread.
std::vector<std::string_view> run_with(sabotage const& plan, std::function<void()> const& action);

}  // namespace jitform::cache::testing
