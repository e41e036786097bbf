#include "graph/ops/interval.hpp"

#include "graph/ops/time_rules.hpp"
#include "time/intervals.hpp"
#include "wide_values.hpp"

#include <bit>

namespace jitform::ops {

bool interval::fits() const {
  return range_of(int32).holds(months) && range_of(int32).holds(days) &&
         range_of(int64).holds(micros) && range_of(int64).holds(days * micros_per_day + micros);
}

std::optional<interval> parse_interval(std::string_view text) {
  auto const read = times::read_interval({text.data(), std::ssize(text)});
  if (read.invalid) return std::nullopt;
  return interval{read.months, read.days, read.nanos / 1000};
}

interval interval_from(std::string_view text) {
  if (auto const length = parse_interval(text)) return *length;
  fail(error_code::invalid_value,
       "{} is not an interval. Write counts and units, like '1 year 2 days' or '1.5 hours', with "
       "whole months and whole microseconds",
       to_string(scalar{text.substr(0, 64)}));
}

expr interval_constant(interval const& length) {
  if (!length.fits() || !range_of(int64).holds(1000 * length.micros))
    fail(error_code::overflow, "the interval is too long");
  rt::interval const fields{static_cast<std::int32_t>(length.months),
                            static_cast<std::int32_t>(length.days),
                            static_cast<std::int64_t>(1000 * length.micros)};
  return scalar::from_bytes(std::bit_cast<scalar::storage>(fields), month_day_nano_interval);
}

expr interval_value(interval const& length) {
  if (length.months != 0) return interval_constant(length);
  if (!length.fits()) fail(error_code::overflow, "the interval is too long");
  scalar const rest{length.days * micros_per_day + length.micros, duration(time_unit::microsecond)};
  return jitform::bind("constant", {},
                       {{"value", rest}, {"days", static_cast<std::int64_t>(length.days)}})[0];
}

std::optional<interval> interval_of(expr const& value) {
  scalar const* const constant = constant_of(value);
  if (constant == nullptr || constant->is_null()) return std::nullopt;
  interval length;
  if (is_interval(constant->type())) {
    auto const fields = std::bit_cast<rt::interval>(constant->bits());
    if (fields.nanos % 1000 != 0) return std::nullopt;
    length = {fields.months, fields.days, fields.nanos / 1000};
  } else {
    auto const* const days = find_attribute<std::int64_t>(value.attributes(), "days");
    if (days == nullptr || constant->type() != duration(time_unit::microsecond))
      return std::nullopt;
    length = {.days = *days, .micros = constant->count() - int128{*days} * micros_per_day};
  }
  return length.fits() ? std::optional{length} : std::nullopt;
}

}  // namespace jitform::ops
