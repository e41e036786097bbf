// Time zones by name: fixed offsets, and the zones of the system's database as tables for kernels.
// A name is only ever compared with the database's own listing, never used as a path.
#pragma once

#include "types/prepared_data.hpp"

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace jitform::host {

/// The seconds east of UTC for "UTC", "+05:30", "-0800" and the like; nothing for any other name.
std::optional<std::int64_t> fixed_offset(std::string_view zone);

/// The database's spelling of a name given in any case. An `invalid_value` error if it has none.
std::string database_name(std::string_view zone);

/// The clock by which a table is looked up.
enum class zone_key : std::uint8_t { utc, local };

/// As runtime/time/zone_table.hpp lays it out. A local time that a change skips has the offset from
/// before the change, and one that it repeats has the offset from after.
prepared_data zone_table(std::string_view zone, zone_key key);

}  // namespace jitform::host
