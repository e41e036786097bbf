// What the rows of several groups share.
#pragma once

#include "graph/attributes.hpp"
#include "graph/bind.hpp"
#include "graph/operation.hpp"
#include "graph/promotion.hpp"
#include "graph/signature_parser.hpp"
#include "types/type_traits.hpp"

#include <optional>

namespace jitform::ops {

/// Every operand, and the result, of one type.
inline typed_call all_of_type(operand_list operands, data_type const& type,
                              failure fails = failure::impossible) {
  return {.operands = std::vector(operands.size(), type), .results = {type}, .fails = fails};
}

/// `bind()` marks the casts that it adds as `implicit`, and as `saturate` where a rule asks.
inline constexpr std::string_view cast_attributes = "to:type,try:flag,implicit:flag,saturate:flag";

/// A cast's own failure, which TRY_CAST makes a null.
inline failure cast_failure(attribute_map const& attributes, bool possible = true) {
  if (!possible) return failure::impossible;
  return has_flag(attributes, "try") ? failure::made_null : failure::raised;
}

/// The value of an argument that decides a type, and so must be written as a whole number.
inline int128 literal_count(expr const& argument, std::string_view what) {
  scalar const* const constant = constant_of(argument);
  if (constant == nullptr || constant->is_null() || !is_integer(constant->type())) {
    fail(error_code::type,
         "{} decides the result's type, so it must be an integer literal; got `{}`", what,
         to_string(argument));
  }
  return constant->count();
}

/// Nothing for NULL, for another type, or for text that is not known yet.
inline std::optional<std::string_view> constant_text(expr const& value) {
  scalar const* const constant = constant_of(value);
  if (constant == nullptr || constant->is_null() || !is_text(constant->type())) return std::nullopt;
  return constant->text();
}

inline void maps_always(operand_list, attribute_map const&, typed_call& typed) {
  typed.maps_characters = true;
}

}  // namespace jitform::ops
