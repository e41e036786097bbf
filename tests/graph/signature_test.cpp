// The notation of signatures, and that each row's signature tells the truth about its callbacks.
#include <jitform/error.hpp>

#include "graph/graph.hpp"
#include "graph/promotion.hpp"
#include "graph/signature_parser.hpp"
#include "graph/typing.hpp"
#include "types/type_traits.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <stdexcept>

namespace jitform::testing {
namespace {

using ::testing::EndsWith;

std::vector<overload> parsed(std::string_view text) { return signature_parser{text}.run(); }

std::vector<operation const*> all_rows() {
  std::vector<operation const*> rows;
  for (operation_group const* group : operation_groups()) {
    for (operation const& row : group->rows) rows.push_back(&row);
  }
  return rows;
}

class signatures : public ::testing::Test {
 protected:
  expr column(data_type const& type) const {
    auto const& inputs = source->inputs();
    auto const found = std::ranges::find(inputs, type, &transform_input_spec::type);
    return builder{*source}.input(static_cast<std::size_t>(found - inputs.begin()));
  }

  static std::string refusal_of(std::string_view name, list_view<expr> arguments) {
    try {
      call(name, arguments);
    } catch (error const& why) {
      return why.what();
    }
    return "accepted";
  }

  static std::shared_ptr<graph> with_inputs() {
    std::vector<transform_input_spec> inputs;
    for (data_type const& type :
         {boolean, int8, uint64, float32, decimal128(9, 2), string, binary, date32,
          timestamp(time_unit::second, "UTC"), time_of_day(time_unit::second),
          duration(time_unit::second), structure({{.name = "a", .type = int8}})})
      inputs.push_back({.type = type});
    return std::make_shared<graph>(inputs, limits{.nodes = 1'000'000});
  }

  std::shared_ptr<graph> source = with_inputs();
  graph::scope here{*source};
};

TEST_F(signatures, count_their_operands) {
  constexpr signature optional = "(a: string, b: int64?, c: int64?) -> string";
  constexpr signature bounded = "(a: string) -> string; (a: binary, b: binary{2,5}) -> binary";
  constexpr signature open = "(a: T, b: T...) -> T for T: any";
  EXPECT_EQ(std::pair(optional.operands.min, optional.operands.max), std::pair(1, 3));
  EXPECT_EQ(std::pair(bounded.operands.min, bounded.operands.max), std::pair(1, 6));
  EXPECT_EQ(std::pair(open.operands.min, open.operands.max), std::pair(2, arity::many));
}

TEST_F(signatures, refuse_a_slip) {
  for (char const* text :
       {"", "(string) -> string", "(a: strng) -> string", "(a: string)", "(a: T) -> T",
        "(a: string) -> T", "(a: int8) -> int8 for T: any", "(a: int8?, b: int8) -> int8",
        "(a: int8..., b: int8) -> int8", "(a: any as number) -> int8", "(a: int8) -> int8 or"}) {
    EXPECT_THROW(parsed(text), std::logic_error) << text;
  }
}

TEST_F(signatures, without_a_callback_leave_no_type_open) {
  for (operation const* row : all_rows()) {
    ASSERT_FALSE(row->signature.text.empty()) << row->name;
    EXPECT_TRUE(row->refine == nullptr || (row->rule == nullptr && row->is_primitive()));
    if (row->rule != nullptr || !row->is_primitive() || row->refine != nullptr) continue;
    for (overload const& each : overloads_of(*row)) {
      EXPECT_TRUE(each.result.is_variable || each.result.concrete) << row->name;
      for (parameter const& taken : each.parameters) {
        EXPECT_TRUE(taken.type.is_variable || taken.type.concrete || taken.converted_to)
            << row->name;
      }
    }
  }
}

// Wherever the columns suit a documented overload that states no further condition, the function
// takes them and gives a type that it declares, or says more than a list of overloads would.
TEST_F(signatures, hold_for_every_function_of_one_or_two_columns) {
  std::vector<std::vector<expr>> calls;
  for (transform_input_spec const& first : source->inputs()) {
    calls.push_back({column(first.type)});
    for (transform_input_spec const& second : source->inputs())
      calls.push_back({column(first.type), column(second.type)});
  }
  for (operation const* row : all_rows()) {
    if (row->doc.empty() || row->kind == operation_kind::cast) continue;
    auto const rows = operations_spelled(usual_spelling(*row));
    for (std::vector<expr> const& operands : calls) {
      auto const promises = [&](overload const& each) {
        return admits(each, operands) && each.condition.empty() &&
               std::ranges::none_of(each.parameters, &parameter::is_constant);
      };
      if (std::ranges::none_of(overloads_of(*row), promises)) continue;
      std::string const outcome = refusal_of(usual_spelling(*row), operands);
      EXPECT_EQ(outcome.find("It takes"), std::string::npos) << outcome;
      if (outcome != "accepted") continue;
      data_type const result = logical_type(call(usual_spelling(*row), operands));
      auto const declares = [&](overload const& each) {
        return admits(each, operands) && (each.result.is_variable || each.result.holds(result));
      };
      EXPECT_TRUE(std::ranges::any_of(
          rows,
          [&](operation const* r) { return std::ranges::any_of(overloads_of(*r), declares); }))
          << row->name << " gives " << to_string(result);
    }
  }
}

TEST_F(signatures, word_a_refusal) {
  EXPECT_EQ(refusal_of("substring", {column(int8), 1}),
            "`substring` cannot take (int8, int32). It takes (text: string, start: int64[, length: "
            "int64])");
  EXPECT_THAT(refusal_of("coalesce", {column(date32), column(int8)}),
              EndsWith("(date32, int8): they have no common type"));
  EXPECT_THAT(refusal_of("wrapping_add", {column(uint64), column(int8)}),
              EndsWith("(uint64, int8): they have no common integer type"));
  expr const nested = column(source->inputs().back().type);
  EXPECT_THAT(refusal_of("coalesce", {nested, column(int8)}),
              EndsWith("(struct<a: int8>, int8): they have no common type"));
}

}  // namespace
}  // namespace jitform::testing
