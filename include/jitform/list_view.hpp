// A parameter type that takes `{a, b}`, a vector, an array or a span, without allocating.
#pragma once

#include <concepts>
#include <initializer_list>
#include <iterator>
#include <span>

namespace jitform {

/// A borrowed list. Use it for parameters only: a braced list dies with the call.
template <class T>
class list_view : public std::span<T const> {
 public:
  constexpr list_view() = default;
  constexpr list_view(std::initializer_list<T> items)
      : std::span<T const>{items.begin(), items.size()} {}
  template <class Range>
    requires std::convertible_to<Range const&, std::span<T const>>
  constexpr list_view(Range const& items) : std::span<T const>{items} {}
};

}  // namespace jitform
