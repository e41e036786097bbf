// Whole stretches of the calendar: counting them between two times, and adding them up to one.
#include "graph/ops/groups.hpp"
#include "graph/ops/time_rules.hpp"

namespace jitform::ops {
namespace {

// 0 for what is no whole number of them.
int months_in(times::part part) {
  switch (part) {
    case times::millennium: return 12'000;
    case times::century: return 1200;
    case times::decade: return 120;
    case times::year:
    case times::iso_year: return 12;
    case times::quarter: return 3;
    case times::month: return 1;
    default: return 0;
  }
}

std::int64_t ticks_in(times::part part, data_type const& type) {
  std::int64_t const day = ticks_per_day(type);
  switch (part) {
    case times::week: return 7 * day;
    case times::day: return day;
    case times::hour: return day / 24;
    case times::minute: return day / 1440;
    default: return day / 86'400 / ticks_per_second(static_cast<time_unit>(part - times::second));
  }
}

// `steps`, or one nearer to zero if so many from the start have `reached` past the end.
expr completed(expr const& steps, expr const& reached, expr const& end) {
  expr const forward = convert(steps > 0 && reached > end, int64);
  return steps - forward + convert(steps < 0 && reached < end, int64);
}

expr whole_months(expr const& start, expr const& end) {
  data_type const type = logical_type(start);
  expr const steps = month_number(end) - month_number(start);
  auto const shifted = [](expr const& local, expr const& months) {
    return jitform::bind("shift_months", {local, months})[0];
  };
  if (is_zoned(type))
    return completed(steps, convert(shifted(local_time(start), steps), type), end);
  // Without a zone DuckDB counts from the earlier time, which matters at a month's end.
  expr const size = call("abs", {steps});
  expr const reached = shifted(call("least", {start, end}), size);
  return completed(size, reached, call("greatest", {start, end})) * call("sign", {steps});
}

expr whole_days_in_zone(expr const& start, expr const& end) {
  data_type const type = logical_type(start);
  expr const steps = convert(end, date32) - convert(start, date32);
  expr const length = duration_of(steps * ticks_per_day(type), type.unit());
  return completed(steps, plus_whole_days(start, length), end);
}

expr whole_parts(operand_list ends, data_type const& common, times::part part) {
  if (is_time_of_day(common) && part <= times::day)
    fail(error_code::type, "times of day cannot differ by a '{}'", name_of(part));
  if (is_zoned(common) && part == times::iso_year)
    fail(error_code::type, "`date_sub` cannot count ISO years in a time zone. Use 'year'");

  time_unit const unit = part == times::nanosecond ? time_unit::nanosecond : working_unit(common);
  data_type const type = is_dated(common) ? timestamp(unit, common.zone()) : time_of_day(unit);
  // A cast, unlike a conversion, drops the order of categories.
  auto const in_type = [&](expr const& time) {
    return cast(is_untyped(time) ? convert(time, common) : time, type);
  };
  expr const start = in_type(ends[0]);
  expr const end = in_type(ends[1]);
  auto const in_units = [](expr const& count, std::int64_t size) {
    return size == 1 ? count : call("//", {count, size});
  };
  if (months_in(part) != 0) return in_units(whole_months(start, end), months_in(part));
  if (is_zoned(type) && part <= times::day)
    return in_units(whole_days_in_zone(start, end), part == times::week ? 7 : 1);
  expr const first = epoch_count(start, unit);
  return in_units(epoch_count(end, unit) - first, ticks_in(part, type));
}

std::optional<expr> date_sub(operand_list operands, attribute_map const&) {
  auto const common = ordering_type(operands.subspan(1));
  if (!common || !(is_dated(*common) || is_time_of_day(*common))) return std::nullopt;
  return by_part(operands[0], "date_sub", [&](times::part part) {
    return whole_parts(operands.subspan(1), *common, span_of(part, "date_sub"));
  });
}

std::optional<typed_call> shift_rule(operand_list operands, attribute_map const&) {
  data_type const type = logical_type(operands[0]);
  if (!is_timestamp(type) || is_zoned(type)) return std::nullopt;
  return typed_call{.operands = {type, int32},
                    .results = {type},
                    .type_arguments = {day_number_type(type)},
                    .numbers = {ticks_per_day(type)},
                    .fails = failure::raised};
}

// Unlike `make_timestamp`, it carries what is out of range into the next field, and has no year 0.
std::optional<expr> make_timestamptz(operand_list operands, attribute_map const&) {
  data_type const local = timestamp(time_unit::microsecond);
  auto const at = [&](expr const& micros) {
    return jitform::bind("from_epoch", {micros}, {{"type", local}})[0];
  };
  if (operands.size() == 1) return zoned_time(at(operands[0]), "UTC");

  std::vector<expr> fields;
  for (expr const& whole : operands.first(5)) fields.push_back(cast(convert(whole, int32), int64));
  expr const seconds = convert(operands[5], float64);
  fields.push_back(convert(convert(seconds, int32), int64));
  expr const months = (fields[0] + convert(fields[0] < 0, int64)) * 12 + (fields[1] - 1);
  expr const year = call("floor_div", {months, 12});
  expr const first_day = call("make_date", {year, call("floor_mod", {months, 12}) + 1, 1});
  expr const minutes = ((fields[2] - 1) * 24 + fields[3]) * 60 + fields[4];
  expr const whole = epoch_count(first_day, time_unit::second) + (minutes * 60 + fields[5]);
  expr const millis = (seconds - fields[5]) * 1000;
  expr const whole_millis = call("trunc", {millis});
  expr const micros = whole_millis * 1000 + call("round", {(millis - whole_millis) * 1000});
  expr const time = at(whole * 1'000'000 + convert(micros, int64));

  // A null in one field keeps the others from failing.
  std::vector<expr> missing;
  for (expr const& given : operands) missing.push_back(call("is null", {given}));
  expr const zone = operands.size() == 7 ? operands[6] : expr{"UTC"};
  return call("timezone", {zone, call("if", {call("greatest", missing), std::nullopt, time})});
}

constexpr operation rows[] = {
    {.name = "date_add",
     .spellings = "date_add",
     .signature = "(date: date, interval: integer) -> date32; "
                  "(date: temporal|interval, interval: duration|interval) -> temporal",
     .expand = [](operand_list x, attribute_map const&) { return std::optional{x[0] + x[1]}; },
     .doc = "`date + interval`.",
     .example = "date_add(DATE '2024-01-31', INTERVAL 1 MONTH) = DATE '2024-02-29'"},
    {.name = "date_sub",
     .spellings = "date_sub,datesub",
     .signature = "(part: string, start: T, end: T) -> int64 for T: date|timestamp|time",
     .expand = date_sub,
     .doc = "How many whole years, months, days, hours or other parts lie between the first time "
            "and the second.",
     .example = "date_sub('month', DATE '2024-01-15', DATE '2024-03-14') = 1"},
    {.name = "shift_months",
     .form = "{} + INTERVAL ({}) MONTH",
     .signature = "(x: timestamp, months: integer) -> timestamp where it has no time zone",
     .rule = shift_rule,
     .cost = 1,
     .since = 4},
    {.name = "days_in_month",
     .spellings = "days_in_month",
     .signature = "(date: date|timestamp) -> int64",
     .expand =
         [](operand_list x, attribute_map const&) {
           return std::optional{call("day", {call("last_day", x)})};
         },
     .doc = "The number of days in its month.",
     .example = "days_in_month(DATE '2024-02-03') = 29"},
    {.name = "make_timestamptz",
     .spellings = "make_timestamptz",
     .signature = "(microseconds: integer) -> timestamp; "
                  "(year: integer, month: integer, day: integer, hour: integer, minute: integer, "
                  "seconds: number, timezone: string?) -> timestamp",
     .expand = make_timestamptz,
     .doc = "The instant at which the zone's clocks show that time, or those of UTC. A field that "
            "is out of range carries into the next.",
     .example = "make_timestamptz(2024, 2, 3, 9, 0, 0, 'Asia/Tokyo') = "
                "TIMESTAMPTZ '2024-02-03 00:00:00Z'"},
};

}  // namespace

expr month_number(expr const& time) {
  expr const years = call("year", {time});
  return years * 12 + (call("month", {time}) - 1);
}

constinit operation_group const time_spans{
    .title = time_title, .runtime_file = "ops/time_calendar.hpp", .rows = rows};

}  // namespace jitform::ops
