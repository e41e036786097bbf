// strftime and strptime, in English whatever the locale. A format arrives as steps that were
// checked when the program was built. A compiled kernel has them written out, as straight code.
#pragma once

#include "time/layout.hpp"
#include "time/reader.hpp"
#include "time/writer.hpp"

namespace jitform::rt {
namespace times {

/// Of a day of the week from Monday, for `is_weekday`, or of a month; both count from 0.
JITFORM_INLINE text english_name(bool is_weekday, u32 number, bool is_short) {
  char const* const names =
      is_weekday ? "Monday    Tuesday   Wednesday Thursday  Friday    Saturday  Sunday    "
                 : "January   February  March     April     May       June      July      "
                   "August    September October   November  December  ";
  char const* const sizes = is_weekday ? "6798686" : "785534469788";
  return {names + i64{10} * number, is_short ? 3 : sizes[number] - '0'};
}

/// A format's `specifics` are its steps, each with its code in the low byte.
constexpr format_step step_in(u64 word) { return {char(word), char(word >> 8)}; }

struct padded_number {
  i64 value;
  int digits;
};

template <class Days>
JITFORM_INLINE padded_number number_for(char code, calendar_day<Days> date, moment at) {
  u32 const since_sunday = (date.days_into_week() + 1) % 7;
  switch (code) {
    case 'Y': return {date.year_of_month(), 4};
    case 'G': return {date.iso_year(), 4};
    case 'y': return {i64(magnitude(date.year_of_month()) % 100), 2};
    case 'm': return {date.month(), 2};
    case 'd': return {date.days_into_month() + 1, 2};
    case 'j': return {date.days_into_year() + 1, 3};
    case 'w': return {since_sunday, 1};
    case 'u': return {date.days_into_week() + 1, 1};
    case 'U': return {(date.days_into_year() + 7 - since_sunday) / 7, 2};
    case 'W': return {(date.days_into_year() + 7 - date.days_into_week()) / 7, 2};
    case 'V': return {date.iso_week(), 2};
    case 'H': return {at.seconds / 3600, 2};
    case 'I': return {(at.seconds / 3600 + 11) % 12 + 1, 2};
    case 'M': return {at.seconds / 60 % 60, 2};
    case 'S': return {at.seconds % 60, 2};
    case 'g': return {at.nanos / 1'000'000, 3};
    case 'f': return {at.nanos / 1000, 6};
    default: return {at.nanos, 9};
  }
}

inline constexpr i64 longest_step = 16;

template <class Days>
JITFORM_INLINE void print_step(time_writer& out, format_step step, calendar_day<Days> date,
                               moment at, i64 offset) {
  char const code = step.code;
  bool const is_weekday = code == 'a' || code == 'A';
  if (code == '%') {
    out.put(step.argument);
  } else if (is_weekday || code == 'b' || code == 'B') {
    out.name(english_name(is_weekday, is_weekday ? date.days_into_week() : date.month() - 1,
                          code >= 'a'));
  } else if (code == 'p') {
    out.put(at.seconds < seconds_per_day / 2 ? 'A' : 'P');
    out.put('M');
  } else if (code == 'z') {
    out.utc_offset(offset);
  } else {
    padded_number const number = number_for(code, date, at);
    if (number.value < 0) out.put('-');
    out.number(magnitude(number.value),
               number.value < 0 || step.argument == '-' ? 1 : number.digits);
  }
}

JITFORM_OUTLINE text print_formatted(scratch& memory, format_step const* step, i64 steps, moment at,
                                     i64 offset) {
  char* const room = reserve(memory, longest_step * steps);
  if (room == nullptr) return {};
  time_writer out{room};
  calendar_day<i64> const date{at.day};
  for (; step->code != 0; ++step) print_step(out, *step, date, at, offset);
  return keep(memory, out.size());
}

struct scanned_fields {
  i64 year = 1900;
  i64 month = 1;
  i64 day = 1;
  i64 later_days = 0;
  i64 hour = 0;
  i64 minute = 0;
  i64 second = 0;
  i64 nanos = 0;
  i64 offset = 0;
  text zone;
  i64 week = 1;
  i64 weekday = -1;       ///< Days since Monday.
  char week_code = 0;     ///< `U`, `V` or `W`, if the date goes by a week.
  bool has_date = false;  ///< A month or its day was read, which a week then does not change.
  bool has_half = false;
  bool is_afternoon = false;
};

/// The name's number, from 1. Its first three letters tell which it is.
template <bool IsChecked>
JITFORM_INLINE i64 read_name(time_reader& in, bool is_weekday, bool is_short) {
  auto const key_of = [](char a, char b, char c) JITFORM_LAMBDA {
    return u32{u8(a)} | u32{u8(b)} << 8 | u32{u8(c)} << 16 | 0x202020;
  };
  u32 const key = key_of(in.peek(0), in.peek(1), in.peek(2));
  u32 found = 0;
  for (u32 number = 0; number < (is_weekday ? 7U : 12U); ++number) {
    char const* const name = english_name(is_weekday, number, true).data;
    found += key == key_of(name[0], name[1], name[2]) ? number + 1 : 0;
  }
  in.require(found != 0);
  in.skip(IsChecked || found != 0 ? 3 : 0);
  if (found == 0) return 1;
  text const name = english_name(is_weekday, found - 1, is_short);
  in.require(in.accept(name.data + 3, name.size - 3));
  return found;
}

/// The days from the first of January to the day of the week that was read, or to its first.
JITFORM_INLINE i64 days_by_week(scanned_fields const& read, i64 new_year) {
  i64 const before_monday = read.week_code == 'U';  // Such weeks start on Sunday.
  // Week 1 is the one with the 4th of January in ISO 8601, and else the one with the 7th.
  i64 const anchor = read.week_code == 'V' ? 3 : 6;
  i64 const first_week = anchor - floored(new_year + anchor + 3 + before_monday, 7).rest;
  return first_week + 7 * (read.week - 1) +
         (read.weekday < 0 ? 0 : (read.weekday + before_monday) % 7);
}

/// The most that a step reads, or 0 if it reads no number.
constexpr int digits_of(char code) {
  switch (code) {
    case 'u':
    case 'w': return 1;
    case 'j':
    case 'g': return 3;
    case 'Y':
    case 'G': return 4;
    case 'f': return 6;
    case 'n': return 9;
    case '%':
    case 'a':
    case 'A':
    case 'b':
    case 'B':
    case 'p':
    case 'z':
    case 'Z': return 0;
    default: return 2;
  }
}

/// The first steps of a format, as far as their places are fixed if each number has its full width.
struct fixed_start {
  layout bytes;
  int steps = 0;

  constexpr fixed_start(u64 const* words, int count) {
    layout all;
    for (int i = 0; i < count && all.size + 9 <= layout::longest; ++i) {
      auto const [code, argument] = step_in(words[i]);
      if (code == 'A' || code == 'B' || code == 'z' || code == 'Z') return;
      if (code == '%' && (u8(argument) < ' ' || (argument == ' ' && i == 0))) return;
      if (code == '%') all.add(argument, 1);
      if (code == 'a' || code == 'b' || code == 'p') all.add(layout::anything, code == 'p' ? 2 : 3);
      all.add(layout::digit, digits_of(code));
      // Only what follows a blank shows that there is no second one.
      if (code == '%' && argument == ' ') continue;
      bytes = all;
      steps = i + 1;
    }
  }
};

/// With `IsChecked`, the step is one of a `fixed_start` that the text is known to have.
template <bool IsChecked>
JITFORM_INLINE void read_step(time_reader& in, format_step step, scanned_fields& read) {
  read.has_date |= step.code == 'm' || step.code == 'd' || (step.code | ' ') == 'b';
  switch (step.code) {
    case 'Y': read.year = in.number<IsChecked>(4); break;
    case 'G':
      read.year = in.number<IsChecked>(4);
      read.week_code = 'V';
      break;
    case 'U':
    case 'V':
    case 'W':
      read.week = in.number<IsChecked>(2, step.code == 'V', 53);
      read.week_code = step.code;
      break;
    case 'u': read.weekday = in.number<IsChecked>(1, 1, 7) - 1; break;
    case 'w': read.weekday = (in.number<IsChecked>(1, 0, 6) + 6) % 7; break;
    case 'y': read.year = 1969 + (in.number<IsChecked>(2) + 31) % 100; break;
    case 'm': read.month = in.number<IsChecked>(2, 1, 12); break;
    case 'd': read.day = in.number<IsChecked>(2, 1, 31); break;
    case 'j': read.later_days = in.number<IsChecked>(3, 1, 366) - 1; break;
    case 'H': read.hour = in.number<IsChecked>(2, 0, 23); break;
    case 'I': read.hour = in.number<IsChecked>(2, 1, 12); break;
    case 'M': read.minute = in.number<IsChecked>(2, 0, 59); break;
    case 'S': read.second = in.number<IsChecked>(2, 0, 59); break;
    case 'z': read.offset = in.utc_offset(); break;
    case 'Z': read.zone = in.zone_name(); break;
    case 'a':
    case 'A': read_name<IsChecked>(in, true, step.code == 'a'); break;
    case 'b':
    case 'B': read.month = read_name<IsChecked>(in, false, step.code == 'b'); break;
    case 'g':
    case 'f':
    case 'n':
      in.require(IsChecked || in.at_digit());
      read.nanos = IsChecked ? in.number<true>(digits_of(step.code)) *
                                   power_of_ten<i64>(9 - digits_of(step.code))
                             : in.fraction(digits_of(step.code));
      break;
    case 'p':
      read.has_half = true;
      read.is_afternoon = (in.peek() | ' ') == 'p';
      in.require((read.is_afternoon | ((in.peek() | ' ') == 'a')) & ((in.peek(1) | ' ') == 'm'));
      in.skip(IsChecked || in.peek(1) != 0 ? 2 : 0);
      break;
    default:
      if (IsChecked) {
        in.skip(1);
      } else {
        in.require(step.argument == ' ' ? in.skip_blanks() : in.accept(step.argument));
      }
  }
}

JITFORM_INLINE result<i64> time_read(time_reader& in, scanned_fields& read, i64 day_ticks) {
  if (read.has_half) {
    in.require(read.hour <= 12);
    read.hour = read.hour % 12 + (read.is_afternoon ? 12 : 0);
  }
  result<i64> day = days_of_short(u32(read.year), u32(read.month), u32(read.day));
  day.value +=
      read.week_code != 0 && !read.has_date ? days_by_week(read, day.value) : read.later_days;
  day.invalid |= !in.finish();
  i64 const seconds = 3600 * read.hour + 60 * read.minute + read.second - read.offset;
  return ticks_of(day, seconds * nanos_per_second + read.nanos, day_ticks);
}

JITFORM_OUTLINE result<i64> read_formatted(format_step const* step, text source, i64 day_ticks) {
  time_reader in{source};
  scanned_fields read;
  in.skip_blanks();
  for (; step->code != 0; ++step) read_step<false>(in, *step, read);
  return time_read(in, read, day_ticks);
}

template <class Known, int Checked>
JITFORM_INLINE result<i64> read_known(text source, i64 day_ticks) {
  time_reader in{source};
  scanned_fields read;
  if (Checked == 0) in.skip_blanks();
  unrolled<0, Known::size>([&]<int I>() JITFORM_LAMBDA {
    constexpr format_step step = step_in(Known::words[I]);
    read_step<(I < Checked)>(in, step, read);
  });
  return time_read(in, read, day_ticks);
}

template <class Known>
JITFORM_OUTLINE result<i64> read_known_loosely(text source, i64 day_ticks) {
  return read_known<Known, 0>(source, day_ticks);
}

}  // namespace times

/// A local time, and its zone's offset in seconds.
JITFORM_INLINE text format_time(scratch& memory, void const* format, i64 day_ticks, i64 steps,
                                i64 x, i64 offset) {
  return times::print_formatted(memory, static_cast<times::format_step const*>(format), steps,
                                times::moment_of(x, day_ticks), offset);
}

template <class Known>
JITFORM_INLINE text format_time(Known, scratch& memory, void const* format, i64 day_ticks,
                                i64 steps, i64 x, i64 offset) {
  using namespace times;
  moment const at = moment_of(x, day_ticks);
  if (!is_usual_day(at.day)) [[unlikely]]
    return format_time(memory, format, day_ticks, steps, x, offset);
  char* const room = reserve(memory, longest_step * steps);
  if (room == nullptr) return {};
  time_writer out{room};
  calendar_day<i32> const date{i32(at.day)};
  unrolled<0, Known::size>([&]<int I>() JITFORM_LAMBDA {
    constexpr format_step step = step_in(Known::words[I]);
    print_step(out, step, date, at, offset);
  });
  return keep(memory, out.size());
}

JITFORM_INLINE result<i64> scan_time(void const* format, i64 day_ticks, text source) {
  return times::read_formatted(static_cast<times::format_step const*>(format), source, day_ticks);
}

template <class Known>
JITFORM_INLINE result<i64> scan_time(Known, void const* /*format*/, i64 day_ticks, text source) {
  using namespace times;
  constexpr fixed_start start{Known::words, Known::size};
  if constexpr (start.steps > 0) {
    if (starts_as<start.bytes>(source)) [[likely]] {
      result<i64> const read = read_known<Known, start.steps>(source, day_ticks);
      // A name may have been missed because of a second blank.
      if (!read.invalid) [[likely]]
        return read;
    }
  }
  return read_known_loosely<Known>(source, day_ticks);
}

/// What `%Z` reads, of text that `scan_time` takes.
JITFORM_OUTLINE text scan_zone(void const* format, text source) {
  times::time_reader in{source};
  times::scanned_fields read;
  in.skip_blanks();
  for (auto const* step = static_cast<times::format_step const*>(format); step->code != 0; ++step)
    times::read_step<false>(in, *step, read);
  return read.zone;
}

}  // namespace jitform::rt
