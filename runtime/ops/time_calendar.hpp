// What needs a calendar or a clock: the parts of a time, truncation, and steps of whole months.
// Every time here is local. `day_ticks` is the number of its ticks in a day, and the type `Days`
// holds every day that it can reach.
#pragma once

#include "time/calendar.hpp"

namespace jitform::rt {
namespace times {

/// Centuries and millennia are numbered from 1 and from -1.
template <int Years, class Int>
JITFORM_INLINE Int ordinal(Int year) {
  return year > 0 ? (year - 1) / Years + 1 : year / Years - 1;
}

template <class Int>
JITFORM_INLINE i64 calendar_part(i64 wanted, calendar_day<Int> date) {
  switch (wanted) {
    case millennium: return ordinal<1000>(date.year());
    case century: return ordinal<100>(date.year());
    case decade: return date.year() / 10;
    case year: return date.year();
    case iso_year: return date.iso_year();
    case quarter: return (date.month() + 2) / 3;
    case month: return date.month();
    case week: return date.iso_week();
    case day: return date.days_into_month() + 1;
    case era: return date.year() > 0;
    case year_week:
      return 100 * date.iso_year() + (date.iso_year() > 0 ? 1 : -1) * Int(date.iso_week());
    case day_of_year: return date.days_into_year() + 1;
    case day_of_week: return (date.days_into_week() + 1) % 7;
    default: return date.days_into_week() + 1;
  }
}

/// How many of a part of the clock make a day.
JITFORM_INLINE i64 per_day(i64 wanted) {
  if (wanted >= second) return seconds_per_day * power_of_ten<i64>(3 * (wanted - second));
  return wanted == hour ? 24 : 1440;
}

/// `ticks / step`, for up to a day's nanoseconds. Half a tick keeps a float's quotient off a whole
/// number by more than its error.
JITFORM_INLINE i64 steps_in(i64 ticks, i64 step) {
  f64 const exact = __builtin_bit_cast(f64, u64(ticks) | __builtin_bit_cast(u64, 0x1p52)) - 0x1p52;
  return nearest_integer((exact + (0.5 - 0.5 * f64(step))) * (1.0 / f64(step)));
}

/// Parts finer than a second include the seconds. All have the sign of `ticks`.
JITFORM_INLINE i64 clock_part(i64 wanted, i64 day_ticks, i64 ticks) {
  if (day_ticks == 1) return 0;
  if (wanted == hour) return ticks / (day_ticks / 24);
  if (wanted == minute) return ticks / (day_ticks / 1440) % 60;
  i64 const steps = per_day(wanted);
  i64 const into_minute = ticks % (day_ticks / 1440);
  return steps <= day_ticks ? into_minute / (day_ticks / steps) : into_minute * (steps / day_ticks);
}

/// `epoch` or `julian`.
JITFORM_INLINE f64 fractional_part(i64 wanted, i64 of_kind, i64 day_ticks, i64 x) {
  if (wanted == julian) {
    division const days = floored(x, day_ticks);
    return f64(days.rest) / f64(day_ticks) + f64(days.quotient + 2'440'588);
  }
  if (of_kind == date_kind) return f64(x * seconds_per_day);
  i64 const second_ticks = day_ticks / seconds_per_day;
  if (of_kind != duration_kind) return f64(x) / f64(second_ticks);
  i64 const days = x / day_ticks;
  return f64(days) * seconds_per_day + f64(x % day_ticks) / f64(second_ticks);
}

/// The days from a date to the start of a part. Years are cut toward the year 0.
template <class Int>
JITFORM_INLINE i32 days_to_start(i64 wanted, calendar_day<Int> date) {
  int const years = wanted == millennium ? 1000 : 10 + 90 * (wanted == century);
  switch (wanted) {
    case day: return 0;
    case week: return -i32(date.days_into_week());
    case month: return -i32(date.days_into_month());
    case quarter: return date.days_to_month(-i32((date.month() - 1) % 3));
    case year: return -i32(date.days_into_year());
    case iso_year: return -i32(date.days_into_week() + 7 * (date.iso_week() - 1));
    default: return date.days_to_month(1 - i32(date.month()) - 12 * i32(date.year() % years));
  }
}

}  // namespace times

template <class R, class Days>
JITFORM_INLINE R time_part(i64 wanted, i64 of_kind, i64 day_ticks, i64 x) {
  using namespace times;
  if constexpr (floating<R>) {
    return fractional_part(wanted, of_kind, day_ticks, x);
  } else {
    bool const of_clock = wanted >= hour && wanted <= nanosecond;
    if (of_kind == clock_kind) return clock_part(wanted, day_ticks, x);
    if (of_kind == duration_kind)
      return of_clock ? clock_part(wanted, day_ticks, x % day_ticks) : x / day_ticks;
    division const days = floored(x, day_ticks);
    if (!of_clock) return calendar_part(wanted, calendar_day<Days>{Days(days.quotient)});
    if (day_ticks == 1 || wanted > second) return clock_part(wanted, day_ticks, days.rest);
    i64 const steps = per_day(wanted);
    i64 const count = steps_in(days.rest, day_ticks / steps);
    return wanted == hour ? count : count - i64(60 * u64{u32(steps_in(count, 60))});
  }
}

/// The result has `result_day_ticks` ticks in a day, which is no fewer.
template <class Days>
JITFORM_INLINE result<i64> time_trunc(i64 wanted, i64 day_ticks, i64 result_day_ticks, i64 x) {
  using namespace times;
  if (wanted <= day) {
    auto const date = Days(floored(x, day_ticks).quotient);
    return joined(i64(date) + days_to_start(wanted, calendar_day<Days>{date}), result_day_ticks);
  }
  i64 const steps = per_day(wanted) < day_ticks ? per_day(wanted) : day_ticks;
  return joined(floored(x, day_ticks / steps).quotient, result_day_ticks / steps);
}

template <class Days>
JITFORM_INLINE result<i64> add_months(i64 months, i64 day_ticks, i64 x) {
  using namespace times;
  i64 const cycles = months / i64{months_per_cycle};
  i32 const ahead = i32(months % i64{months_per_cycle});
  division const days = floored(x, day_ticks);
  auto const start = Days(days.quotient);
  calendar_day<Days> const date{start};
  i32 const same_day = date.days_to_month(ahead) + i32(date.days_into_month());
  i32 const last = date.days_to_month(ahead + 1) - 1;
  return joined(cycles * days_per_cycle + start + (same_day < last ? same_day : last), day_ticks,
                days.rest);
}

template <class Days>
JITFORM_INLINE result<i64> shift_months(i64 day_ticks, i64 x, i32 months) {
  return add_months<Days>(months, day_ticks, x);
}

JITFORM_INLINE result<i32> last_day(i32 date) {
  i64 const next_month = i64(date) + times::calendar_day<i32>{date}.days_to_month(1);
  return times::narrowed<i32>({.value = next_month - 1});
}

JITFORM_INLINE result<i32> make_date(i64 year, i64 month, i64 day) {
  return times::narrowed<i32>(times::days_of(year, month, day));
}

/// Up to half a 60th second runs into the next minute, and 24:00:00 is the end of the day.
JITFORM_INLINE result<i64> make_time(i64 hour, i64 minute, f64 seconds) {
  bool const is_second = (seconds * 1e6 > -0.5) & (seconds <= 60.5);
  f64 const known = is_second ? seconds : 0;
  f64 const whole = native::trunc(known);
  i32 const micros = 1'000'000 * i32(whole) + i32(native::round_half_away((known - whole) * 1e6));
  bool const is_end = (hour == 24) & (minute == 0) & (micros == 0);
  bool const exists = is_second & (u64(minute) < 60) & ((u64(hour) < 24) | is_end);
  return {.value = i64((60 * u64(hour) + u64(minute)) * 60'000'000 + u64(micros)),
          .invalid = !exists};
}

}  // namespace jitform::rt
