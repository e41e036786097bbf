// Intervals that differ from row to row: their arithmetic, the times that they move, and their
// casts. These rows come after those of time_arithmetic.cpp, which take constants and durations.
#include "graph/ops/groups.hpp"
#include "graph/ops/interval.hpp"
#include "graph/ops/time_rules.hpp"
#include "ops/interval_parse.hpp"

#include <algorithm>
#include <bit>

namespace jitform::ops {
namespace {

bool is_length(expr const& value) {
  return is_interval(logical_type(value)) || is_duration(logical_type(value));
}

// Two literals or two durations suit the parameters too.
std::optional<typed_call> sum_rule(operand_list operands, attribute_map const&) {
  auto const is_typed = [](expr const& x) { return is_interval(logical_type(x)); };
  if (std::ranges::none_of(operands, is_typed)) return std::nullopt;
  return all_of_type(operands, month_day_nano_interval, failure::raised);
}

template <bool Divides>
std::optional<typed_call> scaling_rule(operand_list operands, attribute_map const&) {
  if (!is_length(operands[0])) return std::nullopt;
  data_type const factor = logical_type(operands[1]);
  bool const is_whole = !Divides && is_integer(factor) && factor != uint64;
  return typed_call{.operands = {month_day_nano_interval, is_whole ? int64 : float64},
                    .results = {month_day_nano_interval},
                    .fails = failure::raised,
                    .adds_nulls = Divides};
}

std::optional<expr> factor_first(operand_list operands, attribute_map const&) {
  if (!is_length(operands[1])) return std::nullopt;
  return jitform::bind("interval_multiply", {operands[1], operands[0]})[0];
}

expr plus_rest(expr const& time, std::optional<expr> const& rest) {
  return rest ? jitform::bind("time_add", {time, *rest})[0] : time;
}

expr plus_months(expr const& time, std::optional<expr> const& months) {
  if (!months) return time;
  expr shifted = jitform::bind("shift_months", {local_time(time), *months})[0];
  if (!is_zoned(logical_type(time))) return shifted;
  // The way there and back would lose the first pass of a repeated hour.
  return call("if", {*months == 0, time, convert(shifted, logical_type(time))});
}

expr plus_days(expr const& time, std::optional<expr> const& days) {
  if (!days) return time;
  data_type const type = logical_type(time);
  return plus_whole_days(time, duration_of(*days * ticks_per_day(type), type.unit()));
}

// The order is that for a constant, in time_arithmetic.cpp.
expr moved(expr const& time, interval_fields const& by) {
  data_type const type = logical_type(time);
  if (!is_zoned(type) || !by.months || !by.days || !by.rest)
    return plus_rest(plus_days(plus_months(time, by.months), by.days), by.rest);
  expr const zero = scalar{0, duration(type.unit())};
  expr const first =
      call("if", {*by.months < 0 || *by.days < 0 || *by.rest < zero, *by.rest, zero});
  return plus_rest(plus_days(plus_months(plus_rest(time, first), by.months), by.days),
                   *by.rest - first);
}

std::optional<expr> move_time(expr const& time, expr const& by, bool backwards) {
  data_type const type = logical_type(time);
  if (!is_interval(logical_type(by)) || !(is_dated(type) || is_time_of_day(type)))
    return std::nullopt;
  time_unit const unit = working_unit(type);
  interval_fields const fields = fields_of(by, unit, backwards);
  if (is_dated(type)) return moved(convert(time, timestamp(unit, type.zone())), fields);
  // Months and days do not move a clock, but a null makes it null.
  return plus_rest(
      time, fields.rest ? *fields.rest : duration_of(interval_field(by, times::nanosecond), unit));
}

std::optional<expr> add_to_time(operand_list operands, attribute_map const&) {
  auto const later = move_time(operands[0], operands[1], false);
  return later ? later : move_time(operands[1], operands[0], false);
}

std::optional<expr> age(operand_list operands, attribute_map const&) {
  std::vector ends{operands.size() == 1 ? call("current_date") : operands[0],
                   null_as_timestamp(operands.back())};
  auto const common = ordering_type(ends);
  if (!common || !(is_dated(*common) || is_text(*common))) return std::nullopt;
  data_type const type = timestamp(working_unit(*common), common->zone());
  if (operands.size() == 1 && is_zoned(type))
    ends[0] = convert(local_time(call("now"), type.zone()), date32);
  for (expr& time : ends) time = local_time(convert(time, type));
  return jitform::bind("calendar_difference", ends)[0];
}

std::optional<typed_call> difference_rule(operand_list operands, attribute_map const&) {
  data_type const type = logical_type(operands[0]);
  if (!is_timestamp(type) || is_zoned(type) || type.unit() != working_unit(type))
    return std::nullopt;
  return typed_call{.operands = {type, type},
                    .results = {month_day_nano_interval},
                    .numbers = {ticks_per_day(type)}};
}

data_type const& target_of(attribute_map const& attributes) {
  return get_attribute<data_type>(attributes, "to");
}

// A literal keeps its days. Text that does not read well is left to fail in the rows that reach it.
std::optional<expr> literal_interval(operand_list operands, attribute_map const& attributes) {
  if (!is_interval(target_of(attributes))) return std::nullopt;
  if (auto const length = interval_of(operands[0])) {
    bool const fits = range_of(int64).holds(1000 * length->micros);
    return fits ? std::optional{interval_constant(*length)} : std::nullopt;
  }
  auto const text = constant_text(operands[0]);
  if (!text) return std::nullopt;
  auto const read = rt::text_to_interval({text->data(), std::ssize(*text)});
  if (read.invalid || read.overflow) return std::nullopt;
  return scalar::from_bytes(std::bit_cast<scalar::storage>(read.value), month_day_nano_interval);
}

template <bool (*From)(data_type const&), bool (*To)(data_type const&)>
std::optional<typed_call> cast_rule(operand_list operands, attribute_map const& attributes) {
  data_type const from = logical_type(operands[0]);
  data_type const to = logical_type(target_of(attributes));
  if (!From(from) || !To(to)) return std::nullopt;
  typed_call typed{
      .operands = {from}, .results = {to}, .fails = cast_failure(attributes, !is_text(to))};
  if (is_duration(from) || is_duration(to))
    typed.numbers = {1'000'000'000 / ticks_per_second((is_duration(to) ? to : from).unit())};
  return typed;
}

constexpr operation rows[] = {
    {.name = "add_to_time",
     .spellings = "+,add",
     .signature = "(x: temporal|interval, y: temporal|interval) -> timestamp|time",
     .expand = add_to_time},
    {.name = "interval_add",
     .spellings = "+,add",
     .form = "{} + {}",
     .signature = "(x: interval, y: interval) -> interval",
     .rule = sum_rule,
     .cost = 1,
     .since = 4,
     .doc = "Months, days and time are each added on their own.",
     .example = "INTERVAL 1 MONTH + to_days(2) = INTERVAL '1 month 2 days'"},
    {.name = "subtract_from_time",
     .spellings = "-,subtract",
     .signature = "(x: temporal, y: interval) -> timestamp|time",
     .expand = [](operand_list x, attribute_map const&) { return move_time(x[0], x[1], true); }},
    {.name = "interval_subtract",
     .spellings = "-,subtract",
     .form = "{} - {}",
     .signature = "(x: interval, y: interval) -> interval",
     .rule = sum_rule,
     .cost = 1,
     .since = 4,
     .doc = "Months, days and time are each subtracted on their own.",
     .example = "(INTERVAL 1 MONTH - to_days(2))::VARCHAR = '1 month -2 days'"},
    {.name = "interval_multiply",
     .spellings = "*,multiply",
     .form = "{} * {}",
     .signature = "(x: interval, factor: number) -> interval",
     .rule = scaling_rule<false>,
     .cost = 5,
     .since = 4,
     .doc = "Either may come first. Part of a month becomes days, at 30 to the month, and part of "
            "a day becomes time. That is rounded to microseconds, unless `x` has nanoseconds.",
     .example = "INTERVAL 1 MONTH * 1.5 = INTERVAL '1 month 15 days'"},
    {.name = "factor_first",
     .spellings = "*,multiply",
     .signature = "(factor: number, y: interval) -> interval",
     .expand = factor_first},
    {.name = "interval_divide",
     .spellings = "/",
     .form = "{} / {}",
     .signature = "(x: interval, divisor: number) -> interval",
     .rule = scaling_rule<true>,
     .cost = 10,
     .since = 4,
     .doc = "`x * (1 / divisor)`. Null for a zero divisor.",
     .example = "INTERVAL 1 MONTH / 2 = INTERVAL 15 DAY"},
    {.name = "age",
     .spellings = "age",
     .signature = "(end: date|timestamp, start: date|timestamp) -> interval; "
                  "(start: date|timestamp) -> interval",
     .expand = age,
     .doc = "The years, months, days and time from `start` to `end`, or to the midnight that began "
            "today. Zoned times are read by their zone's clocks.",
     .example = "age(DATE '2024-04-10', DATE '2022-09-20') = INTERVAL '1 year 6 months 20 days'"},
    {.name = "calendar_difference",
     .form = "age({}, {})",
     .signature = "(end: timestamp, start: timestamp) -> interval where they have no time zone",
     .rule = difference_rule,
     .cost = 10,
     .since = 4},
    {.name = "literal_interval",
     .kind = operation_kind::cast,
     .spellings = "cast",
     .signature = "(x: string|duration) -> interval",
     .expand = literal_interval},
    {.name = "duration_to_interval",
     .kind = operation_kind::cast,
     .spellings = "cast",
     .form = "CAST({} AS type)",
     .signature = "(x: duration) -> interval",
     .attributes = cast_attributes,
     .rule = cast_rule<is_duration, is_interval>,
     .cost = 1,
     .since = 4,
     .doc = "All of it becomes time, with no days.",
     .example = "CAST(INTERVAL 36 HOUR AS INTERVAL)::VARCHAR = '36:00:00'"},
    {.name = "interval_to_duration",
     .kind = operation_kind::cast,
     .spellings = "cast",
     .form = "CAST({} AS type)",
     .signature = "(x: interval) -> duration",
     .attributes = cast_attributes,
     .rule = cast_rule<is_interval, is_duration>,
     .cost = 3,
     .in_duckdb = false,
     .since = 4,
     .invalid = "the interval has months, which have no fixed length",
     .doc = "A day is 24 hours. An interval with months is invalid.",
     .example = "CAST(to_days(2) AS duration[s]) = INTERVAL 48 HOUR"},
};

constexpr operation parsing_rows[] = {
    {.name = "text_to_interval",
     .kind = operation_kind::cast,
     .spellings = "cast",
     .form = "CAST({} AS type)",
     .signature = "(x: string) -> interval",
     .attributes = cast_attributes,
     .rule = cast_rule<is_text, is_interval>,
     .is_costly = true,
     .cost = 50,
     .since = 4,
     .invalid = "the text is not an interval, written like 1 year 2 days or 03:04:05",
     .doc = "Counts with their units, and perhaps a clock.",
     .example = "CAST('1 year' || ' 2 days' AS INTERVAL) = to_years(1) + to_days(2)"},
};

constexpr operation printing_rows[] = {
    {.name = "interval_to_text",
     .kind = operation_kind::cast,
     .spellings = "cast",
     .form = "CAST({} AS type)",
     .signature = "(x: interval) -> string",
     .attributes = cast_attributes,
     .rule = cast_rule<is_interval, is_text>,
     .is_costly = true,
     .uses_scratch = true,
     .cost = 30,
     .since = 4,
     .doc = "Years, months, days and a clock, without those that are zero.",
     .example = "CAST(INTERVAL '14 months 90 minutes' AS VARCHAR) = '1 year 2 months 01:30:00'"},
};

}  // namespace

constinit operation_group const interval_arithmetic{
    .title = interval_title, .runtime_file = "ops/intervals.hpp", .rows = rows};
constinit operation_group const interval_parsing{
    .title = interval_title, .runtime_file = "ops/interval_parse.hpp", .rows = parsing_rows};
constinit operation_group const interval_printing{
    .title = interval_title, .runtime_file = "ops/interval_print.hpp", .rows = printing_rows};

}  // namespace jitform::ops
