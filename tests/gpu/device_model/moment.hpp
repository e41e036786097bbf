// Vector clocks: which work is ordered before which, by streams, events and waits on the host.
// They make a missing wait a reported fault whatever order the work happens to run in.
#pragma once

#include <algorithm>
#include <cstdint>
#include <map>

namespace device_model {

/// The `tick`th piece of work on a stream. Tick 0 is before everything.
struct stamp {
  std::uint64_t stream = 0;
  std::uint64_t tick = 0;
};

/// For each stream, the latest work that is known to be complete.
struct history {
  std::map<std::uint64_t, std::uint64_t> ticks;

  bool covers(stamp work) const {
    auto const found = ticks.find(work.stream);
    return work.tick <= (found == ticks.end() ? 0 : found->second);
  }

  void join(history const& other) {
    for (auto const& [stream, tick] : other.ticks) ticks[stream] = std::max(ticks[stream], tick);
  }
};

/// Where a piece of work stands in the order.
struct moment {
  int device = 0;
  stamp at;
  history after;  ///< Includes `at`.
};

}  // namespace device_model
