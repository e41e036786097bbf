// Arithmetic on integers and floats. Overflow is found from the wrapped result, without a branch:
// the compiler's overflow builtins do not vectorise.
#pragma once

#include "integers_as_floats.hpp"

namespace jitform::rt {

template <class T>
JITFORM_INLINE T wrapping_add(T a, T b) {
  return T(modular<T>(a) + modular<T>(b));
}

template <class T>
JITFORM_INLINE T wrapping_sub(T a, T b) {
  return T(modular<T>(a) - modular<T>(b));
}

template <class T>
JITFORM_INLINE T wrapping_mul(T a, T b) {
  return T(modular<T>(a) * modular<T>(b));
}

template <class T>
JITFORM_INLINE auto add(T a, T b) {
  if constexpr (floating<T>) {
    return a + b;
  } else {
    T const sum = wrapping_add(a, b);
    return result<T>{.value = sum,
                     .overflow = is_signed<T> ? T((a ^ sum) & (b ^ sum)) < 0 : sum < a};
  }
}

template <class T>
JITFORM_INLINE auto subtract(T a, T b) {
  if constexpr (floating<T>) {
    return a - b;
  } else {
    T const rest = wrapping_sub(a, b);
    return result<T>{.value = rest, .overflow = is_signed<T> ? T((a ^ b) & (a ^ rest)) < 0 : a < b};
  }
}

template <class T>
JITFORM_INLINE auto multiply(T a, T b) {
  if constexpr (floating<T>) {
    return a * b;
  } else if constexpr (sizeof(T) < 8) {
    using wide =
        either<(sizeof(T) < 4), either<is_signed<T>, i32, u32>, either<is_signed<T>, i64, u64>>;
    wide const product = wide(a) * wide(b);
    return result<T>{.value = T(product), .overflow = product != T(product)};
  } else {
    T const product = wrapping_mul(a, b);
    auto const is_beyond = [](T x, T factor) JITFORM_LAMBDA {
      return bool((x < min_of<T> / factor) | (x > max_of<T> / factor));
    };
    if (native::is_constant(b) && b > 0)
      return result<T>{.value = product, .overflow = is_beyond(a, b)};
    if (native::is_constant(a) && a > 0)
      return result<T>{.value = product, .overflow = is_beyond(b, a)};
    // A product that wrapped is 2^64 or more from the true one, far beyond a float's error.
    return result<T>{
        .value = product,
        .overflow = native::abs(as_float(a) * as_float(b) - as_float(product)) > 0x1p63};
  }
}

template <floating T>
JITFORM_INLINE T float_divide(T a, T b) {
  return a / b;
}

/// Whether it is the one division whose quotient does not fit, on which the hardware traps.
template <class T>
JITFORM_INLINE bool quotient_overflows(T a, T b) {
  return is_signed<T> & (a == min_of<T>)&(b == T(-1));
}

/// `b`, or 1 where dividing by it would trap.
template <class T>
JITFORM_INLINE T safe_divisor(T a, T b) {
  return (b == 0) | quotient_overflows(a, b) ? T(1) : b;
}

/// No vector divides integers, but those of floats can be made to, exactly. By a constant, the
/// compiler multiplies.
template <class T>
JITFORM_INLINE T safe_quotient(T a, T b) {
#ifdef __AVX2__
  if constexpr (sizeof(T) <= 4) {
    if (!native::is_constant(b)) return T(f64(a) / f64(safe_divisor(a, b)));
  }
#endif
#ifdef __AVX512DQ__
  if constexpr (sizeof(T) == 8) {
    // Vectors have no high half of a product either, so this beats all but a shift.
    if (!native::is_constant(b) || (magnitude(b) & (magnitude(b) - 1)) != 0) {
      u64 const divisor = magnitude(b) | u64{b == 0};
      // Low by more than all five roundings, so that neither estimate is ever too high. The first
      // is short by less than 2^16, and the second by at most 1.
      f64 const inverse = (1 - 0x1p-50) / f64(divisor);
      u64 const most = u64(f64(magnitude(a)) * inverse);
      u64 const rest = magnitude(a) - most * divisor;
      u64 const more = u64(f64(rest) * inverse);
      u64 const whole = most + more + u64{rest - more * divisor >= divisor};
      return T((a < 0) != (b < 0) ? -whole : whole);
    }
  }
#endif
  return T(a / safe_divisor(a, b));
}

template <class T>
JITFORM_INLINE result<T> integer_divide(T a, T b) {
  return {.value = safe_quotient(a, b), .valid = b != 0, .overflow = quotient_overflows(a, b)};
}

#if defined(__FMA__) || defined(__ARM_FEATURE_FMA)
// Out of line, or the compiler would compute it in every row.
JITFORM_OUTLINE f64 general_remainder(f64 a, f64 b) { return native::fmod(a, b); }

/// The C library takes a step for each bit of the quotient. Below 2^52 the rounded quotient is
/// right or one too large, and either leaves a rest that is exact.
JITFORM_INLINE f64 float_remainder(f64 a, f64 b) {
  f64 const unit = native::abs(b);
  f64 const times = native::trunc(native::abs(a) / unit);
  f64 const rest = native::fma(-times, unit, native::abs(a));
  if (!(times < 0x1p52) || rest != rest) [[unlikely]]
    return general_remainder(a, b);
  return __builtin_copysign(rest < 0 ? rest + unit : rest, a);
}
#else
template <floating T>
JITFORM_INLINE T float_remainder(T a, T b) {
  return native::fmod(a, b);
}
#endif

template <class T>
JITFORM_INLINE auto remainder(T a, T b) {
  if constexpr (floating<T>) {
    return T(float_remainder(a, b));
  } else {
    return result<T>{
        .value = wrapping_sub(a, wrapping_mul(safe_quotient(a, b), safe_divisor(a, b))),
        .valid = b != 0};
  }
}

template <class T>
JITFORM_INLINE result<T> floor_div(T a, T b) {
  result<T> quotient = integer_divide(a, b);
  T const rest = remainder(a, b).value;
  quotient.value -= T((rest != 0) & ((rest < 0) != (b < 0)));
  return quotient;
}

template <class T>
JITFORM_INLINE result<T> floor_mod(T a, T b) {
  result<T> rest = remainder(a, b);
  rest.value += (rest.value != 0) & ((rest.value < 0) != (b < 0)) ? b : T(0);
  return rest;
}

template <class T>
JITFORM_INLINE auto negate(T x) {
  if constexpr (floating<T>) {
    return -x;
  } else {
    return subtract(T(0), x);
  }
}

template <class T>
JITFORM_INLINE auto abs(T x) {
  if constexpr (floating<T>) {
    return native::abs(x);
  } else {
    return result<T>{.value = T(magnitude(x)), .overflow = is_signed<T> && x == min_of<T>};
  }
}

template <class T>
JITFORM_INLINE i8 sign(T x) {
  return i8((x > 0) - (x < 0));
}

using native::fma;

}  // namespace jitform::rt
