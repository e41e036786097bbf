// Between instants and local times, in a zone that differs from row to row.
#pragma once

#include "host_zones.hpp"
#include "ops/arithmetic.hpp"
#include "time/ticks.hpp"

namespace jitform::rt {

JITFORM_INLINE result<i64> varying_time_zone(scratch& memory, i64 key, i64 second_ticks, i64 x,
                                             text zone) {
  i64 const seconds = times::floored(x, second_ticks).quotient;
  i64 offset = 0;
  if (!jitform_zone_offset(memory, zone, key, seconds, offset)) return {.invalid = true};
  return add(x, second_ticks * (key != 0 ? -offset : offset));
}

}  // namespace jitform::rt
