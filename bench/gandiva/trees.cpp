#include "trees.hpp"

#include <gandiva/decimal_type_util.h>
#include <gandiva/expression_registry.h>
#include <gandiva/node.h>
#include <gandiva/tree_expr_builder.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <stdexcept>

namespace jitform::bench {
namespace {

using json = nlohmann::json;
using make = gandiva::TreeExprBuilder;

gandiva::NodePtr literal(std::string const& type, json const& value) {
  if (type == "text") return make::MakeStringLiteral(value.get<std::string>());
  if (type == "int32") return make::MakeLiteral(value.get<std::int32_t>());
  if (type == "date32") {
    return std::make_shared<gandiva::LiteralNode>(
        arrow::date32(), gandiva::LiteralHolder{value.get<std::int32_t>()}, false);
  }
  if (type == "cents") return make::MakeDecimalLiteral({0, value.get<std::uint64_t>(), 15, 2});
  throw std::invalid_argument{"no literal has the type " + type};
}

arrow::Result<gandiva::DataTypePtr> decimal_result(std::string const& function,
                                                   gandiva::NodeVector const& operands) {
  using rules = gandiva::DecimalTypeUtil;
  gandiva::Decimal128TypeVector types;
  for (auto const& operand : operands)
    types.push_back(std::static_pointer_cast<arrow::Decimal128Type>(operand->return_type()));
  gandiva::Decimal128TypePtr result;
  ARROW_RETURN_NOT_OK(rules::GetResultType(
      function == "multiply" ? rules::kOpMultiply : rules::kOpAdd, types, &result));
  return result;
}

// Gandiva wants to be told the type of every call.
gandiva::DataTypePtr result_type(std::string const& function, gandiva::NodeVector const& operands) {
  static auto const signatures = gandiva::GetRegisteredFunctionSignatures();
  auto const fits = [](auto const& type, auto const& operand) {
    return type->id() == operand->return_type()->id();
  };
  for (auto const& each : signatures) {
    if (each->base_name() != function || !std::ranges::equal(each->param_types(), operands, fits))
      continue;
    if (each->ret_type()->id() != arrow::Type::DECIMAL128) return each->ret_type();
    return decimal_result(function, operands).ValueOrDie();
  }
  throw std::invalid_argument{"Gandiva has no " + function + " for these operands"};
}

// From condition, value, condition, value, ..., otherwise.
gandiva::NodePtr branches(gandiva::NodeVector const& operands) {
  gandiva::NodePtr result = operands.back();
  for (std::size_t i = operands.size() - 1; i >= 2; i -= 2)
    result = make::MakeIf(operands[i - 2], operands[i - 1], result, result->return_type());
  return result;
}

gandiva::NodePtr node(json const& tree, arrow::Schema const& schema) {
  if (tree.is_string()) return make::MakeField(schema.GetFieldByName(tree.get<std::string>()));
  if (tree.is_number_float()) return make::MakeLiteral(tree.get<double>());
  if (tree.is_number()) return make::MakeLiteral(tree.get<std::int64_t>());
  if (tree.is_object()) return literal(tree.begin().key(), tree.front());

  auto const function = tree.front().get<std::string>();
  gandiva::NodeVector operands;
  for (std::size_t i = 1; i < tree.size(); ++i) operands.push_back(node(tree[i], schema));
  if (function == "and") return make::MakeAnd(operands);
  if (function == "or") return make::MakeOr(operands);
  if (function == "case") return branches(operands);
  return make::MakeFunction(function, operands, result_type(function, operands));
}

}  // namespace

gandiva::ExpressionVector read_trees(std::istream& text, arrow::Schema const& schema) {
  gandiva::ExpressionVector expressions;
  for (json const& tree : json::parse(text)) {
    gandiva::NodePtr const root = node(tree, schema);
    std::string const name = "x" + std::to_string(expressions.size());
    expressions.push_back(make::MakeExpression(root, arrow::field(name, root->return_type())));
  }
  return expressions;
}

}  // namespace jitform::bench
