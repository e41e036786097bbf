// Calls a UDF that is already compiled, as PTX or LTO-IR. It knows libcudf's types by their
// layouts, and a PTX signature says only how large a parameter is, and whether it is a struct.
#pragma once

#include "udf/call.hpp"

namespace jitform::rt::linked {

struct parameter {
  u64 bytes = 0;  ///< 0 for the result of a function that has none.
  bool is_struct = false;
};

template <class Rep>
struct decimal_layout {
  Rep value;
  i32 scale;
};

struct string_layout {
  char const* data;
  i32 bytes;
  i32 characters = -1;  ///< Not counted yet.
};

template <class T>
struct optional_layout {
  T value;
  bool has_value;
};

template <class T>
concept optional_value = requires(T x) { x.has_value(); };

template <class T>
JITFORM_INLINE auto laid_out(T x) {
  if constexpr (optional_value<T>) {
    return optional_layout<decltype(laid_out(*x))>{laid_out(*x), x.has_value()};
  } else if constexpr (decimal_value<T>) {
    return decimal_layout<typename T::rep>{x.value(), x.scale()};
  } else if constexpr (is_same<T, lib::string_view>) {
    return string_layout{x.data(), x.size_bytes()};
  } else {
    return x;
  }
}

/// For a parameter that is no struct: a count, or the bits of a narrow float.
template <class T>
JITFORM_INLINE auto bare(T x) {
  if constexpr (decimal_value<T>) {
    return x.value();
  } else if constexpr (time_value<T>) {
    return x.time_since_epoch().count();
  } else if constexpr (duration_value<T>) {
    return x.count();
  } else if constexpr (narrow_float<T>) {
    return x.bits;
  } else {
    return laid_out(x);
  }
}

template <class T, class Layout>
JITFORM_INLINE void assign(T& to, Layout const& from) {
  if constexpr (optional_value<T>) {
    typename T::value_type value = *to;
    assign(value, from.value);
    to = from.has_value ? T{value} : T{};
  } else if constexpr (is_same<Layout, string_layout>) {
    to = {from.data, from.bytes};
  } else if constexpr (requires { from.scale + 0; }) {
    to = from_count<T>(from.value, -from.scale);
  } else if constexpr (is_same<T, Layout>) {
    to = from;
  } else if constexpr (narrow_float<T>) {
    to.bits = from;
  } else if constexpr (decimal_value<T>) {
    to = from_count<T>(from, -to.scale());
  } else {
    to = from_count<T>(from, 0);
  }
}

template <class T>
constexpr bool is_passed_as(parameter declared) {
  // An `__int128` is passed as a struct is, and a smaller integer than an `int` may be widened.
  if (__is_class(T) || sizeof(T) == 16) return declared.is_struct && declared.bytes == sizeof(T);
  return !declared.is_struct &&
         (declared.bytes == sizeof(T) || (sizeof(T) < 4 && declared.bytes == 4));
}

/// An input, or a result that is returned.
template <class T, parameter Declared>
struct value {
  static constexpr bool is_whole = is_passed_as<decltype(laid_out(some<T>()))>(Declared);
  using type = either<is_whole, decltype(laid_out(some<T>())), decltype(bare(some<T>()))>;
  static constexpr bool fits = is_passed_as<type>(Declared);

  T given;

  JITFORM_INLINE type get() const {
    if constexpr (is_whole) {
      return laid_out(given);
    } else {
      return bare(given);
    }
  }
};

/// It lives for the length of the call. A decimal starts with its column's scale, so a function
/// that writes only the count is served too.
template <class T, parameter Declared>
struct output {
  using type = decltype(laid_out(some<T>()))*;
  static constexpr bool fits = is_passed_as<type>(Declared);

  T* to;
  decltype(laid_out(some<T>())) written = laid_out(*to);

  JITFORM_INLINE ~output() { assign(*to, written); }
  JITFORM_INLINE type get() { return &written; }
};

}  // namespace jitform::rt::linked
