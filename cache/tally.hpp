// A running estimate of a folder's size, so that publishing need not list the folder.
// It is a log that processes append to without a lock. Losing it costs one listing.
#pragma once

#include "cache/folder.hpp"

namespace jitform::cache {

struct usage {
  std::uint64_t bytes = 0;
  std::uint64_t files = 0;
};

/// Adds one entry and returns the new total, which errs on the high side. None when it is time to
/// count again: the tally is missing, damaged, long or old.
std::optional<usage> add_to_tally(folder const& place, std::uint64_t entry_bytes);

/// Call before counting the folder, so that an entry published meanwhile is not missed.
void reset_tally(folder const& place);

/// Records what counting the folder found.
void record_count(folder const& place, usage counted);

}  // namespace jitform::cache
