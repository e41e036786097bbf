// The proleptic Gregorian calendar, without a branch. It repeats every 400 years, so any day is
// first moved by whole cycles to where 32-bit arithmetic suffices, and vectors hold twice as many.
#pragma once

#include "time/ticks.hpp"

namespace jitform::rt::times {

inline constexpr u32 days_per_cycle = 146'097;
inline constexpr u32 months_per_cycle = 4800;
inline constexpr u32 march_to_january = 306;

struct year_and_day {
  u32 year;
  u32 day;
};

/// Whole years in `days`, and the days left, counted from the start of a cycle whose leap years
/// come last. Putting back the leap days that centuries skip leaves a cycle of four years.
JITFORM_INLINE year_and_day whole_years(u32 days) {
  u32 const centuries = (4 * days + 3) / days_per_cycle;
  u32 const quarters = (4 * days + 3 + 3 * centuries) | 3;  // Three days in four centuries.
  return {quarters / 1461, quarters % 1461 / 4};
}

/// The days in that many months, counted from the March with which a cycle starts.
JITFORM_INLINE u32 days_in(u32 months) {
  u32 const years = months / 12;
  u32 const centuries = years / 100;
  return 365 * years + years / 4 - centuries + centuries / 4 + (979 * (months % 12) + 18) / 32;
}

/// A day as a calendar sees it. What a caller does not ask for is never computed.
template <class Int>
class calendar_day {
 public:
  JITFORM_INLINE explicit calendar_day(Int since_1970) {
    // 1970 starts this long after the year -1199. The lead leaves room to look a millennium back.
    constexpr u32 lead = 719'162 + 3 * days_per_cycle;
    Int cycles = 0;
    if constexpr (sizeof(Int) == 4) {
      cycles = (since_1970 >> 29) * 3674;  // Nearly 2^29 days: it need not be exact.
    } else {
      cycles = floored(since_1970, days_per_cycle).quotient;
    }
    days_ = u32(since_1970) - u32(cycles) * days_per_cycle + lead;
    first_year_ = 400 * cycles - 1199;
  }

  /// The year before 1 is 0.
  JITFORM_INLINE Int year() const { return first_year_ + Int(whole_years(days_).year); }
  /// The same, for less where the month or its day is wanted too.
  JITFORM_INLINE Int year_of_month() const {
    return first_year_ + Int(from_march().year + (from_march().day >= march_to_january)) - 1;
  }
  JITFORM_INLINE u32 month() const {
    return (month_and_day() >> 16) + 3 - (from_march().day >= march_to_january ? 12 : 0);
  }
  JITFORM_INLINE u32 days_into_month() const { return (month_and_day() & 0xFFFF) / 2141; }
  JITFORM_INLINE u32 days_into_year() const { return whole_years(days_).day; }
  /// Since Monday.
  JITFORM_INLINE u32 days_into_week() const { return days_ % 7; }
  JITFORM_INLINE Int iso_year() const { return first_year_ + Int(thursday().year); }
  JITFORM_INLINE u32 iso_week() const { return thursday().day / 7 + 1; }

  /// The days from here to the first of the month that is `ahead` of this one, by up to a
  /// millennium either way.
  JITFORM_INLINE i32 days_to_month(i32 ahead) const {
    return i32(days_in(months() + u32(ahead)) - (days_ + march_to_january));
  }

 private:
  JITFORM_INLINE year_and_day from_march() const { return whole_years(days_ + march_to_january); }
  JITFORM_INLINE year_and_day thursday() const { return whole_years(days_ + 3 - days_into_week()); }
  // Months from March on are 65536 / 2141 days long, near enough (Neri and Schneider, 2022).
  JITFORM_INLINE u32 month_and_day() const { return 2141 * from_march().day + 1305; }
  JITFORM_INLINE u32 months() const { return 12 * from_march().year + (month_and_day() >> 16); }

  u32 days_;  // Since a Monday, the first of January of `first_year_`. Below 2^30.
  Int first_year_;
};

/// The days since 1970 of a date. No time reaches a year that overflows here.
JITFORM_INLINE result<i64> days_of(i64 year, i64 month, i64 day) {
  constexpr i64 farthest = i64{1} << 40;
  division const cycles = floored(year, 400);
  u32 const months = 12 * u32(cycles.rest + 400) + u32(month) - 3;
  u32 const start = days_in(months);
  bool const exists = (u64(month) - 1 < 12) & (u64(day) - 1 < days_in(months + 1) - start);
  bool const is_far = (year < -farthest) | (year > farthest);
  return {.value = i64((u64(cycles.quotient) - 1) * days_per_cycle + start + u64(day) - 719'469),
          .overflow = is_far,
          .invalid = !exists};
}

/// The same for a year from 0 to 9999, and a month and a day of two digits at most.
JITFORM_INLINE result<i64> days_of_short(u32 year, u32 month, u32 day) {
  // Two bits for each month, of its days past 28.
  u32 const length = 28 + (0x3BBEECC >> (2 * month & 31) & 3);
  if (month - 1 >= 12 || day - 1 >= length) [[unlikely]] {
    bool const is_leap = (year & (year % 25 == 0 ? 15 : 3)) == 0;
    if (month != 2 || day != 29 || !is_leap) return {.invalid = true};
  }
  bool const is_early = month < 3;
  u32 const years = year + 400 - is_early;
  u32 const centuries = years * 5243 >> 19;
  u32 const start =
      1461 * years / 4 - centuries + centuries / 4 + (979 * (month - 3 + 12 * is_early) + 18) / 32;
  return {.value = i64{start + day} - (days_per_cycle + 719'469)};
}

}  // namespace jitform::rt::times
