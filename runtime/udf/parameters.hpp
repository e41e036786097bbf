// Whether a UDF's parameter holds every value of its argument, where C++ would convert silently.
// A function with overloads or templates has no one signature to read, so the call itself is tried,
// with a stand-in for the argument that converts to chosen types only.
#pragma once

#include "narrow_floats.hpp"
#include "udf/optional.hpp"

/// Declares the ways to try a call of `function`. Braces keep a template from deducing its
/// parameter from the stand-in, and so from having its body compiled for one.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define JITFORM_UDF_CALLS(name, function)                                                         \
  struct name {                                                                                   \
    template <class... Before, class Argument, class... After>                                    \
    static auto braced(type_list<Before...>, Argument* argument, type_list<After...>)             \
        -> decltype(void(function(some<Before>()..., {*argument}, some<After>()...)));            \
    template <class... Before, class Argument, class... After>                                    \
    static auto plain(type_list<Before...>, Argument*, type_list<After...>)                       \
        -> decltype(void(function(some<Before>()..., some<Argument>(), some<After>()...)));       \
    template <class... Arguments>                                                                 \
    static auto whole(type_list<Arguments...>) -> decltype(void(function(some<Arguments>()...))); \
  }
// NOLINTEND(bugprone-macro-parentheses)

namespace jitform::rt {

template <class... Types>
struct type_list {};

template <class T>
T some();

/// The multiples of 2^`least_exponent` below 2^`end_exponent` that have `bits` significant bits.
struct number_set {
  int bits = 0;
  int least_exponent = 0;
  int end_exponent = 0;
  bool has_negatives = true;
  bool has_zero = true;
  bool has_nan = false;
  bool has_infinity = false;

  constexpr bool includes(number_set other) const {
    return bits >= other.bits && least_exponent <= other.least_exponent &&
           end_exponent >= other.end_exponent && (has_negatives || !other.has_negatives) &&
           (has_zero || !other.has_zero) && (has_nan || !other.has_nan) &&
           (has_infinity || !other.has_infinity);
  }
};

template <class T>
concept number = narrow_float<T> || (!__is_class(T) && !__is_enum(T) && requires(T x) { x / x; });

constexpr number_set integers_of(int bits, bool has_negatives) {
  return {.bits = bits, .end_exponent = bits, .has_negatives = has_negatives};
}

/// `Digits` is a decimal's precision, or 0.
template <number T, int Digits = 0>
constexpr number_set values_of() {
  if constexpr (Digits != 0) {
    return integers_of((Digits * 3322 + 999) / 1000, true);  // log2(10) is 3.322.
  } else if constexpr (is_same<T, bool>) {
    return integers_of(1, false);
  } else if constexpr (floating<T> || narrow_float<T>) {
    using format = format_of<T>;
    return {.bits = format::fraction_bits + 1,
            .least_exponent = format::min_exponent,
            .end_exponent = format::max_exponent + 1,
            .has_negatives = !format::is_scale,
            .has_zero = !format::is_scale,
            .has_nan = true,
            .has_infinity = format::has_infinity};
  } else if constexpr (T(0.5) != T(0)) {
    // A float of the compiler's own: `long double`, or one of 16 bits.
    return values_of<either<(sizeof(T) >= 8), f64, e5m2>>();
  } else {
    return integers_of(width<T> - is_signed<T>, is_signed<T>);
  }
}

template <class Parameter, class Value, int Digits>
concept holds = values_of<Parameter>().includes(values_of<Value, Digits>());

template <class Value, int Digits>
struct to_any_narrower {
  template <number Parameter>
    requires(!holds<Parameter, Value, Digits>)
  operator Parameter() const;
};

template <class Time>
inline constexpr f64 years_in =
    f64(max_of<typename Time::rep>) * f64(Time::period::num) / f64(Time::period::den) / 31'556'952;

/// Whether the parameter's ticks run out within the calendar, as nanoseconds do, and sooner than
/// the value's. No data reaches the end of microseconds.
template <class Parameter, class Value>
concept overflows_ticks =
    requires { typename Parameter::period; } && !floating<typename Parameter::rep> &&
    (years_in<Parameter> < 10'000) && (years_in<Parameter> < years_in<Value>);

template <class Value>
struct to_any_finer {
  template <overflows_ticks<Value> Parameter>
  operator Parameter() const;
};

template <class Wanted>
struct to_only {
  template <class Parameter>
    requires is_same<Parameter, Wanted>
  operator Parameter() const;
};

/// Only a parameter whose type is deduced takes it.
template <class Value>
struct to_nothing {
  Value value;
};

/// Only a parameter that is declared to take a `Count` takes it. No two places have the same type,
/// so no template parameter can be deduced from several of them.
template <class Count, int Place>
struct declared_count {
  operator Count() const;
};

template <class Calls, class Arguments>
inline constexpr bool is_callable = requires { Calls::whole(Arguments{}); };

/// Which decimals and times a UDF gets with their units, as a set of bits: all that it can take so.
/// `Arguments<Set>` has a `declared_count` for each of the others. If no set will do, `Otherwise`.
template <class Calls, template <u32> class Arguments, u32 Set, u32 Otherwise>
constexpr u32 typed_arguments() {
  if constexpr (is_callable<Calls, Arguments<Set>>) {
    return Set;
  } else if constexpr (Set == 0) {
    return Otherwise;
  } else {
    return typed_arguments<Calls, Arguments, Set - 1, Otherwise>();
  }
}

/// One place in the call, between arguments of the types `Before` and `After`.
template <class Calls, class Before, class After, bool IsOptional = false>
struct udf_parameter {
  template <class T>
  static constexpr bool converts = requires(T* x) { Calls::braced(Before{}, x, After{}); };
  // Apart from `takes`, since NVRTC misreads `either` among the parameters of a `requires`.
  template <class T>
  static constexpr bool accepts = requires(T* x) { Calls::plain(Before{}, x, After{}); };
  template <class T>
  static constexpr bool takes = accepts<either<IsOptional, udf_library::optional<T>, T>>;

  /// The call is ambiguous with such an argument where the other arguments favour another overload.
  template <class Parameter, class Value, int Digits>
  static constexpr bool chooses() {
    if constexpr (holds<Parameter, Value, Digits>) {
      if constexpr (converts<to_only<Parameter>>) return takes<Parameter>;
    }
    return false;
  }

  template <class Value, int Digits, class... Parameters>
  static constexpr bool chooses_among() {
    return (chooses<Parameters, Value, Digits>() || ...);
  }

  template <class Value, int Digits>
  static constexpr bool holds_all() {
    if constexpr (requires { typename Value::period; }) {
      return !takes<to_any_finer<Value>> || takes<to_nothing<Value>> || takes<to_only<Value>>;
    } else if constexpr (!number<Value>) {
      return true;
    } else if constexpr (converts<to_any_narrower<Value, Digits>>) {
      // Some overload would narrow, which does no harm if the call goes to another.
      if constexpr (!chooses_among<Value, Digits, Value, i16, i32, i64, long long, i128, u16, u32,
                                   u64, unsigned long long, u128, f32, f64>()) {
        return takes<to_nothing<Value>>;
      }
    }
    return true;
  }

  /// A `bool` would take it too.
  template <class Pointer>
  static constexpr bool is_pointer() {
    return !converts<to_only<bool>> || converts<to_only<Pointer>>;
  }
};

}  // namespace jitform::rt
