// Writes dates and times in ISO 8601, with a blank for its T, and durations as days and a clock.
#pragma once

#include "time/writer.hpp"

namespace jitform::rt {
namespace times {

inline constexpr i64 longest_time_text = 64;

template <class Days>
JITFORM_INLINE text print_day(scratch& memory, moment at, bool with_clock, maybe<i64> offset) {
  char* const room = reserve(memory, longest_time_text);
  if (room == nullptr) return {};
  time_writer out{room};
  calendar_day<Days> const date{Days(at.day)};
  i64 const year = date.year_of_month();
  constexpr bool is_usual = sizeof(Days) == 4;
  if (is_usual) {
    out.four_digits(u32(year));
  } else {
    out.number(year > 0 ? year : 1 - year, 4);
  }
  out.field('-', date.month());
  out.field('-', date.days_into_month() + 1);
  if (!is_usual && year <= 0) out.put(" (BC)", 5);
  if (with_clock) {
    out.put(' ');
    out.clock(at.seconds, at.nanos);
  }
  if (offset.valid) out.utc_offset(offset.value - offset.value % 60);
  return keep(memory, out.size());
}

JITFORM_OUTLINE text print_far_day(scratch& memory, moment at, bool with_clock, maybe<i64> offset) {
  return print_day<i64>(memory, at, with_clock, offset);
}

JITFORM_INLINE text print_moment(scratch& memory, moment at, bool with_clock, maybe<i64> offset) {
  if (!is_usual_day(at.day)) [[unlikely]]
    return print_far_day(memory, at, with_clock, offset);
  return print_day<i32>(memory, at, with_clock, offset);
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

JITFORM_INLINE text time_to_text(scratch& memory, i64 of_kind, i64 day_ticks, i64 x) {
  using namespace times;
  if (of_kind == date_kind || of_kind == timestamp_kind)
    return print_moment(memory, moment_of(x, day_ticks), of_kind == timestamp_kind, {0, false});
  u64 const second_ticks = day_ticks / seconds_per_day;
  u64 const days = of_kind == duration_kind ? magnitude(x) / day_ticks : 0;
  u64 const ticks = magnitude(x) - days * day_ticks;
  return print_span(memory, x < 0, days, ticks / second_ticks,
                    u32(ticks % second_ticks * (1'000'000'000 / second_ticks)));
}

/// A local time, and its zone's offset in seconds.
JITFORM_INLINE text time_to_text(scratch& memory, i64 /*of_kind*/, i64 day_ticks, i64 x,
                                 i64 offset) {
  return times::print_moment(memory, times::moment_of(x, day_ticks), true, {offset, true});
}

}  // namespace jitform::rt
