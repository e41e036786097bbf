// A run that does not match its program's specs is refused, in words that say how.
#include "support/test_columns.hpp"

namespace jitform::testing {
namespace {

class contract : public ::testing::Test {
 protected:
  static transform_program const& program() {
    static transform_program const shared{
        {{.name = "price", .type = float64},
         {.name = "discount", .type = float64, .nullable = false},
         {.name = "rate", .type = float64, .is_scalar = true}},
        sql{.select = "price * (1 - discount) AS net, price * $rate AS tax"}};
    return shared;
  }
  static std::string refusal(list_view<column_view> arguments, run_options const& options = {}) {
    return error_of([&] { program().run(arguments, options); });
  }
  std::string refusal_into(list_view<mutable_column_view> outputs) const {
    return error_of([&] { program().run_into({prices, discounts, 0.5}, outputs); });
  }

  std::vector<double> prices{10, 20, 30};
  std::vector<double> discounts{0, 0.5, 1};
  std::vector<double> net = std::vector<double>(3);
  std::vector<double> tax = std::vector<double>(3);
};

TEST_F(contract, each_wrong_argument_is_named_with_what_was_expected) {
  EXPECT_EQ(refusal({prices, discounts}), "spec: the program expects 3 arguments, got 2");
  EXPECT_EQ(refusal({prices, std::vector<float>(3), 0.5}),
            "spec: input 1 (discount): the program expects float64, got float32");
  EXPECT_EQ(refusal({1.0, discounts, 0.5}),
            "spec: input 0 (price): the program expects a column, got a scalar");
  EXPECT_EQ(refusal({prices, discounts, prices}),
            "spec: input 2 (rate): the program expects a scalar, got a column of 3 rows");
  EXPECT_EQ(refusal({prices, std::vector<double>(2), 0.5}),
            "spec: input 1 (discount): the program expects 3 rows like input 0 (price), got 2");
  EXPECT_EQ(refusal({prices, discounts, 0.5}, {.rows = 4}),
            "spec: input 0 (price): the program expects 4 rows like run_options.rows, got 3");
  EXPECT_EQ(refusal({prices, column_of<double>("", {0, none, 1}), 0.5}),
            "spec: input 1 (discount): the program expects no nulls, got one at row 1");
  EXPECT_EQ(refusal({prices, column_of<double>("", {0, 0, 1}), 0.5}), "no error");
}

TEST_F(contract, run_into_refuses_the_same_arguments_as_run) {
  auto const into = [&](list_view<column_view> arguments) {
    return error_of([&] { program().run_into(arguments, {net, tax}); });
  };
  std::vector<double> const two(2);
  std::vector<std::int64_t> const whole(3);
  for (auto const& arguments : std::vector<std::vector<column_view>>{{prices, discounts},
                                                                     {prices, whole, 0.5},
                                                                     {1.0, discounts, 0.5},
                                                                     {prices, discounts, prices},
                                                                     {prices, two, 0.5}}) {
    EXPECT_THAT(into(arguments), ::testing::StartsWith("spec: "));
    EXPECT_EQ(into(arguments), refusal(arguments));
  }
}

TEST_F(contract, run_into_fills_the_rows_and_leaves_the_rest_of_a_larger_buffer) {
  std::vector<double> roomy(5, -1);
  EXPECT_EQ(program().run_into({prices, discounts, 0.5}, {roomy, tax}), 3);
  EXPECT_THAT(roomy, ElementsAre(10, 10, 0, -1, -1));
  EXPECT_THAT(tax, ElementsAre(5, 10, 15));
}

TEST_F(contract, each_wrong_output_is_named) {
  std::vector<double> two(2);
  std::vector<float> narrow(3);
  EXPECT_EQ(refusal_into({net}), "spec: the program gives 2 outputs, got memory for 1");
  EXPECT_EQ(refusal_into({net, two}), "spec: output 1 (tax): the run gives 3 rows, got room for 2");
  EXPECT_EQ(refusal_into({narrow, tax}),
            "spec: output 0 (net): the program gives float64, got memory for float32");
  EXPECT_THAT(refusal_into({net, {float64, 3, nullptr}}),
              HasSubstr("output 1 (tax): got 3 rows at a null address"));
}

TEST_F(contract, outputs_may_touch_but_not_overlap_inputs_or_each_other) {
  EXPECT_EQ(refusal_into({net, discounts}),
            "spec: output 1 (tax): its memory overlaps that of input 1");
  std::vector<double> shared(9);
  std::span const all{shared};
  EXPECT_EQ(refusal_into({all.subspan(0, 3), all.subspan(2, 3)}),
            "spec: output 1 (tax): its memory overlaps that of output 0 (net)");
  EXPECT_EQ(program().run_into({all.subspan(3, 3), discounts, 0.5},
                               {all.subspan(0, 3), all.subspan(6, 3)}),
            3);
}

TEST_F(contract, an_output_needs_a_bitmap_only_where_it_can_be_null) {
  auto const holed = column_of<double>("", {10, none, 30});
  EXPECT_EQ(error_of([&] { program().run_into({holed, discounts, 0.5}, {net, tax}); }),
            "spec: output 0 (net): it can be null in this run, got no validity bitmap. Pass one, "
            "or declare the output all_valid");
  EXPECT_EQ(
      program().run_into({holed.slice(2, 1), column_view{discounts}.slice(0, 1), 0.5}, {net, tax}),
      1);

  std::array<std::uint8_t, 2> bits{};
  program().run_into({holed, discounts, 0.5}, {{net, bits.data()}, {tax, &bits[1]}});
  EXPECT_THAT(bits, ElementsAre(0b101, 0b101));
  program().run_into({prices, discounts, scalar{float64}}, {{net, bits.data()}, {tax, &bits[1]}});
  EXPECT_THAT(bits, ElementsAre(0b111, 0));
}

TEST(run_into, copies_a_passed_column_and_packs_booleans) {
  auto const a = column_of<int>("a", {0, 1, none, 3}).slice(1, 3);
  transform_program const program{{a}, sql{.select = "a, a IS NULL"}};
  std::vector<int> copy(3);
  std::array<std::uint8_t, 2> bits{};
  program.run_into({a}, {{copy, bits.data()}, {boolean, 3, &bits[1]}});
  EXPECT_THAT(copy, ElementsAre(1, ::testing::_, 3));
  EXPECT_THAT(bits, ElementsAre(0b101, 0b010));
}

TEST(options, a_wrong_one_is_refused_by_name) {
  auto const build = [](program_options const& options) {
    return error_of(
        [&] { transform_program({{"a", int32}}, sql{.select = "a + 1, a + 2"}, options); });
  };
  EXPECT_THAT(build({.target = "tpu"}), HasSubstr("unsupported: unknown target `tpu`"));
  EXPECT_EQ(build({.threads = -1}), "spec: program_options.threads is -1; it cannot be negative");
  EXPECT_THAT(build({.limits = {.nodes = 3}}),
              HasSubstr("more than 3 operations and constants. Split it, or raise "
                        "limits.nodes"));
  EXPECT_THAT(build({.limits = {.columns = 1}}), HasSubstr("more than 1 outputs"));
}

TEST_F(contract, a_borrowed_array_that_was_released_is_refused) {
  ArrowSchema schema;
  ArrowArray array;
  export_column(column_of<std::int32_t>("a", {1, 2}), &schema, &array);
  array.null_count = 0;
  column_view const view = view_column(schema, array);
  transform_program const program{parse_inputs("a INTEGER"), sql{.select = "a + 1"}};
  EXPECT_THAT(rows_of(program.run({view}).column(0)), ElementsAre("2", "3"));

  array.release(&array);
  std::vector<std::int32_t> room(2);
  std::string const refusal = "spec: input 0 (a): the ArrowArray was already released";
  EXPECT_EQ(error_of([&] { program.run({view}); }), refusal);
  EXPECT_EQ(error_of([&] { program.run_into({view}, {room}); }), refusal);
  schema.release(&schema);
}

TEST_F(contract, a_mismatch_of_types_lists_the_forms_with_so_many_operands) {
  EXPECT_EQ(
      error_of([] { transform_program{parse_inputs("s TEXT"), sql{.select = "s + 1"}}; }),
      "type: select, column 3: `+` cannot take (string, int32). It takes (x: integer, y: integer), "
      "(x: float, y: float), (x: decimal|integer, y: decimal|integer), (x: date, days: integer), "
      "(days: integer, y: date), (x: date, y: time), (x: temporal, y: duration|interval), "
      "(x: duration|interval, y: temporal) or (x: interval, y: interval)");
}

}  // namespace
}  // namespace jitform::testing
