// The floats of 16 and 8 bits. `f32(x)` and `f64(x)` widen one exactly, `bf16(x)` and the like
// round any number once, and `saturated<bf16>(x)` does so without leaving the finite range.
#pragma once

#include "float_formats.hpp"

namespace jitform::rt {

template <class T>
concept narrow_float = requires { typename T::format; };

/// An integer or a float as a float that rounds to a narrow one just as the number itself would.
template <class T>
  requires(!narrow_float<T> && sizeof(T) <= 8)
JITFORM_INLINE auto ready_to_round(T x) {
  if constexpr (floating<T>) {
    return x;
  } else if constexpr (sizeof(T) < 8) {
    return either<(sizeof(T) < 4), f32, f64>(x);
  } else {
    // The bits that a double would round off are gathered into the last one that it keeps.
    constexpr u64 low = 0x7FF;
    u64 const size = magnitude(x);
    f64 const exact = f64(size >> 53 == 0 ? size : (size | ((size & low) + low)) & ~low);
    return x < 0 ? -exact : exact;
  }
}

template <narrow_float T>
JITFORM_INLINE f32 ready_to_round(T x) {
  return x;
}

template <class Format>
struct narrow {
  using format = Format;
  Format::bits bits;

  narrow() = default;
  template <class T>
    requires(narrow_float<T> || !__is_class(T))
  JITFORM_INLINE narrow(T x) : bits{encode<Format, false>(ready_to_round(x))} {}

  JITFORM_INLINE operator f32() const { return decode<f32, Format>(bits); }
  /// A template, so that only a call for a double finds it and `a + b` is not ambiguous.
  template <class T>
    requires is_same<T, f64>
  JITFORM_INLINE explicit operator T() const {
    return decode<f64, Format>(bits);
  }
};

using f16 = narrow<float_format<u16, 5, 10>>;
using bf16 = narrow<float_format<u16, 8, 7>>;
using e4m3 = narrow<float_format<u8, 4, 3, false>>;
using e5m2 = narrow<float_format<u8, 5, 2>>;
using e8m0 = narrow<float_format<u8, 8, 0, false>>;

/// These two take a float of any width.
template <class T>
JITFORM_INLINE T from_bits(typename format_of<T>::word bits) {
  return __builtin_bit_cast(T, typename format_of<T>::bits(bits));
}
template <class T>
JITFORM_INLINE format_of<T>::word bits_of(T x) {
  return __builtin_bit_cast(typename format_of<T>::bits, x);
}

template <narrow_float To, class From>
JITFORM_INLINE To saturated(From x) {
  return from_bits<To>(encode<typename To::format, true>(ready_to_round(x)));
}

}  // namespace jitform::rt
