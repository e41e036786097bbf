// time_bucket: the start of the stretch of a fixed width that a time falls in.
#include "graph/ops/groups.hpp"
#include "graph/ops/interval.hpp"
#include "graph/ops/time_rules.hpp"

namespace jitform::ops {
namespace {

// Where buckets are counted from by default: 2000-01-03, a Monday, and for months 2000-01-01.
constexpr std::int64_t first_monday = 10'959;
constexpr std::int64_t first_month = std::int64_t{2000} * 12;

interval width_of(expr const& given) {
  auto const text = constant_text(given);
  auto const width = text ? interval_from(*text) : interval_of(given);
  if (!width) {
    fail(error_code::type, "the width of a bucket must be an interval literal; got `{}`",
         to_string(given));
  }
  if (!width->fits()) fail(error_code::overflow, "the interval is too long");
  if (width->months != 0 && (width->days != 0 || width->micros != 0))
    fail(error_code::type, "the width of a bucket cannot have both months and shorter units");
  if (width->months + width->days * micros_per_day + width->micros <= 0)
    fail(error_code::type, "the width of a bucket must be above zero");
  return *width;
}

// How far `count` is past a multiple of `width` from `origin`. No step can overflow.
expr into_bucket(expr const& count, expr const& origin, std::int64_t width) {
  expr rest = call("floor_mod", {count, width});
  scalar const* const known = constant_of(origin);
  if (known != nullptr && !known->is_null() && known->count() % width == 0) return rest;
  expr const ahead = rest - call("floor_mod", {origin, width});
  return call("if", {ahead < 0, call("wrapping_add", {ahead, width}), ahead});
}

expr month_bucket(expr const& time, std::optional<expr> const& origin, std::int64_t width) {
  expr const month = month_number(time);
  expr const start =
      month - into_bucket(month, origin ? month_number(*origin) : scalar{first_month}, width);
  expr const year = call("floor_div", {start, 12});
  return call("make_date", {year, call("floor_mod", {start, 12}) + 1, 1});
}

// Of a timestamp in microseconds or finer, and an origin of the same type.
expr bucket(expr const& given, std::optional<expr> const& origin, interval const& width) {
  data_type const type = logical_type(given);
  if (width.months != 0) {
    return convert(month_bucket(given, origin, static_cast<std::int64_t>(width.months)), type);
  }
  int128 const ticks =
      (width.days * micros_per_day + width.micros) * (ticks_per_day(type) / micros_per_day);
  if (!range_of(int64).holds(ticks)) fail(error_code::overflow, "the interval is too long");
  expr const first =
      origin ? epoch_count(*origin, type.unit()) : scalar{first_monday * ticks_per_day(type)};
  expr const past =
      into_bucket(epoch_count(given, type.unit()), first, static_cast<std::int64_t>(ticks));
  return given - duration_of(past, type.unit());
}

// Days and months follow the zone's clocks. Shorter buckets are elapsed time.
expr bucket_in_zone(expr const& time, std::string const& zone, interval const& width) {
  data_type const type = logical_type(time);
  if (width.micros == 0)
    return convert(first_zoned_time(bucket(local_time(time, zone), {}, width), zone), type);
  std::int64_t const ticks = first_monday * ticks_per_day(type);
  expr const midnight = scalar{ticks, timestamp(type.unit())};
  return bucket(time, convert(zoned_time(midnight, zone), type), width);
}

std::optional<expr> time_bucket(operand_list operands, attribute_map const&) {
  interval const width = width_of(operands[0]);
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
  if (is_zoned(type) && width.days != 0 && width.micros != 0)
    fail(error_code::type, "with a time zone, a bucket cannot have both days and shorter units");

  time_unit const unit = working_unit(type);
  data_type const result = is_date(type) ? date32 : timestamp(unit, type.zone());
  // As in DuckDB, an instant goes by the calendar of UTC unless a zone is named.
  auto const working = [&](expr const& time) {
    expr const own = convert(time, timestamp(unit, type.zone()));
    return is_zoned(type) ? convert(own, timestamp(unit, "UTC")) : own;
  };
  expr const time = working(given);
  if (has_zone)
    return convert(bucket_in_zone(time, literal_text(*third, "a time zone"), width), result);
  if (has_offset) return convert(bucket(time - *third, {}, width) + *third, result);
  return convert(bucket(time, has_origin ? std::optional{working(*third)} : std::nullopt, width),
                 result);
}

constexpr operation rows[] = {
    {.name = "time_bucket",
     .spellings = "time_bucket",
     .signature =
         "(width: constant interval, x: date|timestamp, origin: date|timestamp?) -> "
         "date32|timestamp; "
         "(width: constant interval, x: date|timestamp, offset: duration|interval) -> "
         "date32|timestamp; "
         "(width: constant interval, x: timestamp, timezone: constant string) -> timestamp",
     .expand = time_bucket,
     .doc = "The start of the bucket that it falls in. Buckets count from Monday 2000-01-03, or "
            "for months from 2000-01-01, unless an origin or an offset moves them. A zoned time "
            "goes by UTC, unless a zone is named.",
     .example = "time_bucket(INTERVAL 15 MINUTE, TIMESTAMP '2024-02-03 04:20:00') = "
                "TIMESTAMP '2024-02-03 04:15:00'"},
};

}  // namespace

constinit operation_group const time_buckets{.title = time_title, .rows = rows};

}  // namespace jitform::ops
