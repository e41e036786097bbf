// time_bucket: the start of the stretch of a fixed width that a time falls in.
#include "graph/nested.hpp"
#include "graph/ops/groups.hpp"
#include "graph/ops/interval.hpp"
#include "graph/ops/time_rules.hpp"

namespace jitform::ops {
namespace {

// Where buckets are counted from by default: 2000-01-03, a Monday, and for months 2000-01-01.
constexpr std::int64_t first_monday = 10'959;
constexpr std::int64_t first_month = std::int64_t{2000} * 12;

constexpr std::string_view mixes_months =
    "the width of a bucket cannot have both months and shorter units";
constexpr std::string_view mixes_days =
    "with a time zone, a bucket cannot have both days and shorter units";
constexpr std::string_view is_empty = "the width of a bucket must be above zero";

// Each is an int64 or a boolean. Where they are constants, only what they choose is computed.
struct bucket_width {
  expr months;
  expr ticks;  // Of the days and the rest.
  expr has_months;
  expr has_clock;  // Some units are shorter than a day.
};

bucket_width literal_width(interval const& width, data_type const& time) {
  if (!width.fits()) fail(error_code::overflow, "the interval is too long");
  int128 const micros = width.days * micros_per_day + width.micros;
  if (width.months != 0 && (width.days != 0 || width.micros != 0))
    fail(error_code::type, "{}", mixes_months);
  if (width.months + micros <= 0) fail(error_code::type, "{}", is_empty);
  if (is_zoned(time) && width.days != 0 && width.micros != 0)
    fail(error_code::type, "{}", mixes_days);
  int128 const ticks = micros * (ticks_per_day(time) / micros_per_day);
  if (!range_of(int64).holds(ticks)) fail(error_code::overflow, "the interval is too long");
  return {scalar{width.months, int64}, scalar{ticks, int64}, width.months != 0, width.micros != 0};
}

// For a timestamp of that type, in microseconds or finer.
bucket_width width_of(expr const& given, data_type const& time) {
  auto const text = constant_text(given);
  if (auto const literal = text ? interval_from(*text) : interval_of(given))
    return literal_width(*literal, time);
  expr const width = as_calendar_interval(given);
  expr const months = interval_field(width, times::month);
  expr const days = interval_field(width, times::day);
  expr const nanos = interval_field(width, times::nanosecond);
  expr const ticks =
      days * ticks_per_day(time) + call("//", {nanos, 1000 * micros_per_day / ticks_per_day(time)});
  expr has_months = provided(months == 0 || (days == 0 && nanos == 0), mixes_months,
                             provided(months > 0 || ticks > 0, is_empty, months != 0));
  if (is_zoned(time)) has_months = provided(days == 0 || nanos == 0, mixes_days, has_months);
  return {months, ticks, has_months, nanos != 0};
}

template <class Then, class Otherwise>
expr either(expr const& condition, Then const& then, Otherwise const& otherwise) {
  if (scalar const* const known = constant_of(condition))
    return known->count() != 0 ? then() : otherwise();
  expr const first = then();
  return call("if", {condition, first, otherwise()});
}

// How far `count` is past a multiple of `width` from `origin`. No step can overflow.
expr into_bucket(expr const& count, expr const& origin, expr const& width) {
  expr rest = call("floor_mod", {count, width});
  scalar const* const start = constant_of(origin);
  scalar const* const step = constant_of(width);
  if (start != nullptr && step != nullptr && !start->is_null() &&
      start->count() % step->count() == 0)
    return rest;
  expr const ahead = rest - call("floor_mod", {origin, width});
  return call("if", {ahead < 0, call("wrapping_add", {ahead, width}), ahead});
}

expr month_bucket(expr const& time, std::optional<expr> const& origin, expr const& width) {
  expr const month = month_number(time);
  expr const start =
      month - into_bucket(month, origin ? month_number(*origin) : scalar{first_month}, width);
  expr const year = call("floor_div", {start, 12});
  return call("make_date", {year, call("floor_mod", {start, 12}) + 1, 1});
}

// The origin has the timestamp's type.
expr bucket(expr const& time, std::optional<expr> const& origin, bucket_width const& width) {
  data_type const type = logical_type(time);
  return either(
      width.has_months, [&] { return convert(month_bucket(time, origin, width.months), type); },
      [&] {
        expr const first =
            origin ? epoch_count(*origin, type.unit()) : scalar{first_monday * ticks_per_day(type)};
        expr const past = into_bucket(epoch_count(time, type.unit()), first, width.ticks);
        return time - duration_of(past, type.unit());
      });
}

// Days and months follow the zone's clocks. Shorter buckets are elapsed time.
expr bucket_in_zone(expr const& time, expr const& zone, bucket_width const& width) {
  data_type const type = logical_type(time);
  return either(
      width.has_clock,
      [&] {
        expr const midnight =
            scalar{int128{first_monday} * ticks_per_day(type), timestamp(type.unit())};
        return bucket(time, call("timezone", {zone, midnight}), width);
      },
      [&] {
        expr const start = bucket(call("timezone", {zone, time}), {}, width);
        auto const name = constant_text(zone);
        return name ? convert(first_zoned_time(start, *name), type)
                    : primitive("varying_time_zone", {start, zone}, {{"first", true}});
      });
}

std::optional<expr> time_bucket(operand_list operands, attribute_map const&) {
  // A bare NULL is the first type that suits the other operands.
  data_type const of_null =
      is_text(logical_type(operands.back())) ? timestamp(time_unit::microsecond, "UTC") : date32;
  expr const given =
      is_null(logical_type(operands[1])) ? convert(operands[1], of_null) : operands[1];
  data_type type = logical_type(given);
  if (!is_dated(type)) return std::nullopt;
  std::optional<expr> const third = operands.size() > 2 ? std::optional{operands[2]} : std::nullopt;
  bool const has_offset =
      third && (is_duration(logical_type(*third)) || is_interval(logical_type(*third)));
  bool const has_zone = third && is_zoned(type) && is_text(logical_type(*third));
  bool const has_origin = third && !has_offset && !has_zone;
  if (has_origin) {
    auto const common = ordering_type(std::vector{given, *third});
    if (!common) return std::nullopt;
    type = *common;
  }

  time_unit const unit = working_unit(type);
  data_type const result = is_date(type) ? date32 : timestamp(unit, type.zone());
  // As in DuckDB, an instant goes by the calendar of UTC unless a zone is named.
  auto const working = [&](expr const& time) {
    expr const own = convert(time, timestamp(unit, type.zone()));
    return is_zoned(type) ? convert(own, timestamp(unit, "UTC")) : own;
  };
  expr const time = working(given);
  bucket_width const width = width_of(operands[0], logical_type(time));
  if (has_zone) return convert(bucket_in_zone(time, *third, width), result);
  if (has_offset) return convert(bucket(time - *third, {}, width) + *third, result);
  return convert(bucket(time, has_origin ? std::optional{working(*third)} : std::nullopt, width),
                 result);
}

constexpr operation rows[] = {
    {.name = "time_bucket",
     .spellings = "time_bucket",
     .signature = "(width: duration|interval, x: date|timestamp, origin: date|timestamp?) -> "
                  "date32|timestamp; "
                  "(width: duration|interval, x: date|timestamp, offset: duration|interval) -> "
                  "date32|timestamp; "
                  "(width: duration|interval, x: timestamp, timezone: string) -> timestamp",
     .expand = time_bucket,
     .doc = "The start of the bucket that it falls in. Buckets count from Monday 2000-01-03, or "
            "for months from 2000-01-01, unless an origin or an offset moves them. A zoned time "
            "goes by UTC, unless a zone is named. A zone that is no literal needs a CPU.",
     .example = "time_bucket(INTERVAL 15 MINUTE, TIMESTAMP '2024-02-03 04:20:00') = "
                "TIMESTAMP '2024-02-03 04:15:00'"},
};

}  // namespace

constinit operation_group const time_buckets{.title = time_title, .rows = rows};

}  // namespace jitform::ops
