// What needs a calendar or a clock: the parts of a time, truncation, and steps of whole months.
// Every time here is local. `Day` is the number of its ticks in a day.
#pragma once

#include "time/calendar.hpp"

namespace jitform::rt {
namespace times {

/// Centuries and millennia are numbered from 1 and from -1.
template <int Years, class Int>
JITFORM_INLINE Int ordinal(Int year) {
  return year > 0 ? (year - 1) / Years + 1 : year / Years - 1;
}

template <int Part, class Int>
JITFORM_INLINE i64 calendar_part(calendar_day<Int> date) {
  switch (Part) {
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
template <int Part>
inline constexpr i64 per_day = (Part <= second ? 60 : 1000) * per_day<Part - 1>;
template <>
inline constexpr i64 per_day<hour> = 24;

/// Parts finer than a second include the seconds. All have the sign of `ticks`.
template <int Part, i64 Day>
JITFORM_INLINE i64 clock_part(i64 ticks) {
  if constexpr (Day == 1) {
    return 0;
  } else if constexpr (Part == hour) {
    return ticks / (Day / 24);
  } else if constexpr (Part == minute) {
    return ticks / (Day / 1440) % 60;
  } else if constexpr (per_day<Part> <= Day) {
    return ticks % (Day / 1440) / (Day / per_day<Part>);
  } else {
    return ticks % (Day / 1440) * (per_day<Part> / Day);
  }
}

/// The days from a date to the start of its `Part`. Years are cut toward the year 0.
template <int Part, class Int>
JITFORM_INLINE i32 days_to_start(calendar_day<Int> date) {
  constexpr int years = Part == millennium ? 1000 : 10 + 90 * (Part == century);
  switch (Part) {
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

template <int Part, int Kind, i64 Day>
JITFORM_INLINE auto time_part(i64 x) {
  using namespace times;
  constexpr bool of_clock = Part >= hour && Part <= nanosecond;
  if constexpr (Part == epoch && Kind == date_kind) {
    return f64(x * seconds_per_day);
  } else if constexpr (Part == epoch && Kind == duration_kind) {
    constexpr i64 second_ticks = Day / seconds_per_day;
    i64 const days = x / Day;
    return f64(days) * seconds_per_day + f64(x % Day) / second_ticks;
  } else if constexpr (Part == epoch) {
    constexpr i64 second_ticks = Day / seconds_per_day;
    return f64(x) / second_ticks;
  } else if constexpr (Part == julian) {
    auto const at = split<Day>(x);
    return f64(at.ticks) / Day + f64(i64(at.day) + 2'440'588);
  } else if constexpr (Kind == clock_kind) {
    return clock_part<Part, Day>(x);
  } else if constexpr (Kind == duration_kind && of_clock) {
    return clock_part<Part, Day>(x % Day);
  } else if constexpr (Kind == duration_kind) {
    return x / Day;
  } else if constexpr (of_clock && Day > 1 && Part <= second) {
    u32 const seconds = u32(floored<Day / seconds_per_day>(split<Day>(x).ticks).quotient);
    return clock_part<Part, seconds_per_day>(seconds);
  } else if constexpr (of_clock) {
    return clock_part<Part, Day>(split<Day>(x).ticks);
  } else {
    return calendar_part<Part>(calendar_day<day_number<Day>>{split<Day>(x).day});
  }
}

/// The result has `ResultDay` ticks in a day, which is no fewer.
template <int Part, i64 Day, i64 ResultDay>
JITFORM_INLINE result<i64> time_trunc(i64 x) {
  using namespace times;
  if constexpr (Part <= day) {
    auto const date = split<Day>(x).day;
    return joined<ResultDay>(i64(date) + days_to_start<Part>(calendar_day<day_number<Day>>{date}));
  } else {
    constexpr i64 steps = per_day<Part> < Day ? per_day<Part> : Day;
    return joined<ResultDay / steps>(floored<Day / steps>(x).quotient);
  }
}

template <i64 Months, i64 Day>
JITFORM_INLINE result<i64> add_months(i64 x) {
  using namespace times;
  constexpr i64 cycles = Months / i64{months_per_cycle};
  constexpr i32 ahead = Months % i64{months_per_cycle};
  auto const at = split<Day>(x);
  calendar_day<day_number<Day>> const date{at.day};
  i32 const same_day = date.days_to_month(ahead) + i32(date.days_into_month());
  i32 const last = date.days_to_month(ahead + 1) - 1;
  return joined<Day>(cycles * days_per_cycle + at.day + (same_day < last ? same_day : last),
                     at.ticks);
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
