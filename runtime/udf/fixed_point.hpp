// Decimals for UDFs, with the interface and the rules for scales of libcudf's. A value remembers an
// overflow or a division by zero on the way to it. That fails its row if the value reaches an
// output, or is turned into something that cannot remember it: a number, or a comparison's result.
#pragma once

#include "core.hpp"
#include "udf/status.hpp"
#include "udf_failure.hpp"

namespace jitform::udf_library::numeric {

/// The value is the integer times ten to this power, so it is the negative of Arrow's scale.
enum scale_type : rt::i32 {};  // NOLINT(*-enum-size, *-use-enum-class)

enum class Radix : rt::i8 { BASE_10 = 10 };  // NOLINT(*-identifier-naming)

template <class Rep>
struct scaled_integer {
  constexpr explicit scaled_integer(Rep unscaled, scale_type exponent)
      : value{unscaled}, scale{exponent} {}
  Rep value;
  scale_type scale;
};

template <class Rep, Radix = Radix::BASE_10>
class fixed_point {
 public:
  using rep = Rep;
  static constexpr bool has_unit = true;

  constexpr fixed_point() = default;
  constexpr explicit fixed_point(scaled_integer<Rep> x) : value_{x.value}, scale_{x.scale} {}
  /// The number itself, at that scale. An integer is cut, and a float is rounded.
  template <class T>
    requires(!__is_class(T))
  JITFORM_INLINE explicit fixed_point(T number, scale_type scale) {
    if constexpr (rt::floating<T>) {
      rt::f64 const units = rt::native::round_half_away(shifted(rt::f64(number), -scale));
      bool const fits = rt::native::abs(units) < rt::f64(rt::max_of<Rep>);
      *this = of(fits ? Rep(units) : 0, scale, unless(fits));
    } else {
      *this = fixed_point{fixed_point<rt::i128>::of(number, 0, errc::SUCCESS).rescaled(scale)};
    }
  }
  template <class Other>
  JITFORM_INLINE explicit(sizeof(Other) > sizeof(Rep)) fixed_point(fixed_point<Other> x)
      : fixed_point{
            of(Rep(x.value_), x.scale_, first_of(x.status_, unless(Rep(x.value_) == x.value_)))} {}

  JITFORM_INLINE Rep value() const {
    if (status_ != errc::SUCCESS) {
      errc& noted = rt::native::udf_failure();
      noted = first_of(noted, status_);
    }
    return value_;
  }
  constexpr scale_type scale() const { return scale_; }
  constexpr errc status() const { return status_; }

  /// An integer drops the fraction.
  template <class T>
    requires(!__is_class(T))
  JITFORM_INLINE explicit operator T() const {
    if constexpr (rt::floating<T>) {
      return T(shifted(rt::f64(value()), scale_));
    } else if constexpr (rt::is_same<T, bool>) {
      return value() != 0;
    } else {
      return T(fixed_point<rt::i128>{*this}.rescaled(scale_type{0}).value());
    }
  }

  /// Digits that no longer fit are cut off.
  JITFORM_INLINE fixed_point rescaled(scale_type scale) const {
    int const gained = scale_ - scale;
    if (gained == 0) return *this;
    if (gained > most_digits) return of(0, scale, first_of(status_, unless(value_ == 0)));
    if (gained > 0) return *this * of(rt::power_of_ten<Rep>(gained), -gained, errc::SUCCESS);
    return of(-gained > most_digits ? 0 : value_ / rt::power_of_ten<Rep>(-gained), scale, status_);
  }

  // A sum has the finer of the scales. A product has their sum, and a quotient their difference.

  JITFORM_INLINE friend fixed_point operator+(fixed_point a, fixed_point b) {
    align(a, b);
    Rep const sum = Rep(bits(a.value_) + bits(b.value_));
    return made_of(a, b, sum, a.scale_, unless(((a.value_ ^ sum) & (b.value_ ^ sum)) >= 0));
  }
  JITFORM_INLINE friend fixed_point operator-(fixed_point a, fixed_point b) { return a + -b; }
  JITFORM_INLINE friend fixed_point operator*(fixed_point a, fixed_point b) {
    return made_of(a, b, Rep(bits(a.value_) * bits(b.value_)), a.scale_ + b.scale_,
                   unless(product_fits(a.value_, b.value_)));
  }
  JITFORM_INLINE friend fixed_point operator/(fixed_point a, fixed_point b) {
    if (b.value_ < 0) return -a.over(-b);
    return a.over(b);
  }
  JITFORM_INLINE friend fixed_point operator%(fixed_point a, fixed_point b) {
    align(a, b);
    return a - a / b * b;
  }
  JITFORM_INLINE fixed_point operator+() const { return *this; }
  JITFORM_INLINE fixed_point operator-() const {
    return of(Rep(-bits(value_)), scale_, first_of(status_, unless(value_ != rt::min_of<Rep>)));
  }
  JITFORM_INLINE friend fixed_point abs(fixed_point x) { return x.value_ < 0 ? -x : x; }

  JITFORM_INLINE fixed_point& operator+=(fixed_point other) { return *this = *this + other; }
  JITFORM_INLINE fixed_point& operator-=(fixed_point other) { return *this = *this - other; }
  JITFORM_INLINE fixed_point& operator*=(fixed_point other) { return *this = *this * other; }
  JITFORM_INLINE fixed_point& operator/=(fixed_point other) { return *this = *this / other; }
  JITFORM_INLINE fixed_point& operator++() { return *this += fixed_point{1, scale_}; }

  JITFORM_INLINE friend bool operator==(fixed_point a, fixed_point b) { return order(a, b) == 0; }
  JITFORM_INLINE friend bool operator<(fixed_point a, fixed_point b) { return order(a, b) < 0; }
  JITFORM_INLINE friend bool operator>(fixed_point a, fixed_point b) { return order(a, b) > 0; }
  JITFORM_INLINE friend bool operator<=(fixed_point a, fixed_point b) { return order(a, b) <= 0; }
  JITFORM_INLINE friend bool operator>=(fixed_point a, fixed_point b) { return order(a, b) >= 0; }

 private:
  template <class, Radix>
  friend class fixed_point;
  using bits = rt::modular<Rep>;

  static constexpr int most_digits = (rt::width<Rep> - 1) * 3 / 10;

  static constexpr errc unless(bool fits) {
    return fits ? errc::SUCCESS : errc::ARITHMETIC_OVERFLOW;
  }
  static constexpr errc first_of(errc a, errc b) { return a != errc::SUCCESS ? a : b; }

  JITFORM_INLINE static fixed_point of(Rep value, int scale, errc status) {
    fixed_point made{scaled_integer<Rep>{value, scale_type(scale)}};
    made.status_ = status;
    return made;
  }
  JITFORM_INLINE static fixed_point made_of(fixed_point a, fixed_point b, Rep value, int scale,
                                            errc status) {
    return of(value, scale, first_of(first_of(a.status_, b.status_), status));
  }

  /// By a divisor that is not negative, so that nothing can trap.
  JITFORM_INLINE fixed_point over(fixed_point divisor) const {
    bool const is_zero = divisor.value_ == 0;
    return made_of(*this, divisor, is_zero ? 0 : value_ / divisor.value_, scale_ - divisor.scale_,
                   is_zero ? errc::DIVISION_BY_ZERO : errc::SUCCESS);
  }

  JITFORM_INLINE static bool product_fits(Rep a, Rep b) {
    if constexpr (sizeof(Rep) < 16) {
      using wide = rt::either<sizeof(Rep) == 4, rt::i64, rt::i128>;
      return Rep(wide(a) * b) == wide(a) * b;
    } else {
      bits const x = rt::magnitude(a);
      bits const y = rt::magnitude(b);
      return (x | y) >> 63 == 0 || y == 0 || x <= bits(rt::max_of<Rep>) / y;
    }
  }

  JITFORM_INLINE static rt::f64 shifted(rt::f64 x, int exponent) {
    rt::f64 power = 1;
    for (int i = exponent < 0 ? -exponent : exponent; i > 0; --i) power *= 10;
    return exponent < 0 ? x / power : x * power;
  }

  JITFORM_INLINE static void align(fixed_point& a, fixed_point& b) {
    scale_type const finer = a.scale_ < b.scale_ ? a.scale_ : b.scale_;
    a = a.rescaled(finer);
    b = b.rescaled(finer);
  }

  /// Exact: one that does not fit at the other's scale is the farther from zero.
  JITFORM_INLINE static int order(fixed_point a, fixed_point b) {
    fixed_point x = of(a.value(), a.scale_, errc::SUCCESS);
    fixed_point y = of(b.value(), b.scale_, errc::SUCCESS);
    align(x, y);
    if (x.status_ != errc::SUCCESS) return a.value_ < 0 ? -1 : 1;
    if (y.status_ != errc::SUCCESS) return b.value_ < 0 ? 1 : -1;
    return (x.value_ > y.value_) - (x.value_ < y.value_);
  }

  Rep value_ = 0;
  scale_type scale_{};
  errc status_ = errc::SUCCESS;
};

using decimal32 = fixed_point<rt::i32>;
using decimal64 = fixed_point<rt::i64>;
using decimal128 = fixed_point<rt::i128>;

}  // namespace jitform::udf_library::numeric
