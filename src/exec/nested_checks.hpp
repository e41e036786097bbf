// What a list, struct or map output must keep to, on any machine. `place` names the output.
#pragma once

#include "columns/layout.hpp"
#include "types/fail.hpp"

#include <cstdint>
#include <limits>
#include <string_view>

namespace jitform {

/// That the offsets of `type` reach so many items or bytes.
inline void check_offsets_reach(std::string_view place, data_type const& type,
                                std::int64_t extent) {
  if (extent <= std::numeric_limits<std::int32_t>::max() || layout_of(type).width == 8) return;
  fail(error_code::limit,
       "{}: {} items or bytes do not fit {}. Declare a large layout, or run fewer rows at once",
       place, extent, to_string(type));
}

/// `allowed` are the nulls of the struct around it, which a field has too.
inline void check_part_nulls(std::string_view place, field const& part, std::int64_t nulls,
                             std::int64_t allowed) {
  if (part.nullable || nulls <= allowed) return;
  fail(error_code::invalid_value, "{}: `{}` is declared not null, and holds a null", place,
       part.name);
}

}  // namespace jitform
