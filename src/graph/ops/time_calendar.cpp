// Steps on the calendar: truncating, counting boundaries, adding months, and making dates.
#include "graph/bind.hpp"
#include "graph/nested.hpp"
#include "graph/ops/groups.hpp"
#include "graph/ops/interval.hpp"
#include "graph/ops/time_rules.hpp"
#include "host/zones.hpp"

namespace jitform::ops {
namespace {

bool is_local(data_type const& type) { return is_dated(type) && !is_zoned(type); }

std::optional<typed_call> trunc_rule(operand_list operands, attribute_map const& attributes) {
  data_type const type = calendar_type(operands[0]);
  if (!is_local(type)) return std::nullopt;
  times::part const part = span_named(get_attribute<std::string>(attributes, "part"), "date_trunc");
  data_type const result = timestamp(working_unit(type));
  return typed_call{.operands = {type},
                    .results = {result},
                    .type_arguments = {day_number_type(type)},
                    .numbers = {part, ticks_per_day(type), ticks_per_day(result)},
                    .fails = failure::raised};
}

expr truncated(expr const& value, times::part part) {
  data_type const type = logical_type(value);
  expr const local = local_time(value);
  expr start = jitform::bind("time_trunc", {local}, {{"part", name_of(part)}})[0];
  if (!is_zoned(type)) return start;
  if (part < times::hour || (part == times::hour && host::fixed_offset(type.zone())))
    return first_zoned_time(start, type.zone());
  // The offset is kept, so that the two passes of a repeated hour stay apart.
  expr kept = value - (local - start);
  if (part > times::hour) return kept;
  // The clocks may have changed since the hour began, as they do by half an hour on Lord Howe.
  return call("if", {local_time(kept) == start, kept, first_zoned_time(start, type.zone())});
}

// As an interval without months and with its whole days apart, which is how DuckDB has it.
expr truncated_duration(expr const& length, times::part part) {
  if (auto const literal = interval_of(length))
    return truncated_interval(interval_constant(*literal), part);
  if (part < times::week) return only_with(presence(length), interval_constant({}));
  data_type const type = logical_type(length);
  expr const ticks = epoch_count(length, type.unit());
  expr const days = call("to_days", {call("//", {ticks, ticks_per_day(type)})});
  if (part <= times::day) return truncated_interval(days, part);
  return truncated_interval(days + duration_of(ticks % ticks_per_day(type), type.unit()), part);
}

std::optional<expr> date_trunc(operand_list operands, attribute_map const&) {
  expr const value = null_as_timestamp(operands[1]);
  data_type const type = logical_type(value);
  if (!is_dated(type) && !is_interval(type) && !is_duration(type)) return std::nullopt;
  return by_part(operands[0], "date_trunc", [&](times::part named) {
    times::part const part = span_of(named, "date_trunc");
    if (is_duration(type)) return truncated_duration(value, part);
    return is_dated(type) ? truncated(value, part) : truncated_interval(value, part);
  });
}

int steps_in(times::part part) {
  if (part == times::week) return 7;
  if (part == times::hour) return 3600;
  return part == times::minute ? 60 : 1;
}

expr seconds_at_start(expr const& value, times::part part) {
  if (is_zoned(logical_type(value))) return epoch_count(truncated(value, part), time_unit::second);
  expr const seconds = epoch_count(value, time_unit::second);
  return seconds - call("floor_mod", {seconds, steps_in(part)});
}

// A number that goes up by `steps_in(part)` in the length of the part.
expr period_number(expr const& value, times::part part) {
  auto const get = [&](char const* name) { return call("date_part", {name, value}); };
  switch (part) {
    case times::millennium: return call("//", {get("year"), 1000});
    case times::century: return call("//", {get("year"), 100});
    case times::decade: return call("//", {get("year"), 10});
    case times::year: return get("year");
    case times::iso_year: return get("isoyear");
    case times::quarter: return call("//", {period_number(value, times::month), 3});
    case times::month: return month_number(value);
    case times::week:
    case times::day: return convert(value, date32);
    case times::hour:
    case times::minute: return seconds_at_start(value, part);
    default: return epoch_count(value, static_cast<time_unit>(part - times::second));
  }
}

expr as_timestamp_in(expr const& value, data_type const& common) {
  data_type const own = logical_type(value);
  if (is_date(common)) return convert(value, common);
  return convert(value, timestamp(is_date(own) ? time_unit::second : own.unit(), common.zone()));
}

expr boundaries(operand_list ends, data_type const& type, times::part named) {
  times::part const part = span_of(named, "date_diff");
  if (is_time_of_day(type) && part <= times::day) {
    fail(error_code::type, "times of day cannot differ by a '{}'", name_of(part));
  }
  bool const counts_mondays = is_zoned(type) && named == times::year_week;
  auto const number = [&](expr const& operand) {
    // In its own unit, since the other's might not hold it.
    expr const value =
        is_dated(logical_type(operand)) ? as_timestamp_in(operand, type) : convert(operand, type);
    return period_number(counts_mondays ? truncated(value, part) : value, part);
  };
  expr const start = number(ends[0]);
  expr const steps = number(ends[1]) - start;
  return steps_in(part) == 1 ? steps : call("//", {steps, steps_in(part)});
}

std::optional<expr> date_diff(operand_list operands, attribute_map const&) {
  auto const type = ordering_type(operands.subspan(1));
  if (!type || !(is_dated(*type) || is_time_of_day(*type))) return std::nullopt;
  return by_part(operands[0], "date_diff",
                 [&](times::part part) { return boundaries(operands.subspan(1), *type, part); });
}

std::optional<typed_call> months_rule(operand_list operands, attribute_map const& attributes) {
  data_type const type = logical_type(operands[0]);
  auto const months = get_attribute<std::int64_t>(attributes, "months");
  if (!is_timestamp(type) || is_zoned(type) || !range_of(int32).holds(months)) return std::nullopt;
  typed_call typed = all_of_type(operands, type, failure::raised);
  typed.type_arguments = {day_number_type(type)};
  typed.numbers = {months, ticks_per_day(type)};
  return typed;
}

std::optional<typed_call> last_day_rule(operand_list operands, attribute_map const&) {
  data_type const type = logical_type(operands[0]);
  if (!is_dated(type) && !is_null(type)) return std::nullopt;
  return all_of_type(operands, date32, failure::raised);
}

std::optional<typed_call> make_date_rule(operand_list operands, attribute_map const&) {
  if (!integer_type(operands)) return std::nullopt;
  return typed_call{
      .operands = {int64, int64, int64}, .results = {date32}, .fails = failure::raised};
}

std::optional<typed_call> make_time_rule(operand_list operands, attribute_map const&) {
  if (!integer_type(operands.first(2)) || !float_type(operands.last(1))) return std::nullopt;
  return typed_call{.operands = {int64, int64, float64},
                    .results = {time_of_day(time_unit::microsecond)},
                    .fails = failure::raised};
}

std::optional<expr> make_timestamp(operand_list operands, attribute_map const&) {
  if (!integer_type(operands.first(5)) || !float_type(operands.last(1))) return std::nullopt;
  // A null in either half keeps the other from failing. OR would hide the failure of an operand, or
  // of its conversion.
  std::vector<expr> missing;
  for (expr const& whole : operands.first(5))
    missing.push_back(call("is null", {convert(whole, int64)}));
  missing.push_back(call("is null", {operands.back()}));
  expr const any_missing = call("greatest", missing);
  expr const date = call("make_date", operands.first(3));
  return call("if", {any_missing, std::nullopt, date + call("make_time", operands.last(3))});
}

std::optional<expr> date_of_struct(operand_list operands, attribute_map const&) {
  if (!is_struct(logical_type(operands[0]))) return std::nullopt;
  data_type const parts = structure({{"year", int64}, {"month", int64}, {"day", int64}});
  return call("make_date", fields_of(convert(operands[0], parts)));
}

constexpr operation rows[] = {
    {.name = "date_trunc",
     .spellings = "date_trunc,datetrunc",
     .signature = "(part: string, x: date|timestamp) -> timestamp; "
                  "(part: string, x: duration|interval) -> interval",
     .expand = date_trunc,
     .doc =
         "The timestamp at which that year, month, week, hour or other part began. It is never "
         "later than the input, also where the clocks change. An interval loses its finer parts.",
     .example = "date_trunc('month', DATE '2024-02-03') = TIMESTAMP '2024-02-01 00:00:00'"},
    {.name = "time_trunc",
     .form = "date_trunc({part}, {})",
     .signature = "(x: date|timestamp) -> timestamp where it has no time zone",
     .attributes = "part:text",
     .sample_texts = "day",
     .rule = trunc_rule,
     .cost = 0.5},
    {.name = "date_diff",
     .spellings = "date_diff,datediff",
     .signature = "(part: string, start: T, end: T) -> int64 for T: date|timestamp|time",
     .expand = date_diff,
     .doc = "The boundaries of that part that lie between the first time and the second. Weeks are "
            "whole sevens of days, except that 'yearweek' of zoned times counts Mondays.",
     .example = "date_diff('month', DATE '2024-01-31', DATE '2024-02-01') = 1"},
    {.name = "add_months",
     .form = "{} + INTERVAL ({months}) MONTH",
     .signature = "(x: timestamp) -> timestamp where it has no time zone",
     .attributes = "months:integer",
     .rule = months_rule,
     .cost = 1},
    {.name = "last_day",
     .spellings = "last_day",
     .signature = "(x: date|timestamp) -> date32",
     .rule = last_day_rule,
     .cost = 0.5,
     .doc = "The last date of its month.",
     .example = "last_day(DATE '2024-02-03') = DATE '2024-02-29'"},
    {.name = "make_date",
     .spellings = "make_date",
     .signature = "(year: integer, month: integer, day: integer) -> date32",
     .rule = make_date_rule,
     .cost = 1,
     .invalid = "the calendar has no such date",
     .doc = "That date.",
     .example = "make_date(2024, 2, 3) = DATE '2024-02-03'"},
    {.name = "date_of_struct",
     .spellings = "make_date",
     .signature = "(parts: struct) -> date32",
     .expand = date_of_struct,
     .doc = "The date in the fields `year`, `month` and `day`.",
     .example = "make_date({'year': 2024, 'month': 2, 'day': 3}) = DATE '2024-02-03'"},
    {.name = "is_finite_time",
     .spellings = "isfinite",
     .signature = "(x: date|timestamp) -> boolean",
     .expand = [](operand_list x, attribute_map const&) { return std::optional{presence(x[0])}; },
     .doc = "True, since no date or timestamp stands for infinity.",
     .example = "isfinite(DATE '2024-02-03')"},
    {.name = "is_infinite_time",
     .spellings = "isinf",
     .signature = "(x: date|timestamp) -> boolean",
     .expand = [](operand_list x, attribute_map const&) { return std::optional{!presence(x[0])}; },
     .doc = "False, since no date or timestamp stands for infinity.",
     .example = "NOT isinf(DATE '2024-02-03')"},
    {.name = "make_time",
     .spellings = "make_time",
     .signature = "(hour: integer, minute: integer, seconds: number) -> time",
     .rule = make_time_rule,
     .invalid = "the clock has no such time",
     .doc = "That time of day, to the nearest microsecond.",
     .example = "make_time(4, 5, 6.5) = TIME '04:05:06.5'"},
    {.name = "make_timestamp",
     .spellings = "make_timestamp",
     .signature = "(year: integer, month: integer, day: integer, hour: integer, minute: integer, "
                  "seconds: number) -> timestamp",
     .expand = make_timestamp,
     .doc = "That timestamp, to the nearest microsecond.",
     .example = "make_timestamp(2024, 2, 3, 4, 5, 6.5) = TIMESTAMP '2024-02-03 04:05:06.5'"},
};

}  // namespace

constinit operation_group const time_calendar{
    .title = time_title, .runtime_file = "ops/time_calendar.hpp", .rows = rows};

}  // namespace jitform::ops
