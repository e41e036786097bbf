// What an operation takes and gives, as data. A row writes it as text, which the C++ compiler
// checks:
//
//   "(x: T, y: T) -> T or error for T: integer; (x: T, y: T) -> T for T: float"
//   "(text: string, start: int64, length: int64?) -> string"
//
//   signature  overload {"; " overload}                  The first that fits applies.
//   overload   "(" [parameter {", " parameter}] ") -> " types [" or null"] [" or error"]
//              [" for T: " types [" as float" | " or wider"]] [" where " prose]
//   parameter  name ": " ["constant "] types [" as " type] ["?" | "..." | "{min,max}" | "{min,}"]
//   types      "T" | "tensor(" types ")" | type {"|" type}          signature_parser.hpp has them.
//
// - A parameter of one concrete type takes what converts to it implicitly. A family, like
//   `integer`, takes its members, NULL and string literals, and `as` converts them.
// - `list` also takes a tensor with one axis, which sugar converts.
// - `T` is the common type of its operands. `as float` makes that a float, and `or wider` lets
//   uint64 meet a signed type, in 128 bits inside the function.
// - `or null` says that valid operands can give a null, and `or error` that a row can fail.
// - `constant` and `where` describe what the row's callback checks.
#pragma once

#include <jitform/data_type.hpp>

#include <cstdint>
#include <limits>
#include <optional>
#include <string_view>
#include <vector>

namespace jitform {

struct arity {
  static constexpr int many = std::numeric_limits<int>::max();
  int min = 0;
  int max = min;
};

struct type_pattern {
  std::string_view text;
  std::uint64_t members = 0;        ///< A bit for each `type_id` of a logical type.
  std::optional<type_id> concrete;  ///< If it names one type that has no parameters.
  bool is_variable = false;         ///< It is `T`, and has the members of its bound.

  bool holds(data_type const& logical) const noexcept {
    return (members >> static_cast<int>(logical.id()) & 1) != 0;
  }
};

struct parameter {
  std::string_view name;
  type_pattern type;
  std::optional<type_id> converted_to;
  arity count{1};
  bool is_constant = false;
};

struct overload {
  std::vector<parameter> parameters;
  arity operands;
  type_pattern result;
  bool adds_nulls = false;
  bool can_fail = false;
  type_pattern bound;  ///< Of `T`.
  bool as_float = false;
  bool or_wider = false;
  std::string_view condition;

  /// The last parameter stands for all further operands.
  parameter const& parameter_of(std::size_t operand) const noexcept {
    return operand < parameters.size() ? parameters[operand] : parameters.back();
  }
};

/// A row's checked text. `overloads_of` gives it parsed.
struct signature {
  constexpr signature() = default;
  /// Defined in signature_parser.hpp, so that only the rows depend on the vocabulary.
  consteval signature(char const* written);  // NOLINT(google-explicit-constructor)

  std::string_view text;
  arity operands;
};

}  // namespace jitform
