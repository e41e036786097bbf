#include "graph/ops/time_rules.hpp"

#include "graph/nested.hpp"
#include "types/names.hpp"

#include <algorithm>
#include <array>

namespace jitform::ops {
namespace {

struct part_names {
  times::part part;
  std::array<std::string_view, 7> names;  // The first is the one that a graph holds.
};

// clang-format off
constexpr auto parts = std::to_array<part_names>({
    {times::millennium, {"millennium", "millennia", "millenniums", "millenium", "mil", "mils"}},
    {times::century, {"century", "centuries", "cent", "c"}},
    {times::decade, {"decade", "decades", "dec", "decs"}},
    {times::year, {"year", "years", "yr", "yrs", "y"}},
    {times::iso_year, {"isoyear"}},
    {times::quarter, {"quarter", "quarters"}},
    {times::month, {"month", "months", "mon", "mons"}},
    {times::week, {"week", "weeks", "weekofyear", "w"}},
    {times::day, {"day", "days", "dayofmonth", "d"}},
    {times::hour, {"hour", "hours", "hr", "hrs", "h"}},
    {times::minute, {"minute", "minutes", "min", "mins", "m"}},
    {times::second, {"second", "seconds", "sec", "secs", "s"}},
    {times::millisecond, {"millisecond", "milliseconds", "msecond", "mseconds", "msec", "msecs", "ms"}},
    {times::microsecond, {"microsecond", "microseconds", "usecond", "useconds", "usec", "usecs", "us"}},
    {times::nanosecond, {"nanosecond", "nanoseconds", "ns"}},
    {times::era, {"era"}},
    {times::year_week, {"yearweek"}},
    {times::day_of_year, {"dayofyear", "doy"}},
    {times::day_of_week, {"dayofweek", "weekday", "dow"}},
    {times::iso_day_of_week, {"isodow"}},
    {times::julian, {"julian", "jd"}},
    {times::epoch, {"epoch"}},
    {times::zone_offset, {"timezone"}},
    {times::zone_hour, {"timezone_hour"}},
    {times::zone_minute, {"timezone_minute"}},
});
// clang-format on

}  // namespace

std::int64_t ticks_per_day(data_type const& type) {
  if (type == date32) return 1;
  return 86'400 * ticks_per_second(type == date64 ? time_unit::millisecond : type.unit());
}

data_type day_number_type(data_type const& type) {
  std::int64_t const day = ticks_per_day(type);
  return day == 1 || day > std::int64_t{1} << 33 ? int32 : int64;
}

times::kind kind_of(data_type const& type) {
  if (is_date(type)) return times::date_kind;
  if (is_timestamp(type)) return times::timestamp_kind;
  return is_duration(type) ? times::duration_kind : times::clock_kind;
}

expr null_as_timestamp(expr const& value) {
  return is_null(logical_type(value)) ? convert(value, timestamp(time_unit::microsecond)) : value;
}

data_type calendar_type(expr const& value) {
  data_type const type = logical_type(value);
  return is_date(type) ? date32 : type;
}

time_unit working_unit(data_type const& type) {
  return std::max(type.unit(), time_unit::microsecond);
}

std::string literal_text(expr const& argument, std::string_view what) {
  scalar const* const constant = constant_of(argument);
  if (constant == nullptr || constant->is_null() || !is_text(constant->type())) {
    fail(error_code::type, "{} must be a text literal; got `{}`", what, to_string(argument));
  }
  return std::string{constant->text()};
}

std::optional<times::part> find_part(std::string_view name) {
  std::string const wanted = folded(name);
  for (part_names const& entry : parts) {
    if (!wanted.empty() && std::ranges::count(entry.names, wanted) != 0) return entry.part;
  }
  return std::nullopt;
}

times::part part_named(std::string_view name, std::string_view function) {
  if (auto const part = find_part(name)) return *part;
  std::vector<std::string_view> usual;
  usual.reserve(parts.size());
  for (part_names const& entry : parts) usual.push_back(entry.names.front());
  fail(error_code::type, "`{}` knows no part {}{}", function, to_string(scalar{name.substr(0, 64)}),
       did_you_mean(name, usual));
}

times::part span_named(std::string_view name, std::string_view function) {
  return span_of(part_named(name, function), function);
}

times::part span_of(times::part part, std::string_view function) {
  switch (part) {
    case times::year_week: return times::week;
    case times::epoch: return times::second;
    case times::day_of_year:
    case times::day_of_week:
    case times::iso_day_of_week:
    case times::julian: return times::day;
    default:
      if (part <= times::nanosecond) return part;
      fail(error_code::type, "`{}` cannot go by '{}', which is no length of time", function,
           name_of(part));
  }
}

std::optional<expr> by_part(expr const& name, std::string_view function,
                            std::function<std::optional<expr>(times::part)> const& of_part) {
  if (auto const known = constant_text(name)) return of_part(part_named(*known, function));
  expr const lower = call("lower", {name});
  std::vector<expr> numbering;  // A CASE over constants, which becomes one look-up.
  std::vector<expr> values;
  for (part_names const& entry : parts) {
    std::optional<expr> value;
    try {
      value = of_part(entry.part);
    } catch (error const& why) {
      if (why.code() != error_code::type) throw;
    }
    if (!value) continue;
    std::vector among{lower};
    for (std::string_view const each : entry.names) {
      if (!each.empty()) among.emplace_back(each);
    }
    numbering.insert(numbering.end(), {call("in", among), std::ssize(values)});
    values.push_back(*value);
  }
  if (values.empty()) return std::nullopt;
  expr const number = call("case", numbering);
  std::vector<expr> arms;
  for (std::size_t i = 0; i < values.size(); ++i)
    arms.insert(arms.end(), {number == static_cast<std::int64_t>(i), values[i]});
  expr const has_null = is_absent(name) || is_absent(values.front());
  return provided(!is_absent(number) || has_null, "the function takes no part of that name",
                  call("case", arms));
}

std::string name_of(times::part part) {
  return std::string{std::ranges::find(parts, part, &part_names::part)->names.front()};
}

}  // namespace jitform::ops
