// Arithmetic on intervals. Months, days and nanoseconds never carry into each other, except where
// a fraction of one is left over.
#pragma once

#include "ops/arithmetic.hpp"
#include "time/calendar.hpp"
#include "wide_values.hpp"

namespace jitform::rt {
namespace times {

JITFORM_INLINE result<interval> interval_of(result<i64> months, result<i64> days,
                                            result<i64> nanos) {
  return {.value = {i32(months.value), i32(days.value), nanos.value},
          .overflow =
              bool(narrowed<i32>(months).overflow | narrowed<i32>(days).overflow | nanos.overflow)};
}

/// Hides the error of a product that should have been whole.
JITFORM_INLINE f64 to_millionths(f64 x) { return native::round_half_even(x * 1e6) / 1e6; }

/// Of a whole number, or of a NaN.
JITFORM_INLINE result<i64> as_integer(f64 x) {
  bool const fits = (x >= -0x1p63) & (x < 0x1p63);
  return {.value = i64(fits ? x : 0), .overflow = !fits};
}

}  // namespace times

/// `count` times a unit, which has just one of the three fields.
JITFORM_INLINE result<interval> to_interval(i64 months, i64 days, i64 nanos, i64 count) {
  return times::interval_of(multiply(count, months), multiply(count, days), multiply(count, nanos));
}

JITFORM_INLINE result<interval> duration_to_interval(i64 tick_nanos, i64 ticks) {
  return to_interval(0, 0, tick_nanos, ticks);
}

JITFORM_INLINE result<i64> interval_to_duration(i64 tick_nanos, interval x) {
  i64 const days = x.days + x.nanos / interval::nanos_per_day;
  i64 const nanos = x.nanos % interval::nanos_per_day;
  // A rest of the other sign is cut away from zero, so that the sum is cut toward it.
  i64 const borrowed = i64((days > 0) & (nanos < 0)) - i64((days < 0) & (nanos > 0));
  result<i64> const whole = multiply(days - borrowed, interval::nanos_per_day / tick_nanos);
  result<i64> sum = add(whole.value, (nanos + borrowed * interval::nanos_per_day) / tick_nanos);
  sum.overflow |= whole.overflow;
  sum.invalid = x.months != 0;
  return sum;
}

JITFORM_INLINE i64 interval_field(i64 wanted, interval x) {
  if (wanted == times::month) return x.months;
  return wanted == times::day ? x.days : x.nanos;
}

JITFORM_INLINE result<interval> interval_add(interval a, interval b) {
  return times::interval_of({i64(a.months) + b.months}, {i64(a.days) + b.days},
                            add(a.nanos, b.nanos));
}

JITFORM_INLINE result<interval> interval_subtract(interval a, interval b) {
  return times::interval_of({i64(a.months) - b.months}, {i64(a.days) - b.days},
                            subtract(a.nanos, b.nanos));
}

JITFORM_INLINE result<interval> interval_multiply(interval x, i64 factor) {
  return to_interval(x.months, x.days, x.nanos, factor);
}

/// Part of a month becomes days, and part of a day time. That is rounded to microseconds, unless
/// the interval has nanoseconds.
JITFORM_INLINE result<interval> interval_multiply(interval x, f64 factor) {
  using namespace times;
  f64 const months = x.months * factor;
  f64 const days = x.days * factor;
  f64 const more_days = to_millionths((months - native::trunc(months)) * interval::days_per_month);
  f64 const part_of_day = days - native::trunc(days) + more_days - native::trunc(more_days);
  f64 const seconds = to_millionths(part_of_day * seconds_per_day);
  f64 const carried = native::trunc(seconds / seconds_per_day);
  bool const is_fine = x.nanos % 1000 != 0;
  result<i64> const ticks = as_integer(
      native::round_half_even(f64(is_fine ? x.nanos : x.nanos / 1000) * factor +
                              (seconds - carried * seconds_per_day) * (is_fine ? 1e9 : 1e6)));
  result<i64> nanos = multiply(ticks.value, i64{is_fine ? 1 : 1000});
  nanos.overflow |= ticks.overflow;
  return interval_of(as_integer(native::trunc(months)),
                     as_integer(native::trunc(days) + carried + native::trunc(more_days)), nanos);
}

JITFORM_INLINE result<interval> interval_divide(interval x, f64 divisor) {
  result<interval> made = interval_multiply(x, divisor == 0 ? 0.0 : 1 / divisor);
  made.valid = divisor != 0;
  return made;
}

/// Local times in microseconds or finer. A borrowed month is as long as the earlier time's.
JITFORM_INLINE interval calendar_difference(i64 day_ticks, i64 end, i64 start) {
  using namespace times;
  i32 const sign = end < start ? -1 : 1;
  division const first = floored(end < start ? end : start, day_ticks);
  division const last = floored(end < start ? start : end, day_ticks);
  calendar_day<i32> const from{i32(first.quotient)};
  calendar_day<i32> const to{i32(last.quotient)};
  bool const borrows_day = last.rest < first.rest;
  i32 const days = i32(to.days_into_month() - from.days_into_month()) - borrows_day;
  i32 const month_length = from.days_to_month(1) + i32(from.days_into_month());
  i32 const months = 12 * (to.year() - from.year()) + i32(to.month() - from.month()) - (days < 0);
  i64 const ticks = last.rest - first.rest + (borrows_day ? day_ticks : 0);
  return {sign * months, sign * (days < 0 ? days + month_length : days),
          sign * ticks * (interval::nanos_per_day / day_ticks)};
}

}  // namespace jitform::rt
