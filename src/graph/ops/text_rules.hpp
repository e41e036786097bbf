// What the rows for text share: a signature written as a list of types, and constant text.
#pragma once

#include "graph/ops/rules.hpp"

#include <array>

namespace jitform::ops {

/// Short names for the template arguments of `fixed`.
namespace kind {
inline constexpr type_id text = type_id::string;
inline constexpr type_id blob = type_id::binary;
inline constexpr type_id truth = type_id::boolean;
inline constexpr type_id integer = type_id::int32;
inline constexpr type_id bigint = type_id::int64;
}  // namespace kind

/// A signature that has no variants, but that may leave off its last parameters. An integer that
/// fits its parameter keeps its type, so that rules see the same range and constant on a replay.
template <type_id Result, type_id... Parameters>
std::optional<signature> fixed(operand_list operands, attribute_map const& /*attributes*/) {
  constexpr std::array parameters{Parameters...};
  signature typed{.results = {data_type{Result}}};
  for (std::size_t i = 0; i < operands.size(); ++i) {
    data_type const wanted{parameters.at(i)};
    data_type const given = logical_type(operands[i]);
    bool const fits = is_integer(given) && is_integer(wanted) &&
                      range_of(wanted).holds(range_of(given).min) &&
                      range_of(wanted).holds(range_of(given).max);
    if (!fits && !converts_implicitly(operands[i], wanted)) return std::nullopt;
    typed.operands.push_back(fits ? given : wanted);
  }
  return typed;
}

/// `Rule`, for a function that some values make fail.
template <type_rule Rule>
std::optional<signature> fallible(operand_list operands, attribute_map const& attributes) {
  auto typed = Rule(operands, attributes);
  if (typed) typed->fails = failure::raised;
  return typed;
}

/// Text, or NULL.
inline bool is_text_operand(expr const& value) { return converts_implicitly(value, string); }

/// Nothing for NULL, for another type, or for text that is not known yet.
inline std::optional<std::string_view> constant_text(expr const& value) {
  scalar const* const constant = constant_of(value);
  if (constant == nullptr || constant->is_null() || !is_text(constant->type())) return std::nullopt;
  return constant->text();
}

inline constexpr std::string_view one_text = "text";
inline constexpr std::string_view two_texts = "two texts";

}  // namespace jitform::ops
