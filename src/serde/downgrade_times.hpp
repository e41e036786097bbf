// What version 3 has in place of the operations on times that version 4 added.
#pragma once

#include "serde/versioning.hpp"

namespace jitform::serde {

/// A plain cast, which is an `overflow` error where this one clamps.
std::vector<stored_value> downgrade_clamped_time_cast(stored_node made, rewriter& step);

/// The same instant, by some twenty more look-ups in the zone.
std::vector<stored_value> downgrade_first_from_local(stored_node made, rewriter& step);
/// Refuses a format that reads weeks.
std::vector<stored_value> downgrade_scan_time(stored_node made, rewriter& step);

}  // namespace jitform::serde
