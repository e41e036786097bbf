// Reads intervals. The library runs the same code on literals.
#pragma once

#include "time/intervals.hpp"
#include "wide_values.hpp"

namespace jitform::rt {

JITFORM_INLINE result<interval> text_to_interval(text source) {
  times::written_interval const read = times::read_interval(source);
  interval const made{i32(read.months), i32(read.days), i64(read.nanos)};
  bool const fits =
      made.months == read.months && made.days == read.days && made.nanos == read.nanos;
  return {.value = made, .overflow = !fits && !read.invalid, .invalid = read.invalid};
}

}  // namespace jitform::rt
