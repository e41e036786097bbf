// The upper edges of a histogram's bins, with DuckDB's values. They are found from the top down.
#pragma once

#include "list.hpp"
#include "ops/arithmetic.hpp"
#include "ops/time_calendar.hpp"

namespace jitform::rt {
namespace bins {

inline constexpr i64 most_bins = 1'000'000;

/// Collects edges from the last, which is never below `high`, and leaves out a repeated one.
template <class T>
class edge_writer {
 public:
  JITFORM_INLINE edge_writer(scratch& memory, i64 capacity, T high)
      : out_{memory, sizeof(T), capacity}, capacity_{out_ ? capacity : 0}, high_{high} {}

  JITFORM_INLINE bool is_empty() const { return size_ == 0; }
  JITFORM_INLINE bool has_room() { return size_ < capacity_ && poll_.goes_on(++turns_); }

  JITFORM_INLINE void add(T edge) {
    if (size_ > 0 && edge == last_) return;
    out_.put(size_, size_ == 0 && edge < high_ ? high_ : edge);
    ++size_;
    last_ = edge;
  }

  JITFORM_INLINE list finish() {
    if (capacity_ == 0) return {};
    if (is_empty()) add(high_);
    list const made = out_.finish(size_);
    for (i64 front = 0, back = made.size - 1; front < back; ++front, --back) {
      T const moved = value_at<T>(made, front);
      out_.put(front, value_at<T>(made, back));
      out_.put(back, moved);
    }
    return made;
  }

 private:
  list_writer out_;
  i64 capacity_;
  T high_;
  T last_{};
  i64 size_ = 0;
  i64 turns_ = 0;
  step_poll poll_;
};

template <class T>
JITFORM_INLINE T nearest_multiple(T x, T unit) {
  if constexpr (floating<T>) {
    T const rounded = native::round_half_away(x / unit) * unit;
    return rounded - rounded == 0 ? rounded : x;
  } else {
    return unit > 0 ? (x + unit / 2) / unit * unit : x;
  }
}

/// The power of ten that is below `x`, or for a fraction not above it.
template <class T>
JITFORM_INLINE T decade_of(T x) {
  T power = 1;
  if (x < 1) {
    while (power > x) power /= 10;
    return power;
  }
  while (power < x) power *= 10;
  return power / 10;
}

/// The nearer of two roundings, each to 1, 2, 5 or 10 times its decade.
template <class T>
JITFORM_INLINE T nice_step(T step) {
  T const decade = decade_of(step);
  T const even = nearest_multiple(step, step >= 3 * decade ? 2 * decade * 5 : 2 * decade);
  T const odd = nearest_multiple(step, step >= 2 * decade ? 5 * decade : decade);
  auto const gap = [&](T x) JITFORM_LAMBDA { return x > step ? x - step : step - x; };
  return gap(even) < gap(odd) ? even : odd;
}

/// It counts in thousandths, so that a step's fraction is not lost.
template <class Wide>
JITFORM_INLINE result<list> of_integers(scratch& memory, i64 low, i64 high, i64 count,
                                        bool is_nice) {
  constexpr Wide parts = 1000;
  Wide top = high * parts;
  Wide step = (top - low * parts) / count;
  step += step == 0;
  if (Wide const nice = is_nice ? nice_step(step) : 0; nice != 0) {
    if (Wide const raised = (top + nice - 1) / nice * nice; raised != low * parts) {
      top = raised;
      step = nice;
    }
  }
  if (top / parts > max_of<i64>) return {.overflow = true};
  edge_writer<i64> out{memory, is_nice ? 2 * count : count, high};
  for (Wide edge = top; edge > low * parts && out.has_room(); edge -= step)
    out.add(i64(edge / parts));
  return {.value = out.finish()};
}

JITFORM_INLINE list of_floats(scratch& memory, f64 low, f64 high, i64 count, bool is_nice) {
  f64 const span = high - low;
  f64 step = span - span == 0 ? span / f64(count) : high / f64(count) - low / f64(count);
  edge_writer<f64> out{memory, is_nice ? 2 * count : count, high};
  if (step == 0) return out.finish();
  f64 top = high;
  f64 const scale = is_nice ? 10 / decade_of(step) : 1;
  if (is_nice) {
    step = nice_step(step);
    f64 const raised = native::ceil(high / step) * step;
    top = raised - raised == 0 ? raised : high;
  }
  f64 edge = top;
  while (edge > low && out.has_room()) {
    f64 const shown = is_nice ? native::round_half_away(edge * scale) / scale : edge;
    if (shown <= low || shown - shown != 0 || edge - step == edge) break;
    out.add(shown);
    edge -= step;
  }
  return out.finish();
}

inline constexpr i64 second = 1'000'000;
inline constexpr i64 minute = 60 * second;
inline constexpr i64 hour = 60 * minute;
inline constexpr i64 day = 24 * hour;

/// A time or a step on the calendar. A step's parts may differ in sign.
struct calendar_parts {
  i64 months;
  i64 days;
  i64 micros;
};

JITFORM_INLINE calendar_parts parts_of(i64 time) {
  times::division const days = times::floored(time, day);
  times::calendar_day<i64> const date{days.quotient};
  return {12 * date.year_of_month() + date.month(), date.days_into_month(), days.rest};
}

/// A longer step has less detail.
JITFORM_INLINE calendar_parts nice_step(calendar_parts low, calendar_parts high, i64 count) {
  auto const fraction = [](f64 x) JITFORM_LAMBDA { return x > 0 ? x - native::floor(x) : 0; };
  f64 const months = f64(high.months - low.months) / f64(count);
  f64 const days = f64(high.days - low.days) / f64(count) + fraction(months) * 30;
  f64 const micros = f64(high.micros - low.micros) / f64(count) + fraction(days) * f64(day);
  calendar_parts const step{i64(months), i64(days), i64(micros)};
  if (step.months >= 6) return {step.months, 0, 0};
  if (step.months > 0 || step.days >= 5) return {step.months, step.days, 0};
  struct rounding {
    i64 from;
    i64 unit;
  };
  constexpr rounding roundings[] = {{6 * hour, hour},
                                    {hour, 15 * minute},
                                    {10 * minute, minute},
                                    {minute, 15 * second},
                                    {10 * second, second}};
  for (rounding const each : roundings) {
    if (step.days > 0 || step.micros >= each.from)
      return {step.months, step.days, nearest_multiple(step.micros, each.unit)};
  }
  return step;
}

/// Up to a whole month, day, hour, minute or second, as suits the step.
JITFORM_INLINE result<i64> nice_top(i64 time, calendar_parts step) {
  if (step.months >= 12) {
    calendar_parts const own = parts_of(time);
    i64 const into_month = own.days * day + own.micros;
    return add_months<i64>(into_month > 0, day, i64(u64(time) - u64(into_month)));
  }
  constexpr i64 units[] = {hour, minute, second, 1};
  i64 unit = day;
  for (i64 i = 0; step.months <= 0 && step.days <= 0 && i < 4; ++i) {
    unit = units[i];
    if (step.micros >= unit) break;
  }
  times::division const whole = times::floored(time, unit);
  return times::joined(whole.quotient + (whole.rest > 0), unit);
}

JITFORM_INLINE result<list> of_nice_times(scratch& memory, i64 low, i64 high, i64 count) {
  calendar_parts step = nice_step(parts_of(low), parts_of(high), count);
  result<i64> edge = nice_top(high, step);
  if (edge.overflow) return {.overflow = true};
  if (step.months <= 0 && step.days <= 0 && step.micros <= 0) step = {0, 0, 1};
  edge_writer<i64> out{memory, count, high};
  for (i64 i = 0; i < count && !edge.overflow && edge.value >= low && out.has_room(); ++i) {
    out.add(edge.value);
    if (step.months != 0) edge = add_months<i64>(-step.months, day, edge.value);
    if (!edge.overflow) edge = subtract(edge.value, step.days * day + step.micros);
  }
  return {.value = out.finish()};
}

}  // namespace bins

template <class T>
JITFORM_OUTLINE result<list> bin_edges(scratch& memory, i64 is_time, T low, T high, i64 count,
                                       bool is_nice) {
  if (!(low <= high) || low - low != 0 || high - high != 0 || count < 1 || count > bins::most_bins)
    return {.invalid = true};
  if (low == high) return {.value = bins::edge_writer<T>{memory, 1, high}.finish()};
  if constexpr (floating<T>) {
    return {.value = bins::of_floats(memory, low, high, count, is_nice)};
  } else {
    if (is_time != 0 && is_nice) return bins::of_nice_times(memory, low, high, count);
    constexpr i64 modest = 100'000'000'000'000;  // Its thousandths have room to be rounded up.
    return low > -modest && high < modest
               ? bins::of_integers<i64>(memory, low, high, count, is_nice)
               : bins::of_integers<i128>(memory, low, high, count, is_nice);
  }
}

}  // namespace jitform::rt
