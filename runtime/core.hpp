// The vocabulary of operations: what they take and return, and the traits of numbers.
#pragma once

#include "abi.hpp"
#include "target.hpp"

namespace jitform::rt {

/// An operand of an operation that looks at nulls. `value` is arbitrary unless `valid`.
template <class T>
struct maybe {
  T value;
  bool valid;
};

/// What an operation returns if it can fail or give null. It must be safe on any bits, because it
/// also runs in rows whose result nobody uses. It is never 6 bytes: see `JITFORM_OUTLINE`.
template <class T>
struct alignas(sizeof(T) == 2 ? 4 : alignof(T)) result {
  T value{};
  bool valid = true;
  bool overflow = false;
  bool invalid = false;

  /// For operand types with which the operation cannot fail. NVRTC never tries an explicit
  /// conversion to an aggregate, such as `text`.
  JITFORM_INLINE explicit(!__is_class(T)) operator T() const { return value; }
};

/// What an operation with several results returns: `first`, `rest.first` and so on.
template <class First, class... Rest>
struct several {
  result<First> first;
  several<Rest...> rest;
};
template <class Last>
struct several<Last> {
  result<Last> first;
};

/// How a CPU goes through a launch's rows. A GPU's thread has one at a time.
enum class pace : u8 {
  by_row,
  vectors,  ///< As many at a time as a vector has of the widest type.
  wide,     ///< Sixteen at a time.
};

template <class A, class B>
inline constexpr bool is_same = false;
template <class A>
inline constexpr bool is_same<A, A> = true;

template <class T>
concept floating = is_same<T, f32> || is_same<T, f64>;
template <class T>
inline constexpr bool is_signed = T(-1) < T(0);
template <class T>
inline constexpr int width = 8 * sizeof(T);

template <bool First, class A, class B>
struct one_of {
  using type = A;
};
template <class A, class B>
struct one_of<false, A, B> {
  using type = B;
};
template <bool First, class A, class B>
using either = one_of<First, A, B>::type;

/// An unsigned type at least as wide as `T`, which C++ does not promote to a signed one.
template <class T>
using modular = either<(sizeof(T) <= 4), u32, either<(sizeof(T) == 8), u64, u128>>;

template <class T>
inline constexpr T max_of = T(~u128{0} >> (128 - width<T> + is_signed<T>));
template <class T>
inline constexpr T min_of = T(~max_of<T>);

/// Ten to a power known when compiling.
template <class T, int Exponent>
inline constexpr T ten_to = T(10) * ten_to<T, Exponent - 1>;
template <class T>
inline constexpr T ten_to<T, 0> = T(1);

/// Ten to a power from 0 to 38. With no table and no loop, it folds for a constant on every target,
/// and moves out of the loop of an interpreter's step.
template <class T>
JITFORM_INLINE T power_of_ten(i64 exponent) {
  auto const if_set = [exponent](i64 bit, u128 factor)
                          JITFORM_LAMBDA { return modular<T>((exponent & bit) != 0 ? factor : 1); };
  return T(if_set(1, 10) * if_set(2, 100) * if_set(4, 10'000) * if_set(8, ten_to<u128, 8>) *
           if_set(16, ten_to<u128, 16>) * if_set(32, ten_to<u128, 32>));
}

template <class T>
inline constexpr T infinity = __builtin_bit_cast(f32, 0x7F800000U);
template <class T>
inline constexpr T quiet_nan = __builtin_bit_cast(f32, 0x7FC00000U);

/// Which NaN an instruction gives depends on how it was compiled, and so on a row's place in its
/// batch. Every computed NaN therefore becomes the same one before its bits can be seen.
template <floating T>
JITFORM_INLINE T settled(T x) {
  return x == x ? x : quiet_nan<T>;
}

template <class T>
JITFORM_INLINE modular<T> magnitude(T x) {
  return x < 0 ? -modular<T>(x) : modular<T>(x);
}

}  // namespace jitform::rt
