// Writes dates and times in ISO 8601, with a blank for its T, and durations as days and a clock.
#pragma once

#include "time/writer.hpp"

namespace jitform::rt {
namespace times {

inline constexpr i64 longest_time_text = 64;

JITFORM_OUTLINE text print_moment(scratch& memory, moment at, bool with_clock, maybe<i64> offset) {
  char* const room = reserve(memory, longest_time_text);
  if (room == nullptr) return {};
  time_writer out{room};
  calendar_day<i64> const date{at.day};
  i64 const year = date.year();
  out.number(year > 0 ? year : 1 - year, 4);
  out.field('-', date.month());
  out.field('-', date.days_into_month() + 1);
  if (year <= 0) out.put(" (BC)", 5);
  if (with_clock) {
    out.put(' ');
    out.clock(at.seconds, at.nanos);
  }
  if (offset.valid) out.utc_offset(offset.value - offset.value % 60);
  return keep(memory, out.size());
}

JITFORM_OUTLINE text print_span(scratch& memory, bool is_negative, u64 days, u64 seconds,
                                u32 nanos) {
  char* const room = reserve(memory, longest_time_text);
  if (room == nullptr) return {};
  time_writer out{room};
  if (days != 0) {
    if (is_negative) out.put('-');
    out.number(days, 1);
    out.put(" days", days == 1 ? 4 : 5);
    if (seconds == 0 && nanos == 0) return keep(memory, out.size());
    out.put(' ');
  }
  if (is_negative) out.put('-');
  out.clock(seconds, nanos);
  return keep(memory, out.size());
}

}  // namespace times

template <int Kind, i64 Day>
JITFORM_INLINE text time_to_text(scratch& memory, i64 x) {
  using namespace times;
  if constexpr (Kind == date_kind || Kind == timestamp_kind) {
    return print_moment(memory, moment_of<Day>(x), Kind == timestamp_kind, {0, false});
  } else {
    constexpr u64 second_ticks = Day / seconds_per_day;
    u64 const days = Kind == duration_kind ? magnitude(x) / Day : 0;
    u64 const ticks = magnitude(x) - days * Day;
    return print_span(memory, x < 0, days, ticks / second_ticks,
                      u32(ticks % second_ticks * (1'000'000'000 / second_ticks)));
  }
}

/// A local time, and its zone's offset in seconds.
template <int Kind, i64 Day>
JITFORM_INLINE text time_to_text(scratch& memory, i64 x, i64 offset) {
  return times::print_moment(memory, times::moment_of<Day>(x), true, {offset, true});
}

}  // namespace jitform::rt
