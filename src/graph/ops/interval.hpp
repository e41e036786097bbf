// Constant intervals. Months and days are kept apart from the rest, since on a calendar they have
// no fixed length; an interval exists only while a program is built, and no column holds one.
#pragma once

#include <jitform/expr.hpp>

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

/// A duration that `interval_of` knows again. If it has months, no kernel can use it.
expr interval_value(interval const& length);
std::optional<interval> interval_of(expr const& value);

}  // namespace jitform::ops
