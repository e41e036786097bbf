// Making an interval out of a count of some unit, and taking one apart.
#include "graph/ops/groups.hpp"
#include "graph/ops/interval.hpp"
#include "graph/ops/time_rules.hpp"

namespace jitform::ops {
namespace {

using namespace times;

// So many of one of the three fields.
struct unit_size {
  part field;
  std::int64_t size;
};

std::optional<unit_size> unit_size_of(part unit) {
  constexpr std::int64_t one_second = 1'000'000'000;
  switch (unit) {
    case millennium: return unit_size{month, 12'000};
    case century: return unit_size{month, 1200};
    case decade: return unit_size{month, 120};
    case year: return unit_size{month, 12};
    case quarter: return unit_size{month, 3};
    case month: return unit_size{month, 1};
    case week: return unit_size{day, 7};
    case day: return unit_size{day, 1};
    case hour: return unit_size{nanosecond, 3600 * one_second};
    case minute: return unit_size{nanosecond, 60 * one_second};
    case second: return unit_size{nanosecond, one_second};
    case millisecond: return unit_size{nanosecond, 1'000'000};
    case microsecond: return unit_size{nanosecond, 1000};
    case nanosecond: return unit_size{nanosecond, 1};
    default: return std::nullopt;
  }
}

unit_size unit_named(std::string_view name) {
  if (auto const found = unit_size_of(part_named(name, "interval"))) return *found;
  fail(error_code::type, "'{}' is no unit of an interval", name);
}

unit_size unit_of(attribute_map const& attributes) {
  return unit_named(get_attribute<std::string>(attributes, "unit"));
}

void pass_unit(operand_list, attribute_map const& attributes, typed_call& typed) {
  auto const [field, size] = unit_of(attributes);
  for (part const each : {month, day, nanosecond})
    typed.numbers.push_back(each == field ? size : 0);
}

void pass_field(operand_list, attribute_map const& attributes, typed_call& typed) {
  typed.numbers = {unit_of(attributes).field};
}

expr divided(expr const& count, std::int64_t size) {
  return size == 1 ? count : call("//", {count, size});
}

expr scaled(expr const& count, std::int64_t size) { return size == 1 ? count : count * size; }

expr so_many(expr const& count, part unit) {
  return jitform::bind("to_interval", {count}, {{"unit", name_of(unit)}})[0];
}

// Seconds and milliseconds keep a fraction, to the microsecond. The other units drop it.
expr counted(expr const& count, part unit) {
  if (is_integer(logical_type(count))) return so_many(count, unit);
  expr const real = convert(count, float64);
  if (unit != second && unit != millisecond)
    return so_many(convert(call("trunc", {real}), int64), unit);
  return so_many(convert(real * (unit == second ? 1e6 : 1e3), int64), microsecond);
}

std::optional<expr> counted_interval(operand_list operands, attribute_map const&) {
  return counted(operands[0], part_named(literal_text(operands[1], "the unit"), "interval"));
}

constexpr signature maker_signature(part unit) {
  if (unit == second || unit == millisecond) return "(count: number) -> interval";
  return "(count: integer) -> interval";
}

template <part Unit>
constexpr operation maker(std::string_view name, std::string_view doc, std::string_view example) {
  return {.name = name,
          .spellings = name,
          .signature = maker_signature(Unit),
          .expand = [](operand_list x,
                       attribute_map const&) { return std::optional{counted(x[0], Unit)}; },
          .doc = doc,
          .example = example};
}

std::optional<expr> normalized(operand_list operands, attribute_map const&) {
  constexpr std::int64_t one_day = 1000 * micros_per_day;
  expr const value = convert(operands[0], month_day_nano_interval);
  expr const nanos = interval_field(value, nanosecond);
  expr const days = interval_field(value, day) + divided(nanos, one_day);
  return so_many(interval_field(value, month) + divided(days, 30), month) +
         so_many(days % 30, day) + so_many(nanos % one_day, nanosecond);
}

constexpr operation rows[] = {
    {.name = "counted_interval",
     .spellings = "interval",
     .signature = "(count: number|string, unit: constant string) -> interval",
     .expand = counted_interval},
    {.name = "to_interval",
     .form = "({}) * INTERVAL 1 {unit}",
     .signature = "(count: integer as int64) -> interval or error",
     .attributes = "unit:text",
     .sample_texts = "day",
     .refine = pass_unit,
     .cost = 1,
     .since = 4},
    {.name = "interval_field",
     .form = "date_part({unit}, {})",
     .signature = "(x: interval) -> int64",
     .attributes = "unit:text",
     .sample_texts = "day",
     .refine = pass_field,
     .since = 4},
    maker<millennium>("to_millennia", "An interval of that many times 1,000 years.",
                      "to_millennia(2) = INTERVAL 2000 YEAR"),
    maker<century>("to_centuries", "An interval of that many times 100 years.",
                   "to_centuries(2) = INTERVAL 200 YEAR"),
    maker<decade>("to_decades", "An interval of that many times 10 years.",
                  "to_decades(2) = INTERVAL 20 YEAR"),
    maker<year>("to_years", "An interval of that many years.", "to_years(2) = INTERVAL 24 MONTH"),
    maker<quarter>("to_quarters", "An interval of that many times 3 months.",
                   "to_quarters(2) = INTERVAL 6 MONTH"),
    maker<month>("to_months", "An interval of that many months: `INTERVAL (count) MONTH`.",
                 "to_months(14) = INTERVAL '1 year 2 months'"),
    maker<week>("to_weeks", "An interval of that many times 7 days.",
                "to_weeks(2) = INTERVAL 14 DAY"),
    maker<day>("to_days", "An interval of that many days.", "to_days(2) = INTERVAL 2 DAY"),
    maker<hour>("to_hours", "An interval of that many hours.", "to_hours(2) = INTERVAL 2 HOUR"),
    maker<minute>("to_minutes", "An interval of that many minutes.",
                  "to_minutes(120) = INTERVAL 2 HOUR"),
    maker<second>("to_seconds", "An interval of that many seconds, to the nearest microsecond.",
                  "to_seconds(1.5) = INTERVAL 1500 MILLISECOND"),
    maker<millisecond>("to_milliseconds",
                       "An interval of that many milliseconds, to the nearest microsecond.",
                       "to_milliseconds(1.5) = INTERVAL 1500 MICROSECOND"),
    maker<microsecond>("to_microseconds", "An interval of that many microseconds.",
                       "to_microseconds(2000) = INTERVAL 2 MILLISECOND"),
    {.name = "normalized_interval",
     .spellings = "normalized_interval",
     .signature = "(x: interval) -> interval",
     .expand = normalized,
     .doc = "With each 24 hours carried into a day, and each 30 days into a month.",
     .example = "normalized_interval(INTERVAL '45 days 50 hours')::VARCHAR = "
                "'1 month 17 days 02:00:00'"},
};

}  // namespace

expr interval_field(expr const& value, times::part field) {
  return jitform::bind("interval_field", {value}, {{"unit", name_of(field)}})[0];
}

std::optional<expr> interval_part(expr const& value, times::part part) {
  if (part == epoch) {
    // As in DuckDB, a year counts 365.25 days here.
    expr const months = interval_field(value, month);
    expr const nanos = interval_field(value, nanosecond);
    expr const seconds =
        divided(months, 12) * 31'557'600 + (months % 12 * 30 + interval_field(value, day)) * 86'400;
    return seconds + (divided(nanos, 1000) / 1e6 + nanos % 1000 / 1e9);
  }
  auto const unit = unit_size_of(part);
  if (!unit || part == week) return std::nullopt;
  expr count = interval_field(value, unit->field);
  if (unit->field == month) count = cast(count, int32);  // It fits, and is divided sooner.
  if (part == quarter || part == month) count = count % 12;
  if (part >= minute) count = count % unit_size_of(part == minute ? hour : minute)->size;
  return cast(part == quarter ? divided(count, 3) + 1 : divided(count, unit->size), int64);
}

expr interval_count(expr const& value, time_unit unit) {
  expr const days = interval_field(value, month) * 30 + interval_field(value, day);
  return days * ticks_per_day(duration(unit)) +
         divided(interval_field(value, nanosecond), 1'000'000'000 / ticks_per_second(unit));
}

expr truncated_interval(expr const& value, times::part part) {
  auto const [field, size] = *unit_size_of(part == iso_year ? year : part);
  expr const count = interval_field(value, field);
  expr kept = so_many(count - count % size, field);
  for (times::part const coarser : {month, day}) {
    if (coarser < field) kept = kept + so_many(interval_field(value, coarser), coarser);
  }
  return kept;
}

// A count that was made an interval only to move a time does so directly. That is quicker, and
// microseconds then reach beyond the 292 years that an interval's nanoseconds can hold.
interval_fields fields_of(expr const& value, time_unit unit, bool negated) {
  std::int64_t const tick = 1'000'000'000 / ticks_per_second(unit);
  interval_fields fields;
  auto const set = [&](times::part field, expr const& count) {
    expr const ahead = negated ? -count : count;
    if (field == month) fields.months = ahead;
    if (field == day) fields.days = ahead;
    if (field == nanosecond) fields.rest = duration_of(ahead, unit);
  };
  if (value.primitive() == "to_interval") {
    auto const [field, size] = unit_of(value.attributes());
    if (field != nanosecond || size >= tick) {
      set(field, scaled(value.operands().front(), field == nanosecond ? size / tick : size));
      return fields;
    }
  }
  set(month, interval_field(value, month));
  set(day, interval_field(value, day));
  set(nanosecond, divided(interval_field(value, nanosecond), tick));
  return fields;
}

constinit operation_group const interval_parts{
    .title = interval_title, .runtime_file = "ops/intervals.hpp", .rows = rows};

}  // namespace jitform::ops
