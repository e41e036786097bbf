// Reads dates, times and durations. The library runs the same code
// on literals while it builds a program, so a literal and a column cannot disagree.
#pragma once

#include "time/intervals.hpp"
#include "time/layout.hpp"

namespace jitform::rt {
namespace times {

struct written_time {
  result<i64> day;
  i64 nanos = 0;   ///< Since midnight.
  i64 offset = 0;  ///< In seconds east of UTC.
  bool has_offset = false;
};

JITFORM_INLINE result<i64> read_date(time_reader& in) {
  bool const is_negative = in.accept('-');
  i64 year = in.number(18);
  char const mark = in.peek();
  in.require((mark == '-' || mark == '/' || mark == '\\' || mark == ' ') && in.accept(mark));
  i64 const month = in.number(2);
  in.require(in.accept(mark));
  i64 const day = in.number(2);
  if (in.peek(1) == '(' && time_reader::is_blank(in.peek())) {
    in.require(in.accept(in.peek()) && in.accept("(BC)", 4));
    in.require(!is_negative && year != 0);
    year = 1 - year;
  }
  return days_of(is_negative ? -year : year, month, day);
}

JITFORM_INLINE void read_zone(time_reader& in, written_time& read) {
  bool const is_signed_offset = in.peek() == '+' || in.peek() == '-';
  if (is_signed_offset) read.offset = in.utc_offset();
  read.has_offset =
      is_signed_offset || in.accept('Z') || in.accept(" UTC", 4) || in.accept(" GMT", 4);
}

/// A date and perhaps a time of day or, if `wants_clock`, also a time of day alone.
JITFORM_OUTLINE written_time read_iso(text source, bool wants_clock) {
  time_reader in{source};
  written_time read;
  in.skip_blanks();
  if (!in.at_digit() && in.accept("epoch", 5)) return {.day = {.invalid = !in.finish()}};
  i64 digits = 0;
  for (step_poll poll; wants_clock && in.at_digit(digits) && poll.goes_on(digits);) ++digits;
  bool has_clock = wants_clock && in.peek(digits) == ':';
  if (!has_clock) {
    read.day = read_date(in);
    bool const is_marked = in.accept('T');
    has_clock = (in.skip_blanks() && in.at_digit()) || is_marked;
  }
  if (has_clock) {
    i64 const hours = in.number(9);
    read.nanos = 3600 * nanos_per_second * (hours < 25 ? hours : 25);
    read.nanos += read_after_hours(in);
    in.require(read.nanos <= seconds_per_day * nanos_per_second);
    read_zone(in, read);
  }
  read.day.invalid |= !in.finish();
  return read;
}

/// Of text that starts as 0000-00-00.
JITFORM_INLINE result<i64> usual_date_in(text source) {
  u64 const first = word_at(source.data);
  u64 const digits = ((first & 0xFFFFFFFFU) | (first >> 8 & u64{0xFFFF} << 32) |
                      (word_at(source.data + 2) & u64{0xFFFF} << 48)) &
                     0x0F0F0F0F0F0F0F0FU;
  u64 const pairs = digits * (10 * 256 + 1) >> 8;
  return days_of_short(100 * u32{u8(pairs)} + u8(pairs >> 16), u8(pairs >> 32), u8(pairs >> 48));
}

/// A date and a time of day in which every field has its full width. Any other text is invalid.
JITFORM_INLINE written_time read_usual_iso(text source) {
  if (!starts_as<layout{"0000-00-00?00:00:00"}>(source) ||
      (source.data[10] != ' ' && source.data[10] != 'T')) {
    return {.day = {.invalid = true}};
  }
  time_reader in{source};
  in.skip(10);
  auto const field = [&](i64 most) JITFORM_LAMBDA {
    in.skip(1);
    return in.number<true>(2, 0, most);
  };
  written_time read{.day = usual_date_in(source)};
  i64 seconds = 3600 * field(23);
  seconds += 60 * field(59);
  read.nanos = (seconds + field(59)) * nanos_per_second;
  if (!in.at_end()) {
    if (in.accept('.')) read.nanos += in.fraction(max_of<i64>);
    read_zone(in, read);
  }
  read.day.invalid |= !in.finish();
  return read;
}

/// What is finer than a tick is dropped.
JITFORM_INLINE result<i64> read_duration(text source, i64 day_ticks) {
  constexpr i64 nanos_per_day = seconds_per_day * nanos_per_second;
  i64 const tick = nanos_per_day / day_ticks;
  written_interval const read = read_interval(source);
  i128 const nanos = read.days * nanos_per_day + read.nanos;
  i128 const ticks = nanos == i64(nanos) ? i64(nanos) / tick : nanos / tick;
  return {.value = i64(ticks),
          .overflow = ticks != i64(ticks),
          .invalid = read.invalid || read.months != 0};
}

template <class To>
JITFORM_INLINE result<To> as_time(written_time const& read, i64 of_kind, i64 day_ticks,
                                  bool is_zoned, bool needs_offset) {
  if (needs_offset && !read.has_offset) return {.valid = false};
  if (of_kind == clock_kind) {
    return {.value = To(read.nanos / (seconds_per_day * nanos_per_second / day_ticks)),
            .invalid = read.day.invalid};
  }
  i64 const nanos = read.nanos - (is_zoned ? read.offset * nanos_per_second : 0);
  return narrowed<To>(ticks_of(read.day, of_kind == date_kind ? 0 : nanos, day_ticks));
}

}  // namespace times

/// Only a zoned result heeds an offset. With `needs_offset`, text that has none gives null.
template <class To>
JITFORM_INLINE result<To> text_to_time(i64 of_kind, i64 day_ticks, bool is_zoned, bool needs_offset,
                                       text source) {
  using namespace times;
  if (of_kind == duration_kind) return narrowed<To>(read_duration(source, day_ticks));
  if (of_kind != clock_kind && source.size == 10 && starts_as<layout{"0000-00-00"}>(source)) {
    if (result<i64> const date = usual_date_in(source); !date.invalid) [[likely]]
      return as_time<To>({.day = {date.value}}, of_kind, day_ticks, is_zoned, needs_offset);
  } else if (of_kind != clock_kind) {
    written_time const read = read_usual_iso(source);
    if (!read.day.invalid) [[likely]]
      return as_time<To>(read, of_kind, day_ticks, is_zoned, needs_offset);
  }
  return as_time<To>(read_iso(source, of_kind == clock_kind), of_kind, day_ticks, is_zoned,
                     needs_offset);
}

}  // namespace jitform::rt
