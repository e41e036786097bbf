// Takes the pieces of a written time from the front of some text, and never reads past its end.
// A mistake is remembered and reading goes on, so a grammar is written without a test at each step.
#pragma once

#include "stopping.hpp"
#include "time/calendar.hpp"

namespace jitform::rt::times {

inline constexpr i64 nanos_per_second = 1'000'000'000;

class time_reader {
 public:
  JITFORM_INLINE explicit time_reader(text source)
      : next_{source.data}, end_{source.data + source.size} {}

  JITFORM_INLINE void require(bool condition) { failed_ |= !condition; }
  /// Whether all went well, and only blanks are left.
  JITFORM_INLINE bool finish() {
    if (next_ != end_) skip_blanks();
    return !failed_ && next_ == end_;
  }

  JITFORM_INLINE char peek(i64 ahead = 0) const {
    return end_ - next_ > ahead ? next_[ahead] : '\0';
  }
  JITFORM_INLINE bool at_end() const { return next_ == end_; }
  JITFORM_INLINE bool at_digit(i64 ahead = 0) const { return u8(peek(ahead) - '0') < 10; }
  JITFORM_INLINE bool accept(char wanted) {
    bool const found = next_ != end_ && *next_ == wanted;
    next_ += found;
    return found;
  }
  /// Takes the first `size` characters of `word`, in either case.
  JITFORM_INLINE bool accept(char const* word, i64 size) {
    for (i64 i = 0; i < size; ++i) {
      if (lower(peek(i)) != lower(word[i])) return false;
    }
    next_ += size;
    return true;
  }
  /// Takes one of `words`, which have a space between each two, if no further letter follows.
  JITFORM_INLINE bool accept_word(char const* words) {
    i64 size = 0;
    constexpr i64 beyond_any_word = 32;
    while (size < beyond_any_word && u8(lower(peek(size)) - 'a') < 26) ++size;
    for (char const* end = words; *end != '\0'; words = end + 1) {
      for (end = words; *end > ' ';) ++end;
      if (end - words == size && accept(words, size)) return true;
    }
    return false;
  }
  JITFORM_INLINE static bool is_blank(char c) { return c == ' ' || u8(c - '\t') < 5; }
  JITFORM_INLINE bool skip_blanks() {
    char const* const start = next_;
    for (step_poll poll; is_blank(peek()) && poll.goes_on(next_ - start);) ++next_;
    return next_ != start;
  }

  /// One to `digits` digits, which are at most 18. With `IsChecked`, so many are known to be there.
  template <bool IsChecked = false>
  JITFORM_INLINE i64 number(int digits) {
    require(IsChecked || at_digit());
    i64 value = 0;
    for (; digits > 0 && (IsChecked || at_digit()); --digits)
      value = 10 * value + (u8(*next_++) - '0');
    return value;
  }
  template <bool IsChecked = false>
  JITFORM_INLINE i64 number(int digits, i64 least, i64 most) {
    i64 const value = number<IsChecked>(digits);
    require(u64(value - least) <= u64(most - least));
    return value;
  }
  /// Of bytes that are known to be there.
  JITFORM_INLINE char const* skip(i64 count) { return (next_ += count) - count; }
  /// Up to `digits` digits after a decimal point, as nanoseconds. Finer ones are dropped.
  JITFORM_INLINE i64 fraction(i64 digits) {
    i64 nanos = 0;
    step_poll poll;
    u32 place = nanos_per_second / 10;
    for (i64 i = 0; i < digits && at_digit() && poll.goes_on(i); ++i, place /= 10) {
      nanos += i64{place} * (*next_++ - '0');
    }
    return nanos;
  }

  /// The seconds in +HH, +HHMM, +HH:MM or +HH:MM:SS.
  JITFORM_INLINE i64 utc_offset() {
    bool const is_west = accept('-');
    require((is_west || accept('+')) && at_digit(1));
    i64 seconds = 3600 * number(2, 0, 23);
    for (i64 unit = 60; unit > 0 && (accept(':') || at_digit()); unit /= 60) {
      require(at_digit(1));
      seconds += unit * number(2, 0, 59);
    }
    return is_west ? -seconds : seconds;
  }

  /// Like `UTC`, `America/New_York`, `Etc/GMT-5` or `+05:30`.
  JITFORM_INLINE text zone_name() {
    constexpr i64 longest = 64;
    skip_blanks();
    text name{next_, 0};
    for (char c = peek(); name.size < longest; c = peek(++name.size)) {
      bool const is_mark = c == '/' || c == '_' || c == '+' || c == '-' || c == ':';
      if (!is_mark && u8(lower(c) - 'a') >= 26 && u8(c - '0') >= 10) break;
    }
    require(name.size > 0);
    next_ += name.size;
    return name;
  }

 private:
  JITFORM_INLINE static char lower(char c) { return u8(c - 'A') < 26 ? char(c + ('a' - 'A')) : c; }

  char const* next_;
  char const* end_;
  bool failed_ = false;
};

/// The ticks at some nanoseconds, of either sign, after the start of a day.
JITFORM_INLINE result<i64> ticks_of(result<i64> day, i64 nanos, i64 day_ticks) {
  constexpr i64 nanos_per_day = seconds_per_day * nanos_per_second;
  division const more =
      u64(nanos) < nanos_per_day ? division{0, nanos} : floored(nanos, nanos_per_day);
  result<i64> ticks = joined(i64(u64(day.value) + u64(more.quotient)), day_ticks,
                             more.rest / (nanos_per_day / day_ticks));
  ticks.overflow |= day.overflow;
  ticks.invalid = day.invalid;
  return ticks;
}

}  // namespace jitform::rt::times
