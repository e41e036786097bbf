// Which type operands meet in. These are DuckDB's rules: docs/semantics.md states them, and the
// differential tests hold them to it.
#pragma once

#include <jitform/expr.hpp>

#include "graph/operation.hpp"

#include <optional>

namespace jitform {

/// The type that operations see, whatever the layout: all text is `string` or JSON, all binary data
/// `binary`, every decimal a decimal128, a dictionary is its values, and every list has offsets of
/// 32 bits.
data_type logical_type(data_type const& type);
/// The same inside a list, where a tensor is a list too.
data_type type_as_item(data_type const& type);
/// Of a cell, that of its elements: a type rule is about scalars, and `bind()` adds the shape.
inline data_type logical_type(expr const& value) {
  return logical_type(value.type().element_type());
}

/// float32 for a narrow float, which is computed on as that. Any other type is itself.
data_type widened(data_type const& type);

/// decimal128(38, 0), which stands for a 128-bit integer.
data_type wide_integer();
/// The decimal that holds every value of an integer or decimal type.
data_type as_decimal(data_type const& type);

/// NULL or a text literal, which take whatever type their place asks for.
bool is_untyped(expr const& value);
/// Whether it can be a condition: a boolean, or a number or a string, which is cast to one.
bool is_truth(expr const& value);

/// The type in which arithmetic on these numbers is done. Where one is a decimal and none a
/// float, it is some decimal, and the operation works out the digits.
std::optional<data_type> arithmetic_type(operand_list operands);
/// The same where all are integers. It is `wide_integer()` for uint64 beside a signed type.
std::optional<data_type> integer_type(operand_list operands);
/// float32 where one of these numbers is one and none is a float64; otherwise float64.
std::optional<data_type> float_type(operand_list operands);

/// The type of a choice among these, as in CASE. A `type` error where it would lose digits. It is
/// a narrow float only where all have that type; the other functions here widen even then.
std::optional<data_type> common_type(operand_list operands);
/// The type in which these are ordered. A decimal may need to saturate on the way into it.
std::optional<data_type> ordering_type(operand_list operands);
/// The same for equality, which also reads text as the other side's type.
std::optional<data_type> equality_type(operand_list operands);

/// Whether a parameter of type `wanted` takes `value` without a cast.
bool converts_implicitly(expr const& value, data_type const& wanted);

}  // namespace jitform
