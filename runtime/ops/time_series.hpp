// Times an interval apart. Each is the one before plus the interval, so after the 31st of January
// and the 29th of February comes the 29th of March.
#pragma once

#include "list.hpp"
#include "ops/time_calendar.hpp"
#include "ops/time_zones.hpp"
#include "time/zone_tables.hpp"
#include "wide_values.hpp"

namespace jitform::rt {
namespace times {

/// Adds an interval as `+` does, and notes an overflow.
class time_stepper {
 public:
  JITFORM_INLINE time_stepper(zone_tables const& zone, i64 second_ticks)
      : zone_{zone}, second_ticks_{second_ticks} {}

  JITFORM_INLINE bool has_overflowed() const { return has_overflowed_; }

  JITFORM_INLINE i64 moved(i64 time, i64 months, i64 days, i64 ticks) {
    i64 const day_ticks = seconds_per_day * second_ticks_;
    bool const ticks_come_first = is_zoned() && (months < 0 || days < 0 || ticks < 0);
    if (ticks_come_first) time = noted(add(time, ticks));
    if (months != 0) time = instant(noted(add_months<i64>(months, day_ticks, local(time))));
    if (days != 0) {
      i64 const length = noted(multiply(days, day_ticks));
      i64 const shown = noted(add(local(time), length));
      time = noted(add(time, length));
      if (local(time) != shown) time = instant(shown);
    }
    return ticks_come_first ? time : noted(add(time, ticks));
  }

 private:
  JITFORM_INLINE bool is_zoned() const { return zone_.is_zone; }
  JITFORM_INLINE i64 noted(result<i64> x) {
    has_overflowed_ |= x.overflow;
    return x.value;
  }
  JITFORM_INLINE i64 local(i64 time) {
    return noted(zone_.by_utc != nullptr ? to_local(zone_.by_utc, second_ticks_, time)
                                         : add(time, zone_.fixed_seconds * second_ticks_));
  }
  JITFORM_INLINE i64 instant(i64 shown) {
    return noted(zone_.by_local != nullptr ? from_local(zone_.by_local, second_ticks_, shown)
                                           : subtract(shown, zone_.fixed_seconds * second_ticks_));
  }

  zone_tables zone_;
  i64 second_ticks_;
  bool has_overflowed_ = false;
};

}  // namespace times

JITFORM_OUTLINE result<list> time_series(scratch& memory, void const* zone, i64 has_stop,
                                         i64 second_ticks, i64 start, i64 stop, interval step) {
  i64 const ticks = step.nanos / (1'000'000'000 / second_ticks);
  bool const rises = step.months > 0 || step.days > 0 || ticks > 0;
  bool const falls = step.months < 0 || step.days < 0 || ticks < 0;
  if (rises == falls) return {.invalid = rises};
  auto const is_before = [&](i64 a, i64 b) JITFORM_LAMBDA { return rises ? a < b : a > b; };
  if (is_before(stop, start)) return {};

  // No month is shorter than 28 days, and what a zone's changes take from a day they give back.
  f64 const shortest =
      (28.0 * step.months + step.days) * 0.9 * times::seconds_per_day * f64(second_ticks) +
      f64(ticks);
  f64 const steps =
      f64(rises ? u64(stop) - u64(start) : u64(start) - u64(stop)) / (rises ? shortest : -shortest);
  i64 const capacity = i64(steps < 1e18 ? steps : 1e18) + 4;
  list_writer const out{memory, sizeof(i64), capacity};
  if (!out) return {};
  times::time_stepper stepper{*static_cast<times::zone_tables const*>(zone), second_ticks};
  i64 size = 0;
  step_poll poll;
  for (i64 time = start; is_before(time, stop) || (has_stop != 0 && time == stop);) {
    if (size == capacity) return {.invalid = true};
    out.put(size++, time);
    time = stepper.moved(time, step.months, step.days, ticks);
    if (stepper.has_overflowed() || !poll.goes_on(size)) break;
  }
  return {.value = out.finish(size)};
}

}  // namespace jitform::rt
