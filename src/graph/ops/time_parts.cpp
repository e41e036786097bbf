// The parts of a time: date_part, which EXTRACT also becomes, and a shorthand function for each.
#include "graph/ops/constant_texts.hpp"
#include "graph/ops/groups.hpp"
#include "graph/ops/interval.hpp"
#include "graph/ops/time_rules.hpp"

namespace jitform::ops {
namespace {

bool has_part(data_type const& type, times::part part) {
  if (is_dated(type)) return is_timestamp(type) || part < times::zone_offset;
  bool const of_clock = part >= times::hour && part <= times::nanosecond;
  return of_clock || part == times::epoch || (is_duration(type) && part == times::day);
}

std::optional<typed_call> part_rule(operand_list operands, attribute_map const& attributes) {
  data_type const type = calendar_type(operands[0]);
  times::part const part = part_named(get_attribute<std::string>(attributes, "part"), "date_part");
  if (!is_temporal(type) || !has_part(type, part) || part >= times::zone_offset ||
      (is_zoned(type) && part != times::epoch)) {
    return std::nullopt;
  }
  data_type const result = part == times::epoch || part == times::julian ? float64 : int64;
  return typed_call{.operands = {type},
                    .results = {result},
                    .type_arguments = {result, day_number_type(type)},
                    .numbers = {part, kind_of(type), ticks_per_day(type)}};
}

std::optional<expr> part_of(expr const& given, times::part part) {
  expr const value = null_as_timestamp(given);
  data_type const type = logical_type(value);
  if (!is_temporal(type) && !is_interval(type)) return std::nullopt;
  if (auto found = is_interval(type) ? interval_part(value, part) : std::nullopt) return found;
  if (is_interval(type) || !has_part(type, part)) {
    fail(error_code::type, "{} has no part '{}'", to_string(type), name_of(part));
  }
  if (part < times::zone_offset) {
    expr const seen = part == times::epoch ? value : local_time(value);
    return jitform::bind("time_part", {seen}, {{"part", name_of(part)}})[0];
  }
  expr const offset = utc_offset(is_zoned(type) ? value : zoned_time(value, "UTC"));
  if (part == times::zone_offset) return offset;
  return part == times::zone_hour ? call("//", {offset, 3600}) : call("//", {offset, 60}) % 60;
}

std::optional<expr> date_part(operand_list operands, attribute_map const&) {
  if (is_text(logical_type(operands[0])) || is_null(logical_type(operands[0]))) {
    return by_part(operands[0], "date_part", [&](times::part part) {
      bool const is_float = part == times::epoch || part == times::julian;
      return is_float && !constant_text(operands[0]) ? std::nullopt : part_of(operands[1], part);
    });
  }
  std::vector const names = constant_texts(operands[0], "the parts");
  std::vector<expr> parts;
  for (std::string const& name : names) {
    std::optional const part = part_of(operands[1], part_named(name, "date_part"));
    if (!part) return std::nullopt;
    parts.push_back(*part);
  }
  return only_with(presence(operands[1]), make_struct(names, parts));
}

constexpr signature shorthand_signature(times::part part) {
  if (part == times::epoch) return "(x: temporal|interval) -> float64";
  if (part == times::julian) return "(x: date|timestamp) -> float64";
  if (part == times::day) return "(x: date|timestamp|duration|interval) -> int64";
  if (part >= times::hour && part <= times::nanosecond) return "(x: temporal|interval) -> int64";
  if (part <= times::month && part != times::iso_year)
    return "(x: date|timestamp|interval) -> int64";
  if (part >= times::zone_offset) return "(x: timestamp) -> int64";
  return "(x: date|timestamp) -> int64";
}

template <times::part Part>
constexpr operation shorthand(std::string_view spellings, std::string_view doc,
                              std::string_view example) {
  return {.name = spellings.substr(0, spellings.find(',')),
          .spellings = spellings,
          .signature = shorthand_signature(Part),
          .expand = [](operand_list x, attribute_map const&) { return part_of(x[0], Part); },
          .doc = doc,
          .example = example};
}

using namespace times;

constexpr operation rows[] = {
    {.name = "date_part",
     .spellings = "date_part,datepart",
     .signature = "(part: string, x: temporal|interval) -> int64|float64; "
                  "(parts: constant list, x: temporal|interval) -> struct",
     .expand = date_part,
     .doc = "Also `EXTRACT(part FROM x)`. The parts are named like `year` and the other functions "
            "for one part, with plurals and "
            "short forms like 'mon', 'dow' and 'ms'. A zoned time is read by its zone's clocks. "
            "An interval's years and months come from its months, and its hours from its time, "
            "which may be over 23. A list of parts gives a struct with a field for each. Only a "
            "literal can be 'epoch' or 'julian'.",
     .example = "date_part('month', DATE '2024-02-03') = 2"},
    {.name = "time_part",
     .form = "date_part({part}, {})",
     .signature = "(x: temporal) -> int64|float64 where it has that part and no time zone",
     .attributes = "part:text",
     .sample_texts = "hour,epoch",
     .rule = part_rule,
     .cost = 0.5},
    shorthand<millennium>("millennium", "Counted from the year 1.",
                          "millennium(DATE '2000-12-31') = 2"),
    shorthand<century>("century", "Counted from the year 1.", "century(DATE '2001-01-01') = 21"),
    shorthand<decade>("decade", "The year without its last digit.",
                      "decade(DATE '2024-02-03') = 202"),
    shorthand<year>("year", "The year; 1 BC is 0.", "year(DATE '2024-02-03') = 2024"),
    shorthand<era>("era", "1 from the year 1 on, else 0.", "era(DATE '2024-02-03') = 1"),
    shorthand<quarter>("quarter", "1 to 4.", "quarter(DATE '2024-04-01') = 2"),
    shorthand<month>("month", "1 to 12.", "month(DATE '2024-02-03') = 2"),
    shorthand<day>("day,dayofmonth", "1 to 31; of a duration, its whole days.",
                   "day(DATE '2024-02-03') = 3"),
    shorthand<day_of_year>("dayofyear", "1 to 366.", "dayofyear(DATE '2024-02-03') = 34"),
    shorthand<day_of_week>("dayofweek,weekday", "Sunday is 0.", "dayofweek(DATE '2024-02-04') = 0"),
    shorthand<iso_day_of_week>("isodow", "Monday is 1, and Sunday 7.",
                               "isodow(DATE '2024-02-04') = 7"),
    shorthand<week>("week,weekofyear", "The ISO week, 1 to 53.", "week(DATE '2021-01-01') = 53"),
    shorthand<iso_year>("isoyear", "The year of the ISO week.",
                        "isoyear(DATE '2021-01-01') = 2020"),
    shorthand<year_week>("yearweek", "The ISO year and week.",
                         "yearweek(DATE '2021-01-01') = 202053"),
    shorthand<hour>("hour", "0 to 23. The parts of a duration have its sign.",
                    "hour(TIME '04:05:06') = 4"),
    shorthand<minute>("minute", "0 to 59.", "minute(TIME '04:05:06') = 5"),
    shorthand<second>("second", "0 to 59.", "second(TIME '04:05:06.5') = 6"),
    shorthand<millisecond>("millisecond", "Since the minute began.",
                           "millisecond(TIME '04:05:06.5') = 6500"),
    shorthand<microsecond>("microsecond", "Since the minute began.",
                           "microsecond(TIME '04:05:06.5') = 6500000"),
    shorthand<nanosecond>("nanosecond", "Since the minute began.",
                          "nanosecond(TIME '04:05:06.5') = 6500000000"),
    shorthand<epoch>("epoch",
                     "The seconds since 1970, since midnight, or in a duration or an interval, as "
                     "a float64. An interval's years have 365.25 days, and its further months 30.",
                     "epoch(TIMESTAMP '1970-01-01 00:00:01.5') = 1.5"),
    shorthand<julian>("julian", "The Julian day, with a fraction from midnight, as a float64.",
                      "julian(DATE '1970-01-01') = 2440588"),
    shorthand<zone_offset>("timezone", "The seconds by which its zone is ahead of UTC.",
                           "timezone(TIMESTAMPTZ '2024-02-03 04:05:06Z') = 0"),
    shorthand<zone_hour>("timezone_hour", "The hours of its zone's offset from UTC.",
                         "timezone_hour(TIMESTAMPTZ '2024-02-03 04:05:06Z') = 0"),
    shorthand<zone_minute>("timezone_minute", "The minutes of its zone's offset from UTC.",
                           "timezone_minute(TIMESTAMPTZ '2024-02-03 04:05:06Z') = 0"),
};

}  // namespace

constinit operation_group const time_parts{
    .title = time_title, .runtime_file = "ops/time_calendar.hpp", .rows = rows};

}  // namespace jitform::ops
