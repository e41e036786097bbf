// Whether a function as we declare it can be called through a vendor's own declaration. The files
// here are only ever compiled, by tests/python/gpus/test_vendor_headers.py.
#pragma once

#include <type_traits>

template <class T>
constexpr bool is_word = std::is_integral_v<T> || std::is_enum_v<T> || std::is_pointer_v<T>;

/// Our `void*` stands for any handle or address, and our integers for enums.
template <class Ours, class Theirs>
constexpr bool same_value() {
  using pointed = std::remove_cv_t<std::remove_pointer_t<Ours>>;
  if constexpr (sizeof(Ours) != sizeof(Theirs)) {
    return false;
  } else if constexpr (std::is_void_v<pointed>) {
    return is_word<Theirs>;
  } else if constexpr (std::is_pointer_v<Ours> && std::is_pointer_v<Theirs>) {
    return same_value<pointed, std::remove_cv_t<std::remove_pointer_t<Theirs>>>();
  } else {
    return std::is_pointer_v<Ours> == std::is_pointer_v<Theirs> && is_word<Ours> == is_word<Theirs>;
  }
}

template <class... Ours>
struct declared {
  template <class Result, class... Theirs>
    requires(sizeof...(Ours) == sizeof...(Theirs) && same_value<int, Result>() &&
             (same_value<Ours, Theirs>() && ...))
  static void matches(Result (*)(Theirs...));
};

template <class... Ours>
declared<Ours...> declared_as(int (*)(Ours...));

#define JITFORM_MATCHES(symbol, parameters) \
  static_assert(sizeof(decltype(declared_as((int(*) parameters) nullptr).matches(&symbol))*) > 0);

// The check itself can fail.
static_assert(!same_value<int, long>() && !same_value<int*, long*>() && !same_value<long, int*>());
