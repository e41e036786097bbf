// Intervals, for the rows that take them. Months and days are kept apart from the rest, since on a
// calendar they have no fixed length. Constants are worked out while the program is built.
#pragma once

#include <jitform/expr.hpp>

#include "time/names.hpp"
#include "types/type_traits.hpp"

#include <optional>
#include <string_view>

namespace jitform::ops {

inline constexpr std::int64_t micros_per_day = 86'400'000'000;

struct interval {
  int128 months = 0;
  int128 days = 0;
  int128 micros = 0;

  interval operator+(interval const& b) const {
    return {months + b.months, days + b.days, micros + b.micros};
  }
  interval operator*(int128 n) const { return {months * n, days * n, micros * n}; }
  /// Whether months and days fit 32 bits, and its length without months 64.
  bool fits() const;
};

/// Reads "1 year 2 days", "-1.5 h", "3 days 04:05:06 ago" and the like.
std::optional<interval> parse_interval(std::string_view text);
/// The same, or an `invalid_value` error.
interval interval_from(std::string_view text);

/// A constant of the type `month_day_nano_interval`.
expr interval_constant(interval const& length);
/// What a literal gives: that if it has months, and else a duration that remembers its days.
expr interval_value(interval const& length);
/// Of either kind of constant, if it is whole microseconds.
std::optional<interval> interval_of(expr const& value);

// interval_parts.cpp

/// An int64: the field `month`, `day` or `nanosecond` as it is stored.
expr interval_field(expr const& value, rt::times::part field);
/// Where a duration is computed from literals like `INTERVAL 1 DAY`, their days stay days.
expr as_calendar_interval(expr const& length);
/// As `date_part` gives it; nothing if an interval has no such part.
std::optional<expr> interval_part(expr const& value, rt::times::part part);
/// Its whole `unit`s, with 30 days to a month.
expr interval_count(expr const& value, time_unit unit);
expr truncated_interval(expr const& value, rt::times::part part);

/// What an interval moves a time by. A field that is known to be zero is left out.
struct interval_fields {
  std::optional<expr> months;  ///< An int64, as the days are.
  std::optional<expr> days;
  std::optional<expr> rest;  ///< A duration.
};
/// `unit` is that of `rest`: microseconds, or nanoseconds.
interval_fields fields_of(expr const& value, time_unit unit, bool negated);

}  // namespace jitform::ops
