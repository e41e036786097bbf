// The forms of written times, said a second way: as regular expressions, with cctz's calendar and
// 128-bit sums. Each function gives nothing for text that is not of its form.
#pragma once

#include "types/type_traits.hpp"

#include <optional>
#include <string>
#include <string_view>

namespace jitform::fuzz {

struct iso_time {
  int128 day = 0;     ///< Since 1970.
  int128 nanos = 0;   ///< Since midnight.
  int128 offset = 0;  ///< In seconds east of UTC.
};

/// A date, and perhaps a time of day.
std::optional<iso_time> dated_time_in(std::string const& text);
/// A time of day, perhaps after a date.
std::optional<iso_time> time_of_day_in(std::string const& text);
/// In ticks of so many nanoseconds.
std::optional<int128> duration_in(std::string_view text, int128 tick);
/// In nanoseconds since 1970, for a format that `strptime` takes.
std::optional<int128> formatted_time_in(std::string_view text, std::string format);

}  // namespace jitform::fuzz
