// Writes intervals.
#pragma once

#include "time/reader.hpp"
#include "time/writer.hpp"
#include "wide_values.hpp"

namespace jitform::rt {

/// Like `1 year 2 months -3 days 04:05:06.5`, without the parts that are zero.
JITFORM_OUTLINE text interval_to_text(scratch& memory, interval x) {
  constexpr i64 longest = 80;
  char* const room = reserve(memory, longest);
  if (room == nullptr) return {};
  times::time_writer out{room};
  auto const begin_part = [&](i64 count) JITFORM_LAMBDA {
    if (out.size() > 0) out.put(' ');
    if (count < 0) out.put('-');
  };
  auto const counted = [&](i64 count, char const* plural, i64 size) JITFORM_LAMBDA {
    if (count == 0) return;
    begin_part(count);
    out.number(magnitude(count), 1);
    out.put(plural, magnitude(count) == 1 ? size - 1 : size);
  };
  counted(x.months / 12, " years", 6);
  counted(x.months % 12, " months", 7);
  counted(x.days, " days", 5);
  if (x.nanos != 0 || out.size() == 0) {
    begin_part(x.nanos);
    out.clock(magnitude(x.nanos) / times::nanos_per_second,
              u32(magnitude(x.nanos) % times::nanos_per_second));
  }
  return keep(memory, out.size());
}

}  // namespace jitform::rt
