#include "graph/typing.hpp"

#include "graph/promotion.hpp"
#include "types/type_traits.hpp"

#include <algorithm>

namespace jitform {
namespace {

// Such an integer keeps its type, so that callbacks see the same range and constant on a replay.
bool always_fits(data_type const& given, data_type const& wanted) {
  return is_integer(given) && is_integer(wanted) && range_of(wanted).holds(range_of(given).min) &&
         range_of(wanted).holds(range_of(given).max);
}

bool suits(expr const& operand, parameter const& declared) {
  if (declared.is_constant) return true;  // The callback has a better message for it.
  data_type const given = logical_type(operand);
  if (auto const concrete = declared.type.concrete) {
    data_type const wanted{*concrete};
    return always_fits(given, wanted) || converts_implicitly(operand, wanted);
  }
  bool const takes_lists = (declared.type.members >> static_cast<int>(type_id::list) & 1) != 0;
  return declared.type.holds(given) || is_untyped(operand) ||
         (takes_lists && is_tensor(operand.type()));
}

std::optional<data_type> value_of_variable(overload const& declared, operand_list operands) {
  std::vector<expr> sharing;
  for (std::size_t i = 0; i < operands.size(); ++i) {
    if (declared.parameter_of(i).type.is_variable) sharing.push_back(operands[i]);
  }
  if (declared.as_float && std::ranges::all_of(sharing, is_untyped)) return float64;
  bool const is_arithmetic = !declared.bound.holds(boolean);  // Then it has only numbers.
  auto type = is_arithmetic ? arithmetic_type(sharing) : common_type(sharing);
  if (type && declared.or_wider && is_decimal(*type)) return integer_type(sharing);
  if (!type || !declared.bound.holds(*type)) return std::nullopt;
  return declared.as_float ? float_type(sharing) : type;
}

data_type converted_type(expr const& operand, parameter const& declared) {
  if (declared.converted_to) return data_type{*declared.converted_to};
  data_type given = logical_type(operand);
  if (!declared.type.concrete) return given;
  data_type wanted{*declared.type.concrete};
  return always_fits(given, wanted) ? given : wanted;
}

std::optional<typed_call> instantiate(overload const& declared, operand_list operands) {
  if (!takes_so_many(declared.operands, operands)) return std::nullopt;
  data_type variable = null;
  if (declared.bound.members != 0) {
    auto const common = value_of_variable(declared, operands);
    if (!common) return std::nullopt;
    variable = *common;
  }
  // As operands, 128-bit integers would be decimals.
  bool const meets_inside = declared.or_wider && is_decimal(variable);

  typed_call typed{.fails = raised_if(declared.can_fail), .adds_nulls = declared.adds_nulls};
  for (std::size_t i = 0; i < operands.size(); ++i) {
    parameter const& wanted = declared.parameter_of(i);
    if (wanted.type.is_variable) {
      typed.operands.push_back(meets_inside ? logical_type(operands[i]) : variable);
    } else if (suits(operands[i], wanted)) {
      typed.operands.push_back(converted_type(operands[i], wanted));
    } else {
      return std::nullopt;
    }
  }
  if (declared.result.is_variable) typed.results = {variable};
  if (declared.result.concrete) typed.results = {data_type{*declared.result.concrete}};
  if (meets_inside) typed.type_arguments = {variable};
  return typed;
}

}  // namespace

bool takes_so_many(arity operands, operand_list given) noexcept {
  return std::ssize(given) >= operands.min && std::ssize(given) <= operands.max;
}

bool admits(overload const& declared, operand_list operands) {
  if (!takes_so_many(declared.operands, operands)) return false;
  for (std::size_t i = 0; i < operands.size(); ++i) {
    if (!suits(operands[i], declared.parameter_of(i))) return false;
  }
  return true;
}

bool admits(operation const& row, operand_list operands) {
  return std::ranges::any_of(overloads_of(row),
                             [&](overload const& each) { return admits(each, operands); });
}

std::optional<typed_call> type_call(operation const& row, operand_list operands,
                                    attribute_map const& attributes) {
  if (row.rule != nullptr)
    return admits(row, operands) ? row.rule(operands, attributes) : std::nullopt;
  for (overload const& each : overloads_of(row)) {
    auto typed = instantiate(each, operands);
    if (!typed) continue;
    if (row.refine != nullptr) row.refine(operands, attributes, *typed);
    return typed;
  }
  return std::nullopt;
}

}  // namespace jitform
