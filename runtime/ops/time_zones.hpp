// Between an instant and what a zone's clocks show then. `second_ticks` make a second.
// The two directions differ in their tables: one is keyed by UTC, the other by local time.
#pragma once

#include "ops/arithmetic.hpp"
#include "time/ticks.hpp"
#include "time/zone_table.hpp"

namespace jitform::rt {
namespace times {

/// A second outside the table is moved to an equivalent one inside.
JITFORM_INLINE i64 second_within(zone_header const& zone, i64 seconds) {
  constexpr i64 cycle = 146'097 * seconds_per_day;
  i64 const into_cycle = floored(i64(u64(seconds) - u64(zone.last) - 1), cycle).rest;
  i64 const later = zone.last - ((cycle - 1 - into_cycle) & -zone.repeats);
  i64 const known = seconds < zone.first ? zone.first : seconds;
  return seconds > zone.last ? later : known;
}

/// One load and no branch, so that it vectorises. The table has no spans.
JITFORM_INLINE i64 offset_at(void const* table, i64 seconds) {
  auto const& zone = *static_cast<zone_header const*>(table);
  i64 const since_first = second_within(zone, seconds) - zone.first;
  u64 const entry = reinterpret_cast<cell<u64> const*>(&zone + 1)[since_first >> zone.shift].value;
  i64 const into_stretch = since_first & ((i64{1} << zone.shift) - 1);
  bool const is_before = into_stretch < i64(entry & ((1 << zone_change_bits) - 1));
  return i64(is_before ? entry << zone_offset_bits : entry) >> (64 - zone_offset_bits);
}

struct zone_place {
  zone_span const* spans;
  zone_span const* span;
  i64 seconds;
};

/// The table has spans.
JITFORM_INLINE zone_place place_in(void const* table, i64 seconds) {
  auto const* const zone = static_cast<zone_header const*>(table);
  auto const* const spans = reinterpret_cast<zone_span const*>(zone + 1);
  auto const* const index = reinterpret_cast<i64 const*>(spans + zone->span_count);
  if (seconds < zone->first || seconds > zone->last) seconds = second_within(*zone, seconds);
  zone_span const* span = spans + index[(seconds - zone->first) >> zone->shift];
  span += seconds >= span->end;  // The one step that is common, without a branch to mispredict.
  while (seconds >= span->end) ++span;
  return {spans, span, seconds};
}

}  // namespace times

JITFORM_INLINE result<i64> to_local(void const* table, i64 second_ticks, i64 x) {
  return add(x, second_ticks * times::offset_at(table, times::floored(x, second_ticks).quotient));
}

JITFORM_INLINE result<i64> from_local(void const* table, i64 second_ticks, i64 x) {
  return subtract(x,
                  second_ticks * times::offset_at(table, times::floored(x, second_ticks).quotient));
}

/// The first instant at which the clocks show `x` or a later time.
JITFORM_INLINE result<i64> first_from_local(void const* table, i64 second_ticks, i64 x) {
  times::division const whole = times::floored(x, second_ticks);
  times::zone_place const at = times::place_in(table, whole.quotient);
  if (at.span != at.spans) {
    i64 const since_change = at.seconds - (at.span[-1].end - at.span[-1].offset);
    if (since_change < at.span->offset)
      return subtract(x, second_ticks * since_change + whole.rest);
  }
  return subtract(x, second_ticks * at.span->offset);
}

JITFORM_INLINE result<i64> fixed_zone(i64 ticks, i64 x) { return add(x, ticks); }

}  // namespace jitform::rt
