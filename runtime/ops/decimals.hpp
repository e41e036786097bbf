// Decimal arithmetic on unscaled integers: i64 up to 18 digits, i128 beyond. The type rules pass in
// the powers of ten, and ask for a check only where the digits do not rule an overflow out.
#pragma once

#include "ops/arithmetic.hpp"
#include "ops/casts.hpp"

namespace jitform::rt {

template <class A, class B>
using wider = either<(sizeof(A) > 8 || sizeof(B) > 8), i128, i64>;

template <class T>
inline constexpr i64 most_digits = sizeof(T) > 8 ? 38 : 18;

template <class T>
JITFORM_INLINE bool has_more_digits(T x, i64 digits) {
  return digits <= most_digits<T> && magnitude(x) >= power_of_ten<modular<T>>(digits);
}

template <class T>
JITFORM_INLINE T scaled_up(T x, i64 places) {
  return wrapping_mul(x, power_of_ten<T>(places));
}

JITFORM_INLINE bool fits_a_word(i128 x) { return x == i64(x); }

/// `x` over ten to the power, toward zero. Most wide values fit a word, where dividing by a
/// constant is a multiplication, not a call.
template <class T>
JITFORM_INLINE T scaled_down(T x, i64 places) {
  if (places == 0) return x;
  if (places > most_digits<T>) return 0;
  if constexpr (sizeof(T) > 8) {
    if (fits_a_word(x)) return places > most_digits<i64> ? 0 : i64(x) / power_of_ten<i64>(places);
    return x / power_of_ten<T>(places);
  } else {
    return safe_quotient(x, power_of_ten<T>(places));
  }
}

/// The same, rounded half away from zero.
template <class T>
JITFORM_INLINE T rounded_down(T x, i64 places) {
  if (places == 0) return x;
  if (places <= most_digits<i64> && fits_a_word(x)) [[likely]] {
    u64 const unit = power_of_ten<u64>(places);
    u64 const raised = magnitude(i64(x)) + unit / 2;
    // A loop over wide values has no vectors.
    u64 const whole = sizeof(T) > 8 ? raised / unit : safe_quotient(raised, unit);
    return T(i64(x < 0 ? -whole : whole));
  }
  // The first digit dropped decides.
  return scaled_down(wrapping_add(scaled_down(x, places - 1), T(x < 0 ? -5 : 5)), 1);
}

/// The sides first move up by `left` and `right` places.
template <class R, class A, class B>
JITFORM_INLINE result<R> decimal_add(i64 left, i64 right, bool checked, A a, B b) {
  auto const sum = add(scaled_up(R(a), left), scaled_up(R(b), right));
  if constexpr (sizeof(R) > 8) {
    if (checked) {
      return {.value = sum.value,
              .overflow = bool(has_more_digits(a, 38 - left) | has_more_digits(b, 38 - right) |
                               sum.overflow | has_more_digits(sum.value, 38))};
    }
  }
  return {.value = sum.value};
}

template <class T>
JITFORM_INLINE T decimal_negate(T x) {
  return wrapping_sub(T(0), x);
}

template <class T>
JITFORM_INLINE T decimal_abs(T x) {
  return T(magnitude(x));
}

template <class R, class A, class B>
JITFORM_INLINE result<R> decimal_subtract(i64 left, i64 right, bool checked, A a, B b) {
  return decimal_add<R>(left, right, checked, a, decimal_negate(b));
}

template <class R, class A, class B>
JITFORM_INLINE result<R> decimal_multiply(bool checked, A a, B b) {
  if constexpr (sizeof(A) > 8 || sizeof(B) > 8) {
    if (checked) {
      if (fits_a_word(a) & fits_a_word(b)) [[likely]]
        return {.value = i128(i64(a)) * i64(b)};
      // Below 1.5e38 the product has not wrapped, so it can be compared exactly.
      auto const rough = [](u128 x) { return f64(u64(x >> 64)) * 0x1p64 + f64(u64(x)); };
      R const product = wrapping_mul(R(a), R(b));
      return {.value = product,
              .overflow = rough(magnitude(a)) * rough(magnitude(b)) > 1.5e38 ||
                          has_more_digits(product, 38)};
    }
  }
  return {.value = wrapping_mul(R(a), R(b))};
}

template <class R, class A, class B>
JITFORM_INLINE result<R> decimal_remainder(i64 left, i64 right, A a, B b) {
  return remainder(scaled_up(R(a), left), scaled_up(R(b), right));
}

/// `a * 10^places / b` for magnitudes below 10^38, a digit at a time, rounded half up.
JITFORM_OUTLINE result<u128> long_division(u128 a, u128 b, int places) {
  u128 quotient = a / b;
  u128 rest = a % b;
  for (; places > 0; --places) {
    if (quotient >= ten_to<u128, 37>) return {.overflow = true};
    quotient *= 10;
    u128 tenfold = 0;  // Ten times `rest` may not fit, so it is added up modulo `b`.
    for (int i = 0; i < 10; ++i) {
      tenfold += rest;
      if (tenfold >= b) {
        tenfold -= b;
        ++quotient;
      }
    }
    rest = tenfold;
  }
  quotient += rest >= b - rest;
  return {.value = quotient, .overflow = quotient >= ten_to<u128, 38>};
}

/// `a * 10^places / b`, rounded half away from zero. `a` has up to `digits` digits, and `Work` is
/// as wide as the division must be.
template <class R, class Work, class A, class B>
JITFORM_INLINE result<R> decimal_divide(i64 places, i64 digits, A a, B b, i32 /*scale*/) {
  using size = modular<Work>;
  size const divisor = b == 0 ? 1 : magnitude(b);
  result<size> quotient;
  if (places < 0) {
    quotient.value = rounded_down(wider<A, B>(magnitude(a) / divisor), -places);
  } else if (digits + places <= 38) {
    quotient.value = (scaled_up(size(magnitude(a)), places) + divisor / 2) / divisor;
  } else if constexpr (sizeof(size) > 8) {
    i64 const room = places < 38 ? 38 - places : 0;
    quotient = has_more_digits(a, room)
                   ? long_division(magnitude(a), divisor, int(places))
                   : long_division(scaled_up(size(magnitude(a)), 38 - room), divisor, 0);
  }
  return {.value = (a < 0) != (b < 0) ? decimal_negate(R(quotient.value)) : R(quotient.value),
          .valid = b != 0,
          .overflow = quotient.overflow && b != 0};
}

// These drop `dropped` places and put `zeros` back, in a type of `digits` digits.

template <class T>
JITFORM_INLINE T decimal_floor(i64 dropped, i64 /*zeros*/, i64 /*digits*/, T x) {
  T const whole = scaled_down(x, dropped);
  return wrapping_sub(whole, T(scaled_up(whole, dropped) > x));
}

template <class T>
JITFORM_INLINE T decimal_ceil(i64 dropped, i64 zeros, i64 digits, T x) {
  return decimal_negate(decimal_floor(dropped, zeros, digits, decimal_negate(x)));
}

template <class T>
JITFORM_INLINE T decimal_trunc(i64 dropped, i64 zeros, i64 digits, T x, i32 /*places*/ = 0) {
  return scaled_up(scaled_down(x, dropped), zeros > digits ? 0 : zeros);
}

template <class T>
JITFORM_INLINE result<T> decimal_round(i64 dropped, i64 zeros, i64 digits, T x,
                                       i32 /*places*/ = 0) {
  T const rounded = scaled_up(rounded_down(x, dropped), zeros > digits ? 0 : zeros);
  return {.value = rounded, .overflow = has_more_digits(rounded, digits)};
}

/// Moves the point by `places`. The result has `digits` digits, or 0 where it is sure to fit.
template <class R, class T>
JITFORM_INLINE result<R> decimal_cast(i64 places, i64 digits, bool saturates, T value) {
  auto const x = either<is_same<T, u64>, i128, wider<R, T>>(value);
  if (places < 0) {
    auto const rounded = rounded_down(x, -places);
    return {.value = R(rounded), .overflow = digits != 0 && has_more_digits(rounded, digits)};
  }
  if (digits == 0) return {.value = scaled_up(R(x), places)};
  bool const too_large = has_more_digits(x, digits - places);
  R const beyond = x < 0 ? -power_of_ten<R>(digits) : power_of_ten<R>(digits);
  return {.value = saturates && too_large ? beyond : scaled_up(R(x), places),
          .overflow = too_large};
}

template <class R, floating T>
JITFORM_INLINE result<R> float_to_decimal(i64 digits, i64 scale, T x) {
  f64 const whole = native::round_half_away(x * f64(power_of_ten<R>(scale)));
  bool const fits = native::abs(whole) < f64(power_of_ten<R>(digits));
  return {.value = R(fits ? whole : 0), .overflow = !fits, .invalid = x != x};
}

// Both sides as the sum of two floats, and one step of long division to correct the quotient.
JITFORM_OUTLINE f64 wide_quotient(i128 x, f64 unit, f64 unit_rest) {
  f64 const high = f64(x);
  f64 const low = f64(wrapping_sub(x, native::abs(high) < 0x1p127 ? i128(high) : x));
  f64 const quotient = high / unit;
  return quotient + (native::fma(-quotient, unit, high) + low - quotient * unit_rest) / unit;
}

template <class To, class T>
JITFORM_INLINE result<To> decimal_to_number(i64 digits, i64 scale, T x) {
  if constexpr (is_same<To, bool>) {
    return {.value = x != 0};
  } else if constexpr (!floating<To>) {
    return cast<To>(rounded_down(x, scale));
  } else {
    if (scale == 0) return {.value = fits_a_word(x) ? To(i64(x)) : To(x)};
    T const unit = power_of_ten<T>(scale);
    // Where both sides are exact as floats, their quotient is correctly rounded.
    bool const is_exact = digits <= 15 || (scale <= 22 && magnitude(x) <= u64{1} << 53);
    return {.value = To(is_exact ? f64(i64(x)) / f64(unit)
                                 : wide_quotient(x, f64(unit), f64(unit - T(f64(unit)))))};
  }
}

}  // namespace jitform::rt
