// `optional<T>` for null-aware UDFs: the part of the standard's that they use, for plain values.
#pragma once

#include "core.hpp"

namespace jitform::udf_library {

struct nullopt_t {
  constexpr explicit nullopt_t(int /*tag*/) {}
};
inline constexpr nullopt_t nullopt{0};

template <class T>
class optional {
 public:
  using value_type = T;

  constexpr optional() = default;
  constexpr optional(nullopt_t /*none*/) {}
  template <class From = T>
    requires requires(From const& from, void (&take)(T)) { take(from); }
  constexpr optional(From const& from) : value_(from), has_value_{true} {}
  /// Not from a decimal to a number, which would drop its fraction unasked.
  template <class From>
    requires(requires(From const& from, void (&take)(T)) { take(from); } ||
             (!requires { From::has_unit; } &&
              requires(From const& from) { static_cast<T>(from); }))
  constexpr optional(optional<From> const& other) : value_(*other), has_value_{other.has_value()} {}

  constexpr bool has_value() const { return has_value_; }
  constexpr explicit operator bool() const { return has_value_; }
  /// Without a value, these give `T{}`.
  constexpr T& operator*() { return value_; }
  constexpr T const& operator*() const { return value_; }
  constexpr T* operator->() { return &value_; }
  constexpr T const* operator->() const { return &value_; }
  constexpr T& value() { return value_; }
  constexpr T const& value() const { return value_; }
  template <class Other>
  constexpr T value_or(Other const& other) const {
    return has_value_ ? value_ : static_cast<T>(other);
  }

  constexpr void reset() { *this = optional{}; }
  template <class... Arguments>
  constexpr T& emplace(Arguments const&... arguments) {
    return *(*this = T(arguments...));
  }

  constexpr bool operator==(nullopt_t /*none*/) const { return !has_value_; }
  constexpr bool operator==(optional const& other) const {
    return has_value_ == other.has_value_ && (!has_value_ || value_ == other.value_);
  }
  constexpr bool operator==(T const& other) const { return has_value_ && value_ == other; }

 private:
  T value_{};
  bool has_value_ = false;
};

template <class T>
optional(T) -> optional<T>;

template <class T>
constexpr optional<T> make_optional(T value) {
  return value;
}

}  // namespace jitform::udf_library
