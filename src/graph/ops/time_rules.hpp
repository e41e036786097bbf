// What the rows about time share: units, the names of parts, and the way round a zone.
// Primitives see local times only, so a zoned operation is sugar that converts on both sides.
#pragma once

#include "graph/ops/rules.hpp"
#include "time/names.hpp"

#include <functional>
#include <string>

namespace jitform::ops {

namespace times = rt::times;

inline constexpr std::string_view time_title = "Dates and times";
inline constexpr std::string_view interval_title = "Intervals";

inline bool is_zoned(data_type const& type) { return !type.zone().empty(); }
/// A date or a timestamp.
inline bool is_dated(data_type const& type) { return is_date(type) || is_timestamp(type); }

std::int64_t ticks_per_day(data_type const& type);
/// The narrowest integer for the days since 1970 that such a time can reach.
data_type day_number_type(data_type const& type);
times::kind kind_of(data_type const& type);

/// The value itself, but a null without a type becomes a timestamp.
expr null_as_timestamp(expr const& value);
/// The type in which calendar functions take it: a date64 is a date32.
data_type calendar_type(expr const& value);
/// The unit of a time computed from this one: microseconds, unless that would lose digits.
time_unit working_unit(data_type const& type);

/// The text of an argument that is checked when the program is built. `what` names it in the error.
std::string literal_text(expr const& argument, std::string_view what);

/// The part of that name or alias, in any case.
std::optional<times::part> find_part(std::string_view name);
/// The same, or a `type` error that names `function`.
times::part part_named(std::string_view name, std::string_view function);
/// The span that such a part stands for where one is wanted: a day of the week is a day long.
times::part span_named(std::string_view name, std::string_view function);
times::part span_of(times::part part, std::string_view function);
/// `of_part` for the part that `name` gives. If that is no literal, it is a choice among all the
/// parts for which `of_part` gives a value and no `type` error.
std::optional<expr> by_part(expr const& name, std::string_view function,
                            std::function<std::optional<expr>(times::part)> const& of_part);
std::string name_of(times::part part);

/// What the clocks of `zone` show at a zoned time. `conversion` holds the flags of a cast.
expr local_time(expr const& zoned, std::string_view zone, attribute_map conversion = {});
/// The same in its own zone. Anything without a zone is left as it is.
expr local_time(expr const& value);
/// The time in `zone` at which its clocks show `local`.
expr zoned_time(expr const& local, std::string_view zone, attribute_map conversion = {});
/// The first instant at which the clocks of `zone` show `local` or a later time.
expr first_zoned_time(expr const& local, std::string_view zone);
/// A local time or a date as an instant, if `type` has a zone. Its unit stays, or is seconds.
expr in_zone_of(expr const& value, data_type const& type);
/// The seconds by which a time's zone is ahead of UTC; 0 if it has none.
expr utc_offset(expr const& value);
/// The months since January of the year 0.
expr month_number(expr const& time);
/// The whole `unit`s since 1970, since midnight or in a duration.
expr epoch_count(expr const& value, time_unit unit);
/// The duration of so many `unit`s.
expr duration_of(expr const& count, time_unit unit);
/// A timestamp, moved on its zone's calendar by a duration of whole days.
expr plus_whole_days(expr const& time, expr const& length);

}  // namespace jitform::ops
