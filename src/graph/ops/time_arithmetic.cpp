// Sums and differences of dates, times, durations and constant intervals.
#include "graph/bind.hpp"
#include "graph/ops/groups.hpp"
#include "graph/ops/interval.hpp"
#include "graph/ops/time_rules.hpp"
#include "host/zones.hpp"

#include <algorithm>

namespace jitform::ops {
namespace {

typed_call checked(data_type const& a, data_type const& b, data_type const& result) {
  std::int64_t const period = is_time_of_day(result) ? ticks_per_day(result) : 0;
  return {.operands = {a, b},
          .results = {result},
          .type_arguments = {result},
          .numbers = {period},
          .fails = raised_if(period == 0)};
}

// A time `a`, moved either way by `b`. NULL stands for whatever could move it.
std::optional<typed_call> moved(data_type const& a, data_type const& b) {
  if (is_date(a) && (is_integer(b) || is_null(b))) {
    bool const is_narrow = is_null(b) || range_of(int32).holds(range_of(b).max);
    return checked(date32, is_narrow ? int32 : int64, date32);
  }
  if (!is_temporal(a) || !(is_duration(b) || is_null(b))) return std::nullopt;
  if (is_duration(a)) {
    data_type const finer = duration(std::max(a.unit(), b.unit()));
    return checked(finer, finer, finer);
  }
  time_unit const unit = std::max(working_unit(a), b.unit());
  data_type const result = is_dated(a) ? timestamp(unit, a.zone()) : time_of_day(unit);
  return checked(result, duration(unit), result);
}

std::optional<typed_call> sum_rule(operand_list operands, attribute_map const&) {
  data_type const a = logical_type(operands[0]);
  data_type const b = logical_type(operands[1]);
  if (auto typed = moved(a, b)) return typed;
  auto typed = moved(b, a);
  if (typed) std::swap(typed->operands[0], typed->operands[1]);
  return typed;
}

std::optional<typed_call> difference_rule(operand_list operands, attribute_map const&) {
  data_type const a = logical_type(operands[0]);
  data_type const b = logical_type(operands[1]);
  if (auto typed = moved(a, b)) return typed;
  if (is_null(a) && is_duration(b)) return checked(b, b, b);
  auto const both = ordering_type(operands);
  if (!both || !is_dated(*both)) return std::nullopt;
  if (is_timestamp(*both)) return checked(*both, *both, duration(both->unit()));
  typed_call typed = checked(date32, date32, int64);
  typed.fails = failure::impossible;
  return typed;
}

template <bool Divides>
std::optional<typed_call> scaling_rule(operand_list operands, attribute_map const&) {
  std::size_t const at = Divides || is_duration(logical_type(operands[0])) ? 0 : 1;
  data_type const type = logical_type(operands[at]);
  if (!is_duration(type) || !integer_type(operands.subspan(1 - at, 1))) return std::nullopt;
  data_type const result = Divides ? duration(working_unit(type)) : type;
  typed_call typed{.operands = {int64, int64},
                   .results = {result},
                   .fails = failure::raised,
                   .adds_nulls = Divides};
  typed.operands[at] = result;
  return typed;
}

expr plus_months(expr const& local, int128 months) {
  if (months == 0) return local;
  return jitform::bind("add_months", {local}, {{"months", static_cast<std::int64_t>(months)}})[0];
}

expr plus_micros(expr const& time, int128 micros) {
  if (micros == 0) return time;
  return jitform::bind("time_add", {time, scalar{micros, duration(time_unit::microsecond)}})[0];
}

expr plus_days(expr const& time, int128 days) {
  if (days == 0) return time;
  return plus_whole_days(time, scalar{days * micros_per_day, duration(time_unit::microsecond)});
}

// Months and then days go by the zone's clocks. The rest is elapsed time, which as in DuckDB comes
// last, or first if any part is negative.
expr plus_in_zone(expr const& time, interval const& by) {
  int128 const first = by.months < 0 || by.days < 0 || by.micros < 0 ? by.micros : 0;
  expr at = plus_micros(time, first);
  if (by.months != 0) at = convert(plus_months(local_time(at), by.months), logical_type(time));
  return plus_micros(plus_days(at, by.days), by.micros - first);
}

// Of constants. The result is typed as a literal would be, unless an operand is an interval that
// as a literal would be a duration.
expr worked_out(operand_list operands, interval const& length) {
  bool const stays = std::ranges::any_of(operands, [](expr const& operand) {
    return is_interval(operand.type()) && interval_of(operand).value().months == 0;
  });
  return stays ? interval_constant(length) : interval_value(length);
}

std::optional<expr> plus(operand_list operands, expr const& time, interval const& by) {
  if (auto const other = interval_of(time)) return worked_out(operands, *other + by);
  if (!by.fits()) fail(error_code::overflow, "the interval is too long");
  data_type const type = logical_type(time);
  if (is_time_of_day(type))
    return plus_micros(convert(time, time_of_day(working_unit(type))), by.micros);
  if (!is_dated(type)) return std::nullopt;
  expr const start = convert(time, timestamp(working_unit(type), type.zone()));
  if (is_zoned(type)) return plus_in_zone(start, by);
  return plus_micros(plus_months(start, by.months), by.days * micros_per_day + by.micros);
}

// A multiple of literals like `INTERVAL 1 DAY`, or a choice among them, is a duration. Added to a
// time in a zone it still counts days, so it is worked out again as an interval.
class calendar_length {
 public:
  static std::optional<expr> to_move(expr const& time, expr const& length) {
    if (!is_zoned(logical_type(time)) || !is_duration(length.type())) return std::nullopt;
    calendar_length finder;
    expr made = finder.of(length);
    return finder.has_days_ ? std::optional{std::move(made)} : std::nullopt;
  }

  expr of(expr const& length) {
    constexpr int most_nodes = 1000;  // They may be shared, and this recurses.
    if (auto const literal = interval_of(length)) {
      has_days_ |= literal->days != 0;
      return interval_constant(*literal);
    }
    std::string_view const name = maker_of(length).op->name;
    bool const is_choice = name == "if_else" || name == "if_null";
    if (++nodes_ > most_nodes || !(is_choice || name == "duration_multiply"))
      return cast(length, month_day_nano_interval);
    std::vector<expr> operands = length.operands();
    for (expr& operand : operands) operand = is_duration(operand.type()) ? of(operand) : operand;
    return is_choice ? jitform::bind(name, operands).front() : operands[0] * operands[1];
  }

 private:
  bool has_days_ = false;
  int nodes_ = 0;
};

std::optional<expr> add_interval(operand_list operands, attribute_map const&) {
  for (std::size_t const at : {1U, 0U}) {
    expr const& other = operands[1 - at];
    if (auto const by = interval_of(operands[at])) return plus(operands, other, *by);
    if (auto const by = calendar_length::to_move(other, operands[at])) return other + *by;
    if (is_literal(operands[at]) && is_text(operands[at].type()) &&
        is_timestamp(logical_type(other))) {
      return plus(operands, other, interval_from(constant_of(operands[at])->text()));
    }
  }
  return std::nullopt;
}

std::optional<expr> subtract_interval(operand_list operands, attribute_map const&) {
  if (auto const by = interval_of(operands[1])) return plus(operands, operands[0], *by * -1);
  auto const by = calendar_length::to_move(operands[0], operands[1]);
  return by ? std::optional{operands[0] - *by} : std::nullopt;
}

std::optional<expr> multiply_interval(operand_list operands, attribute_map const&) {
  for (std::size_t const at : {0U, 1U}) {
    auto const length = interval_of(operands[at]);
    scalar const* const factor = constant_of(operands[1 - at]);
    if (length && factor != nullptr && !factor->is_null() && is_signed(factor->type())) {
      return worked_out(operands, *length * factor->count());
    }
  }
  return std::nullopt;
}

std::optional<expr> date_at_time(operand_list operands, attribute_map const&) {
  for (std::size_t const at : {0U, 1U}) {
    data_type const clock = logical_type(operands[1 - at]);
    if (!is_date(logical_type(operands[at])) || !is_time_of_day(clock)) continue;
    time_unit const unit = working_unit(clock);
    return operands[at] + duration_of(epoch_count(operands[1 - at], unit), unit);
  }
  return std::nullopt;
}

std::optional<expr> negate(operand_list operands, attribute_map const&) {
  if (auto const length = interval_of(operands[0])) return worked_out(operands, *length * -1);
  data_type const type = logical_type(operands[0]);
  if (is_interval(type)) return operands[0] * -1;
  return is_duration(type) ? std::optional{expr{scalar{0, type}} - operands[0]} : std::nullopt;
}

std::optional<expr> interval_literal(operand_list operands, attribute_map const&) {
  return interval_value(interval_from(literal_text(operands[0], "an interval")));
}

constexpr operation interval_rows[] = {
    {.name = "interval",
     .spellings = "interval",
     .form = "INTERVAL {}",
     .signature = "(text: constant string) -> duration|interval",
     .expand = interval_literal,
     .doc =
         "`INTERVAL 3 MONTH`, `INTERVAL '1 year 2 days'` or, of any count, `INTERVAL (n) DAY`. "
         "Added to a time, months clamp to the month's end, and in a zone days follow its clocks. "
         "A literal without months is a duration.",
     .example = "DATE '2024-01-31' + INTERVAL 1 MONTH = TIMESTAMP '2024-02-29 00:00:00'"},
};

constexpr operation rows[] = {
    {.name = "add_interval",
     .spellings = "+,add",
     .signature = "(x: temporal|interval, y: temporal|interval) -> temporal|interval",
     .expand = add_interval},
    {.name = "date_at_time",
     .spellings = "+,add",
     .signature = "(x: date|time, y: date|time) -> timestamp",
     .expand = date_at_time},
    {.name = "time_add",
     .spellings = "+,add",
     .form = "{} + {}",
     .signature = "(x: date, days: integer) -> date32; "
                  "(days: integer, y: date) -> date32; "
                  "(x: date, y: time) -> timestamp; "
                  "(x: temporal, y: duration|interval) -> temporal; "
                  "(x: duration|interval, y: temporal) -> temporal",
     .rule = sum_rule,
     .doc = "A date plus an integer is a date, and plus anything else a timestamp. A time of day "
            "goes round the clock.",
     .example = "DATE '2024-02-28' + 2 = DATE '2024-03-01'"},
    {.name = "subtract_interval",
     .spellings = "-,subtract",
     .signature = "(x: temporal|interval, y: temporal|interval) -> temporal|interval",
     .expand = subtract_interval},
    {.name = "time_subtract",
     .spellings = "-,subtract",
     .form = "{} - {}",
     .signature = "(x: date, y: date) -> int64; "
                  "(x: date|timestamp, y: date|timestamp) -> duration; "
                  "(x: date, days: integer) -> date32; "
                  "(x: temporal, y: duration|interval) -> temporal",
     .rule = difference_rule,
     .doc = "Dates differ by an int64 of days, and timestamps by a duration in the finer unit.",
     .example = "DATE '2024-03-01' - DATE '2024-02-01' = 29"},
    {.name = "duration_negate",
     .spellings = "-",
     .form = "-{}",
     .signature = "(x: duration) -> duration; (x: interval) -> interval",
     .expand = negate,
     .doc = "The opposite.",
     .example = "-INTERVAL 1 HOUR = INTERVAL '-60 minutes'"},
    {.name = "multiply_interval",
     .spellings = "*,multiply",
     .signature = "(x: interval, factor: integer) -> duration|interval; "
                  "(factor: integer, y: interval) -> duration|interval",
     .expand = multiply_interval},
    {.name = "duration_multiply",
     .spellings = "*,multiply",
     .form = "{} * {}",
     .signature = "(x: duration, factor: integer) -> duration; "
                  "(factor: integer, y: duration) -> duration",
     .rule = scaling_rule<false>,
     .doc = "That many times as long.",
     .example = "INTERVAL 20 MINUTE * 3 = INTERVAL 1 HOUR"},
    {.name = "duration_divide",
     .spellings = "/",
     .form = "{} / {}",
     .signature = "(x: duration, divisor: integer) -> duration",
     .rule = scaling_rule<true>,
     .cost = 2,
     .doc = "To the nearest microsecond or finer, half to even. Null for a zero divisor.",
     .example = "INTERVAL 1 HOUR / 3 = INTERVAL 20 MINUTE"},
};

}  // namespace

expr as_calendar_interval(expr const& length) {
  return is_duration(length.type()) ? calendar_length{}.of(length)
                                    : convert(length, month_day_nano_interval);
}

// Days that end in a repeated hour keep their offset if they can.
expr plus_whole_days(expr const& time, expr const& length) {
  data_type const type = logical_type(time);
  expr elapsed = jitform::bind("time_add", {time, length})[0];
  if (!is_zoned(type) || host::fixed_offset(type.zone())) return elapsed;
  expr const shown = jitform::bind("time_add", {local_time(time), length})[0];
  return call("if", {local_time(elapsed) == shown, elapsed, convert(shown, type)});
}

constinit operation_group const intervals{.title = interval_title, .rows = interval_rows};
constinit operation_group const time_arithmetic{
    .title = time_title, .runtime_file = "ops/time_arithmetic.hpp", .rows = rows};

}  // namespace jitform::ops
