// Durations and time points for UDFs: the arithmetic of the standard's, and libcudf's names.
#pragma once

#include "core.hpp"

namespace jitform::rt {

constexpr i64 common_factor(i64 a, i64 b) { return b == 0 ? a : common_factor(b, a % b); }

}  // namespace jitform::rt

namespace jitform::udf_library {

template <rt::i64 Numerator, rt::i64 Denominator = 1>
struct ratio {
  static constexpr rt::i64 num = Numerator / rt::common_factor(Numerator, Denominator);
  static constexpr rt::i64 den = Denominator / rt::common_factor(Numerator, Denominator);
};

using milli = ratio<1, 1'000>;
using micro = ratio<1, 1'000'000>;
using nano = ratio<1, 1'000'000'000>;

namespace chrono {

/// How many ticks of `To` make one of `From`.
template <class From, class To>
using ticks_in = ratio<From::num * To::den, From::den * To::num>;

template <class Rep, class Period = ratio<1>>
class duration {
 public:
  using rep = Rep;
  using period = Period;
  static constexpr bool has_unit = true;

  constexpr duration() = default;
  template <class Count>
    requires(!__is_class(Count) && (rt::floating<Rep> || !rt::floating<Count>))
  constexpr explicit duration(Count count) : count_(count) {}
  /// Only where no fraction is lost.
  template <class R, class P>
    requires(rt::floating<Rep> || (!rt::floating<R> && ticks_in<P, Period>::den == 1))
  constexpr duration(duration<R, P> other)
      : count_(decltype(Rep{} + other.count())(other.count()) * ticks_in<P, Period>::num /
               ticks_in<P, Period>::den) {}

  constexpr Rep count() const { return count_; }
  static constexpr duration zero() { return {}; }

  constexpr duration operator+() const { return *this; }
  constexpr duration operator-() const { return duration{-count_}; }
  constexpr duration& operator+=(duration other) { return *this = duration{count_ + other.count_}; }
  constexpr duration& operator-=(duration other) { return *this = duration{count_ - other.count_}; }
  constexpr duration& operator%=(duration other) { return *this = duration{count_ % other.count_}; }
  constexpr duration& operator*=(Rep factor) { return *this = duration{count_ * factor}; }
  constexpr duration& operator/=(Rep divisor) { return *this = duration{count_ / divisor}; }
  constexpr duration& operator++() { return *this += duration{1}; }
  constexpr duration& operator--() { return *this -= duration{1}; }

 private:
  Rep count_{};
};

/// The coarsest that holds both exactly.
template <class A, class B>
using common_duration = duration<
    decltype(typename A::rep{} + typename B::rep{}),
    ratio<rt::common_factor(A::period::num, B::period::num),
          A::period::den / rt::common_factor(A::period::den, B::period::den) * B::period::den>>;

struct system_clock {};

template <class Clock, class Duration>
class time_point {
 public:
  using clock = Clock;
  using duration = Duration;
  using rep = Duration::rep;
  using period = Duration::period;
  static constexpr bool has_unit = true;

  constexpr time_point() = default;
  constexpr explicit time_point(Duration since_epoch) : since_epoch_{since_epoch} {}
  template <class Other>
    requires requires(Other other) { Duration(other); }
  constexpr time_point(time_point<Clock, Other> other) : since_epoch_(other.time_since_epoch()) {}

  constexpr Duration time_since_epoch() const { return since_epoch_; }
  constexpr time_point& operator+=(Duration step) {
    return *this = time_point(since_epoch_ + step);
  }
  constexpr time_point& operator-=(Duration step) {
    return *this = time_point(since_epoch_ - step);
  }

 private:
  Duration since_epoch_;
};

template <class T>
concept plain_number = !__is_class(T);

// NOLINTBEGIN(bugprone-macro-parentheses)
#define JITFORM_ON_DURATIONS(op, result, made)                       \
  template <class R, class P, class S, class Q>                      \
  constexpr result operator op(duration<R, P> a, duration<S, Q> b) { \
    using common = common_duration<duration<R, P>, duration<S, Q>>;  \
    return made(common(a).count() op common(b).count());             \
  }
#define JITFORM_ON_POINTS(op, result)                                    \
  template <class C, class A, class B>                                   \
  constexpr result operator op(time_point<C, A> a, time_point<C, B> b) { \
    return a.time_since_epoch() op b.time_since_epoch();                 \
  }
#define JITFORM_COMPARISON(op) JITFORM_ON_DURATIONS(op, bool, bool) JITFORM_ON_POINTS(op, bool)
#define JITFORM_SCALING(op)                                       \
  template <class R, class P, plain_number N>                     \
  constexpr auto operator op(duration<R, P> a, N n) {             \
    return duration<decltype(a.count() op n), P>(a.count() op n); \
  }
#define JITFORM_STEP(op)                                                \
  template <class C, class A, class R, class P>                         \
  constexpr auto operator op(time_point<C, A> a, duration<R, P> step) { \
    auto const since_epoch = a.time_since_epoch() op step;              \
    return time_point<C, decltype(+since_epoch)>(since_epoch);          \
  }
// NOLINTEND(bugprone-macro-parentheses)

// clang-format off
JITFORM_ON_DURATIONS(+, auto, common) JITFORM_ON_DURATIONS(-, auto, common)
JITFORM_ON_DURATIONS(%, auto, common) JITFORM_ON_DURATIONS(/, auto, +) JITFORM_ON_POINTS(-, auto)
JITFORM_STEP(+) JITFORM_STEP(-)
JITFORM_SCALING(*) JITFORM_SCALING(/) JITFORM_SCALING(%)
JITFORM_COMPARISON(==) JITFORM_COMPARISON(<) JITFORM_COMPARISON(>)
JITFORM_COMPARISON(<=) JITFORM_COMPARISON(>=)

template <class R, class P, plain_number N>
constexpr auto operator*(N n, duration<R, P> a) { return a * n; }
template <class C, class A, class R, class P>
constexpr auto operator+(duration<R, P> step, time_point<C, A> a) { return a + step; }
// clang-format on

#undef JITFORM_STEP
#undef JITFORM_SCALING
#undef JITFORM_COMPARISON
#undef JITFORM_ON_POINTS
#undef JITFORM_ON_DURATIONS

/// Towards zero.
template <class To, class R, class P>
constexpr To duration_cast(duration<R, P> from) {
  using scale = ticks_in<P, typename To::period>;
  using wide = decltype(typename To::rep{} + from.count());
  return To(typename To::rep(wide(from.count()) * scale::num / scale::den));
}

template <class To, class R, class P>
constexpr To floor(duration<R, P> from) {
  To const cut = duration_cast<To>(from);
  return To(cut.count() - (cut > from));
}

template <class To, class R, class P>
constexpr To ceil(duration<R, P> from) {
  To const cut = duration_cast<To>(from);
  return To(cut.count() + (cut < from));
}

/// A tie goes to the even one.
template <class To, class R, class P>
constexpr To round(duration<R, P> from) {
  To const below = floor<To>(from);
  auto const twice = (from - below) * 2;
  return To(below.count() + (twice == To(1) ? below.count() % 2 != 0 : twice > To(1)));
}

template <class R, class P>
constexpr duration<R, P> abs(duration<R, P> x) {
  return x.count() < 0 ? -x : x;
}

// NOLINTBEGIN(bugprone-macro-parentheses)
#define JITFORM_ROUNDS_POINTS(name, rounding)                        \
  template <class To, class C, class From>                           \
  constexpr time_point<C, To> name(time_point<C, From> from) {       \
    return time_point<C, To>(rounding<To>(from.time_since_epoch())); \
  }
// NOLINTEND(bugprone-macro-parentheses)
// clang-format off
JITFORM_ROUNDS_POINTS(time_point_cast, duration_cast) JITFORM_ROUNDS_POINTS(floor, floor)
JITFORM_ROUNDS_POINTS(ceil, ceil) JITFORM_ROUNDS_POINTS(round, round)
#undef JITFORM_ROUNDS_POINTS

using nanoseconds = duration<rt::i64, nano>;
// clang-format on
using microseconds = duration<rt::i64, micro>;
using milliseconds = duration<rt::i64, milli>;
using seconds = duration<rt::i64>;
using minutes = duration<rt::i64, ratio<60>>;
using hours = duration<rt::i64, ratio<3'600>>;
using days = duration<rt::i32, ratio<86'400>>;
using weeks = duration<rt::i32, ratio<604'800>>;

template <class Duration>
using sys_time = time_point<system_clock, Duration>;
using sys_days = sys_time<days>;
using sys_seconds = sys_time<seconds>;

}  // namespace chrono

// NOLINTBEGIN(readability-identifier-naming): the names are libcudf's.
using duration_D = chrono::days;
using duration_h = chrono::duration<rt::i32, ratio<3'600>>;
using duration_m = chrono::duration<rt::i32, ratio<60>>;
using duration_s = chrono::seconds;
using duration_ms = chrono::milliseconds;
using duration_us = chrono::microseconds;
using duration_ns = chrono::nanoseconds;

using timestamp_D = chrono::sys_time<duration_D>;
using timestamp_h = chrono::sys_time<duration_h>;
using timestamp_m = chrono::sys_time<duration_m>;
using timestamp_s = chrono::sys_time<duration_s>;
using timestamp_ms = chrono::sys_time<duration_ms>;
using timestamp_us = chrono::sys_time<duration_us>;
using timestamp_ns = chrono::sys_time<duration_ns>;
// NOLINTEND(readability-identifier-naming)

}  // namespace jitform::udf_library
