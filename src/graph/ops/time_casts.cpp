// Casts among times, and the way between a time and its count since 1970.
#include "graph/bind.hpp"
#include "graph/ops/groups.hpp"
#include "graph/ops/interval.hpp"
#include "graph/ops/time_rules.hpp"

namespace jitform::ops {
namespace {

using enum time_unit;

bool is_castable(data_type const& from, data_type const& to) {
  if (!is_temporal(from) || !is_temporal(to)) return false;
  return kind_of(from) == kind_of(to) || (is_dated(from) && is_dated(to)) ||
         (is_timestamp(from) && is_time_of_day(to));
}

// Down to the coarser unit, which is whole days if either side is a date, then up to the result's.
struct rescaling {
  std::int64_t down;
  std::int64_t up;
};

rescaling rescaling_of(data_type const& from, data_type const& to) {
  std::int64_t const through =
      is_date(from) || is_date(to) ? 1 : std::min(ticks_per_day(from), ticks_per_day(to));
  return {ticks_per_day(from) / through, ticks_per_day(to) / through};
}

bool can_overflow(data_type const& from, data_type const& to, rescaling by) {
  return !range_of(to).holds((range_of(from).min / by.down - (by.down > 1)) * by.up);
}

std::optional<typed_call> cast_rule(operand_list operands, attribute_map const& attributes) {
  data_type const from = logical_type(operands[0]);
  auto const& to = get_attribute<data_type>(attributes, "to");
  if (!is_castable(from, to) || is_zoned(from) != is_zoned(to)) return std::nullopt;
  rescaling const by = rescaling_of(from, to);
  std::int64_t const period = is_timestamp(from) && is_time_of_day(to) ? ticks_per_day(from) : 0;
  return typed_call{.operands = {from},
                    .results = {to},
                    .type_arguments = {to},
                    .numbers = {period, by.down, by.up, !is_duration(from)},
                    .fails = cast_failure(attributes, period == 0 && can_overflow(from, to, by))};
}

std::optional<typed_call> clamped_rule(operand_list operands, attribute_map const& attributes) {
  data_type const from = logical_type(operands[0]);
  auto const& to = get_attribute<data_type>(attributes, "to");
  if (!is_castable(from, to) || is_zoned(from) != is_zoned(to) || from == date64 ||
      !(is_timestamp(to) || is_duration(to)) || rescaling_of(from, to).down != 1) {
    return std::nullopt;
  }
  return typed_call{.operands = {from}, .results = {to}, .numbers = {rescaling_of(from, to).up}};
}

std::optional<expr> zoned_cast(operand_list operands, attribute_map const& attributes) {
  data_type const from = logical_type(operands[0]);
  auto const& to = get_attribute<data_type>(attributes, "to");
  if (!is_castable(from, to)) return std::nullopt;
  auto const local_as = [&](expr const& local, data_type const& type) {
    attribute_map step = attributes;
    step["to"] = type;
    return logical_type(local) == type ? local : call("cast", {local}, step);
  };
  if (is_zoned(from)) return local_as(local_time(operands[0], from.zone(), attributes), to);
  return zoned_time(local_as(operands[0], timestamp(to.unit())), to.zone(), attributes);
}

std::optional<typed_call> count_rule(operand_list operands, attribute_map const& attributes) {
  data_type const from = calendar_type(operands[0]);
  auto const per_second = get_attribute<std::int64_t>(attributes, "per_second");
  for (time_unit const unit : {second, millisecond, microsecond, nanosecond}) {
    if (!is_temporal(from) || ticks_per_second(unit) != per_second) continue;
    rescaling const by = rescaling_of(from, duration(unit));
    return typed_call{.operands = {from},
                      .results = {int64},
                      .numbers = {by.down, by.up, !is_duration(from)},
                      .fails = raised_if(can_overflow(from, int64, by))};
  }
  return std::nullopt;
}

std::optional<typed_call> from_count_rule(operand_list operands, attribute_map const& attributes) {
  auto const& type = get_attribute<data_type>(attributes, "type");
  if (!integer_type(operands) || !is_temporal(type)) return std::nullopt;
  return typed_call{.operands = {bit_width(type) == 32 ? int32 : int64}, .results = {type}};
}

std::optional<expr> from_epoch(operand_list operands, data_type const& type) {
  if (!integer_type(operands)) return std::nullopt;
  return jitform::bind("from_epoch", operands, {{"type", type}})[0];
}

template <time_unit Unit>
std::optional<expr> timestamp_of_count(operand_list operands, attribute_map const&) {
  auto const exact = from_epoch(operands, timestamp(Unit));
  return exact ? std::optional{convert(*exact, timestamp(working_unit(exact->type())))} : exact;
}

template <time_unit Unit>
std::optional<expr> either_way(operand_list operands, attribute_map const& attributes) {
  if (is_interval(logical_type(operands[0]))) return interval_count(operands[0], Unit);
  if (is_temporal(logical_type(operands[0]))) return epoch_count(operands[0], Unit);
  return timestamp_of_count<Unit>(operands, attributes);
}

std::optional<expr> to_timestamp(operand_list operands, attribute_map const&) {
  if (!float_type(operands)) return std::nullopt;
  expr const micros = cast(convert(operands[0], float64) * 1e6, int64);
  return from_epoch({&micros, 1}, timestamp(microsecond, "UTC"));
}

constexpr signature time_or_count =
    "(x: temporal|interval) -> int64; (count: integer) -> timestamp";

constexpr operation rows[] = {
    {.name = "time_cast",
     .kind = operation_kind::cast,
     .spellings = "cast",
     .form = "CAST({} AS type)",
     .signature = "(x: date|timestamp) -> date|timestamp; "
                  "(x: time|timestamp) -> time; "
                  "(x: duration) -> duration",
     .attributes = cast_attributes,
     .rule = cast_rule,
     .doc = "A coarser unit floors, but cuts a duration toward zero. Between a zoned time and any "
            "other, the zone's clocks apply.",
     .example = "CAST(TIMESTAMP '1969-12-31 23:59:59' AS DATE) = DATE '1969-12-31'"},
    {.name = "zoned_cast",
     .kind = operation_kind::cast,
     .spellings = "cast",
     .signature = "(x: temporal) -> temporal",
     .expand = zoned_cast},
    {.name = "clamped_time_cast",
     .kind = operation_kind::cast,
     .form = "CAST({} AS type)",
     .signature = "(x: temporal) -> timestamp|duration where the result's unit is no coarser",
     .attributes = "to:type,implicit:flag",
     .rule = clamped_rule,
     .since = 4},
    {.name = "epoch_count",
     .form = "epoch({}) * {per_second}",
     .signature = "(x: temporal) -> int64",
     .attributes = "per_second:integer",
     .rule = count_rule},
    {.name = "from_epoch",
     .signature = "(count: integer) -> temporal",
     .attributes = "type:type",
     .rule = from_count_rule},
    {.name = "epoch_ms",
     .spellings = "epoch_ms",
     .signature = time_or_count,
     .expand = either_way<millisecond>,
     .doc = "The whole milliseconds since 1970, since midnight, or in a duration or an interval, "
            "whose "
            "months have 30 days. Of an integer, the timestamp that many after 1970.",
     .example = "epoch_ms(TIMESTAMP '1970-01-01 00:00:01.5') = 1500"},
    {.name = "epoch_us",
     .spellings = "epoch_us",
     .signature = time_or_count,
     .expand = either_way<microsecond>,
     .doc = "`epoch_ms`, in microseconds.",
     .example = "epoch_us(TIMESTAMP '1970-01-01 00:00:01.5') = 1500000"},
    {.name = "epoch_ns",
     .spellings = "epoch_ns",
     .signature = time_or_count,
     .expand = either_way<nanosecond>,
     .doc = "`epoch_ms`, in nanoseconds.",
     .example = "epoch_ns(TIMESTAMP '1970-01-01 00:00:01.5') = 1500000000"},
    {.name = "date_of_count",
     .spellings = "make_date",
     .signature = "(days: integer) -> date32",
     .expand = [](operand_list x, attribute_map const&) { return from_epoch(x, date32); },
     .doc = "The date that many days after 1970.",
     .example = "make_date(31) = DATE '1970-02-01'"},
    {.name = "make_timestamp_ms",
     .spellings = "make_timestamp_ms",
     .signature = "(milliseconds: integer) -> timestamp",
     .expand = timestamp_of_count<millisecond>,
     .doc = "The timestamp that many milliseconds after 1970.",
     .example = "make_timestamp_ms(1500) = TIMESTAMP '1970-01-01 00:00:01.5'"},
    {.name = "timestamp_of_count",
     .spellings = "make_timestamp",
     .signature = "(microseconds: integer) -> timestamp",
     .expand = timestamp_of_count<microsecond>,
     .doc = "The timestamp that many microseconds after 1970.",
     .example = "make_timestamp(1500000) = TIMESTAMP '1970-01-01 00:00:01.5'"},
    {.name = "make_timestamp_ns",
     .spellings = "make_timestamp_ns",
     .signature = "(nanoseconds: integer) -> timestamp",
     .expand = timestamp_of_count<nanosecond>,
     .doc = "The timestamp that many nanoseconds after 1970.",
     .example = "make_timestamp_ns(1500000000) = TIMESTAMP '1970-01-01 00:00:01.5'"},
    {.name = "to_timestamp",
     .spellings = "to_timestamp",
     .signature = "(seconds: number) -> timestamp",
     .expand = to_timestamp,
     .doc = "The time in UTC that many seconds after 1970, to the nearest microsecond.",
     .example = "to_timestamp(1.5) = TIMESTAMPTZ '1970-01-01 00:00:01.5Z'"},
};

}  // namespace

expr epoch_count(expr const& value, time_unit unit) {
  return jitform::bind("epoch_count", {value}, {{"per_second", ticks_per_second(unit)}})[0];
}

expr duration_of(expr const& count, time_unit unit) {
  return jitform::bind("from_epoch", {count}, {{"type", duration(unit)}})[0];
}

constinit operation_group const time_casts{
    .title = time_title, .runtime_file = "ops/time_casts.hpp", .rows = rows};

}  // namespace jitform::ops
