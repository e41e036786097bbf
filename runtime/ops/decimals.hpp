// Decimal arithmetic on unscaled integers: i64 up to 18 digits, i128 beyond. The type rules pass in
// the powers of ten, and ask for a check only where the digits do not rule an overflow out.
#pragma once

#include "ops/arithmetic.hpp"
#include "ops/casts.hpp"

namespace jitform::rt {

template <class A, class B>
using wider = either<(sizeof(A) > 8 || sizeof(B) > 8), i128, i64>;

template <int Digits, class T>
JITFORM_INLINE bool has_more_digits(T x) {
  if constexpr (Digits > (sizeof(T) > 8 ? 38 : 18)) {
    return false;
  } else {
    return magnitude(x) >= ten_to<modular<T>, Digits>;
  }
}

template <int Places, class T>
JITFORM_INLINE T scaled_up(T x) {
  return wrapping_mul(x, ten_to<T, Places>);
}

JITFORM_INLINE bool fits_a_word(i128 x) { return x == i64(x); }

/// `x` over ten to the power, toward zero. Most wide values fit a word, where dividing by a
/// constant is a multiplication, not a call.
template <int Places, class T>
JITFORM_INLINE T scaled_down(T x) {
  if constexpr (Places > (sizeof(T) > 8 ? 38 : 18)) {
    return 0;
  } else if constexpr (sizeof(T) > 8) {
    return fits_a_word(x) ? scaled_down<Places>(i64(x)) : x / ten_to<T, Places>;
  } else {
    return x / ten_to<T, Places>;
  }
}

/// The same, rounded half away from zero, which the first digit dropped decides.
template <int Places, class T>
JITFORM_INLINE T rounded_down(T x) {
  if constexpr (Places == 0) {
    return x;
  } else {
    return scaled_down<1>(wrapping_add(scaled_down<Places - 1>(x), T(x < 0 ? -5 : 5)));
  }
}

template <class R, int Left, int Right, bool Checked, class A, class B>
JITFORM_INLINE result<R> decimal_add(A a, B b) {
  auto const sum = add(scaled_up<Left>(R(a)), scaled_up<Right>(R(b)));
  if constexpr (Checked) {
    return {.value = sum.value,
            .overflow = bool(has_more_digits<38 - Left>(a) | has_more_digits<38 - Right>(b) |
                             sum.overflow | has_more_digits<38>(sum.value))};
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

template <class R, int Left, int Right, bool Checked, class A, class B>
JITFORM_INLINE result<R> decimal_subtract(A a, B b) {
  return decimal_add<R, Left, Right, Checked>(a, decimal_negate(b));
}

template <class R, bool Checked, class A, class B>
JITFORM_INLINE result<R> decimal_multiply(A a, B b) {
  if constexpr (Checked) {
    if (fits_a_word(a) & fits_a_word(b)) [[likely]]
      return {.value = i128(i64(a)) * i64(b)};
    // Below 1.5e38 the product has not wrapped, so it can be compared exactly.
    auto const rough = [](u128 x) { return f64(u64(x >> 64)) * 0x1p64 + f64(u64(x)); };
    R const product = wrapping_mul(R(a), R(b));
    return {.value = product,
            .overflow =
                rough(magnitude(a)) * rough(magnitude(b)) > 1.5e38 || has_more_digits<38>(product)};
  }
  return {.value = wrapping_mul(R(a), R(b))};
}

template <class R, int Left, int Right, class A, class B>
JITFORM_INLINE result<R> decimal_remainder(A a, B b) {
  return remainder(scaled_up<Left>(R(a)), scaled_up<Right>(R(b)));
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

/// `a * 10^Places / b`, rounded half away from zero. `a` has up to `Digits` digits.
template <class R, int Places, int Digits, class A, class B>
JITFORM_INLINE result<R> decimal_divide(A a, B b, i32 /*scale*/) {
  using size = either<(Digits + (Places > 0 ? Places : 0) > 18 || sizeof(B) > 8), u128, u64>;
  size const divisor = b == 0 ? 1 : magnitude(b);
  result<size> quotient;
  if constexpr (Places < 0) {
    quotient.value = rounded_down<-Places>(wider<A, B>(magnitude(a) / divisor));
  } else if constexpr (Digits + Places > 38) {
    constexpr int room = Places < 38 ? 38 - Places : 0;
    quotient = has_more_digits<room>(a)
                   ? long_division(magnitude(a), divisor, Places)
                   : long_division(scaled_up<38 - room>(size(magnitude(a))), divisor, 0);
  } else {
    quotient.value = (scaled_up<Places>(size(magnitude(a))) + divisor / 2) / divisor;
  }
  return {.value = (a < 0) != (b < 0) ? decimal_negate(R(quotient.value)) : R(quotient.value),
          .valid = b != 0,
          .overflow = quotient.overflow && b != 0};
}

// These drop `Dropped` places and put `Zeros` back, in a type of `Digits` digits.

template <int Dropped, int Zeros, int Digits, class T>
JITFORM_INLINE T decimal_floor(T x) {
  T const whole = scaled_down<Dropped>(x);
  return wrapping_sub(whole, T(scaled_up<Dropped>(whole) > x));
}

template <int Dropped, int Zeros, int Digits, class T>
JITFORM_INLINE T decimal_ceil(T x) {
  return decimal_negate(decimal_floor<Dropped, Zeros, Digits>(decimal_negate(x)));
}

template <int Dropped, int Zeros, int Digits, class T>
JITFORM_INLINE T decimal_trunc(T x, i32 /*places*/ = 0) {
  return scaled_up<(Zeros > Digits ? 0 : Zeros)>(scaled_down<Dropped>(x));
}

template <int Dropped, int Zeros, int Digits, class T>
JITFORM_INLINE result<T> decimal_round(T x, i32 /*places*/ = 0) {
  T const rounded = scaled_up<(Zeros > Digits ? 0 : Zeros)>(rounded_down<Dropped>(x));
  return {.value = rounded, .overflow = has_more_digits<Digits>(rounded)};
}

/// Moves the point by `Places`. The result has `Digits` digits, or 0 where it is sure to fit.
template <class R, int Places, int Digits, bool Saturates, class T>
JITFORM_INLINE result<R> decimal_cast(T value) {
  auto const x = either<is_same<T, u64>, i128, wider<R, T>>(value);
  if constexpr (Places < 0) {
    auto const rounded = rounded_down<-Places>(x);
    return {.value = R(rounded), .overflow = Digits != 0 && has_more_digits<Digits>(rounded)};
  } else if constexpr (Digits == 0) {
    return {.value = scaled_up<Places>(R(x))};
  } else {
    bool const too_large = has_more_digits<Digits - Places>(x);
    R const beyond = x < 0 ? -ten_to<R, Digits> : ten_to<R, Digits>;
    return {.value = Saturates && too_large ? beyond : scaled_up<Places>(R(x)),
            .overflow = too_large};
  }
}

template <class R, int Digits, int Scale, floating T>
JITFORM_INLINE result<R> float_to_decimal(T x) {
  f64 const whole = native::round_half_away(x * f64(ten_to<i128, Scale>));
  bool const fits = native::abs(whole) < f64(ten_to<i128, Digits>);
  return {.value = R(fits ? whole : 0), .overflow = !fits, .invalid = x != x};
}

// Both sides as the sum of two floats, and one step of long division to correct the quotient.
template <int Scale>
JITFORM_OUTLINE f64 wide_quotient(i128 x) {
  constexpr f64 unit = f64(ten_to<i128, Scale>);
  constexpr f64 unit_rest = f64(ten_to<i128, Scale> - i128(unit));
  f64 const high = f64(x);
  f64 const low = f64(wrapping_sub(x, native::abs(high) < 0x1p127 ? i128(high) : x));
  f64 const quotient = high / unit;
  return quotient + (native::fma(-quotient, unit, high) + low - quotient * unit_rest) / unit;
}

template <class To, int Digits, int Scale, class T>
JITFORM_INLINE result<To> decimal_to_number(T x) {
  if constexpr (is_same<To, bool>) {
    return {.value = x != 0};
  } else if constexpr (!floating<To>) {
    return cast<To>(rounded_down<Scale>(x));
  } else if constexpr (Scale == 0) {
    return {.value = fits_a_word(x) ? To(i64(x)) : To(x)};
  } else {
    // Where both sides are exact as floats, their quotient is correctly rounded.
    bool const is_exact = Digits <= 15 || (Scale <= 22 && magnitude(x) <= u64{1} << 53);
    return {.value =
                To(is_exact ? f64(i64(x)) / f64(ten_to<i128, Scale>) : wide_quotient<Scale>(x))};
  }
}

}  // namespace jitform::rt
