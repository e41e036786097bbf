// Appends the pieces of a written time to memory that the caller has reserved.
#pragma once

#include "text/digits.hpp"
#include "time/calendar.hpp"

namespace jitform::rt::times {

/// A day and a time on it, in one form for every unit, so that one copy of the code prints them.
struct moment {
  i64 day;
  u32 seconds;
  u32 nanos;
};

JITFORM_INLINE moment moment_of(i64 x, i64 day_ticks) {
  i64 const before_1970 = x >> 63;
  i64 const day = i64(u64(x ^ before_1970) / u64(day_ticks)) ^ before_1970;
  division const days{day, i64(u64(x) - u64(day) * u64(day_ticks))};
  if (day_ticks < seconds_per_day) return {days.quotient, 0, 0};
  u64 const second_ticks = day_ticks / seconds_per_day;
  return {days.quotient, u32(days.rest / second_ticks),
          u32(days.rest % second_ticks * (1'000'000'000 / second_ticks))};
}

/// Whether its year has four digits. A calendar then needs no more than 32 bits.
JITFORM_INLINE bool is_usual_day(i64 day) { return day >= -354'285 && day <= 2'932'896; }

JITFORM_OUTLINE char* put_padded(char* out, u64 value, int digits) {
  if (value < power_of_ten<u64>(digits)) return put_sixteen_digits(out, value, digits);
  return put_whole_number(out, value, 20);
}

/// It may spoil 15 bytes after what it writes.
class time_writer {
 public:
  JITFORM_INLINE explicit time_writer(char* start) : start_{start}, next_{start} {}
  JITFORM_INLINE i64 size() const { return next_ - start_; }

  JITFORM_INLINE void put(char c) { *next_++ = c; }
  JITFORM_INLINE void put(char const* word, i64 size) {
    for (i64 i = 0; i < size; ++i) put(word[i]);
  }
  /// Of at most 9 bytes, after whose start so many can be read.
  JITFORM_INLINE void name(text word) {
    copy_bytes(next_, word.data, 9);
    next_ += word.size;
  }

  /// With zeros in front, up to `digits`, which are at most 9.
  JITFORM_INLINE void number(u64 value, int digits) {
    if (digits <= 2 && value < 100) {
      bool const is_short = digits == 1 && value < 10;
      copy_bytes(next_, pairs() + 2 * value + is_short, 2);
      next_ += 2 - is_short;
    } else if (digits == 4 && value < 10'000) {
      four_digits(u32(value));
    } else if (native::is_constant(digits) && digits > 2 && value < power_of_ten<u64>(digits)) {
      next_ = put_sixteen_digits(next_, value, digits);
    } else {
      next_ = put_padded(next_, value, digits);
    }
  }
  JITFORM_INLINE void four_digits(u32 value) {
    u32 const hundreds = value * 5243 >> 19;
    pair(hundreds);
    pair(value - 100 * hundreds);
  }
  /// A separator, and a number below 100.
  JITFORM_INLINE void field(char separator, u32 value) {
    put(separator);
    pair(value);
  }

  /// HH:MM:SS, and the fraction if there is one, without zeros at its end.
  JITFORM_INLINE void clock(u64 seconds, u32 nanos) {
    u32 const in_hour = u32(seconds % 3600);
    number(seconds / 3600, 2);
    field(':', in_hour / 60);
    field(':', in_hour % 60);
    if (nanos == 0) return;
    put('.');
    put(char('0' + nanos / ten_to<u32, 8>));
    u64 const digits = eight_digits(nanos % ten_to<u32, 8>);
    put_word(next_, digits | ascii_zeros);
    next_ += size_without_zeros(digits);
  }

  /// +HH, and :MM if there are minutes, and :SS if there are seconds.
  JITFORM_INLINE void utc_offset(i64 seconds) {
    u32 const size = u32(magnitude(seconds) % seconds_per_day);
    field(seconds < 0 ? '-' : '+', size / 3600);
    if (size % 3600 != 0) field(':', size / 60 % 60);
    if (size % 60 != 0) field(':', size % 60);
  }

 private:
  JITFORM_INLINE static char const* pairs() {
    return "00010203040506070809101112131415161718192021222324252627282930313233343536373839"
           "40414243444546474849505152535455565758596061626364656667686970717273747576777879"
           "8081828384858687888990919293949596979899";
  }
  JITFORM_INLINE void pair(u32 value) {
    copy_bytes(next_, pairs() + 2 * u64{value}, 2);
    next_ += 2;
  }

  char* start_;
  char* next_;
};

}  // namespace jitform::rt::times
