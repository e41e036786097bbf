// Saying what to compute through the C interface: SQL, UDFs, expressions and saved programs.
#include "c/calls.hpp"

#include <cmath>
#include <thread>

namespace jitform::testing {
namespace {

using ::testing::StartsWith;

jitform_expr apply(jitform_definition* definition, char const* name,
                   std::vector<jitform_expr> const& operands) {
  return node(jitform_expr_call, definition, name, operands.data(), operands.size());
}

TEST(c_definition, sql_over_schemas_is_inferred_built_and_run) {
  batch const prices{column_of<double>("price", {100, none, 8})};
  batch const rate{column_of<double>("rate", {0.25})};
  auto const definition =
      make<jitform_definition*>(jitform_definition_new, prices.schema.get(), rate.schema.get());
  change(jitform_definition_set_sql, definition, "price * (1 - $rate) AS net", "price > 10");

  data_type const outputs = structure({{"net", float64}});
  EXPECT_EQ(type_of(make<ArrowSchema>(jitform_definition_infer, definition, nullptr)), outputs);
  auto const program = make<jitform_program*>(jitform_program_build, definition, interpreted());
  EXPECT_EQ(type_of(make<ArrowSchema>(jitform_program_output_schema, program)), outputs);
  EXPECT_EQ(type_of(make<ArrowSchema>(jitform_program_column_schema, program)),
            structure({{"price", float64}}));
  EXPECT_EQ(type_of(make<ArrowSchema>(jitform_program_scalar_schema, program)),
            structure({{"rate", float64}}));
  EXPECT_THAT(run(program, prices, rate.array.get()).rows(), ElementsAre("75e0"));
}

TEST(c_definition, declared_outputs_give_the_results_their_names_and_types) {
  auto const definition = make<jitform_definition*>(jitform_definition_parse, "a INTEGER");
  change(jitform_definition_set_sql, definition, "a + 1", nullptr);
  data_type const outputs = structure({{"next", string, false}});
  change(jitform_definition_set_output_schema, definition, schema_of(outputs).get());
  EXPECT_EQ(type_of(make_once<ArrowSchema>(jitform_definition_infer, definition, nullptr)),
            outputs);
  EXPECT_THAT(run(built(definition), {column_of<int>("a", {41})}).rows(), ElementsAre("'42'"));
}

TEST(c_definition, a_call_may_put_its_result_in_place_of_an_operand) {
  auto const definition = make_once<jitform_definition*>(jitform_definition_parse, "a INTEGER");
  jitform_expr const a = node(jitform_expr_column, definition, 0);
  jitform_expr operands[] = {a, a};
  for (int i = 0; i < 2; ++i)
    ASSERT_EQ(jitform_expr_call(definition, "*", operands, 2, &operands[0]), nullptr);
  change(jitform_definition_add_output, definition, "cube", operands[0]);
  EXPECT_THAT(run(built(definition), {column_of<int>("a", {3})}).rows(), ElementsAre("27"));
}

TEST(c_definition, each_mistake_in_sql_has_its_code) {
  auto const failure = [](char const* select) {
    return refusal<ArrowSchema>(jitform_definition_infer, sql_definition("a INTEGER", select),
                                nullptr);
  };
  EXPECT_THAT(failure("a +"), StartsWith("syntax: "));
  EXPECT_THAT(failure("b"), StartsWith("type: "));
  EXPECT_THAT(failure("no_such(a)"), StartsWith("unsupported: "));
}

TEST(c_definition, an_error_tells_its_place_in_the_sql_or_its_limit) {
  owned<ArrowSchema> schema;
  auto const definition = sql_definition("a INTEGER", "a", "a > 1 AND\n  b");
  owned const unknown{jitform_definition_infer(definition, nullptr, schema.get())};
  EXPECT_STREQ(jitform_error_clause(unknown), "where");
  EXPECT_EQ(jitform_error_line(unknown), 2);
  EXPECT_EQ(jitform_error_character(unknown), 3);

  auto const options = interpreted();
  change(jitform_options_set_limit, options, "text_bytes", 4);
  owned const too_long{jitform_definition_infer(definition, options, schema.get())};
  EXPECT_STREQ(jitform_error_limit(too_long), "text_bytes");
}

TEST(c_definition, a_udf_has_its_entry_headers_nulls_and_user_data) {
  auto const code = make<jitform_udf*>(jitform_udf_new, R"(
    #include "fallback.h"
    __device__ void first() {}
    __device__ void weigh(void* weights, int row, optional<int>* out, optional<int> a) {
      *out = a.value_or(fallback) * static_cast<int*>(weights)[row];
    })");
  change(jitform_udf_set_entry, code, "weigh");
  change(jitform_udf_set_null_aware, code, true);
  change(jitform_udf_set_has_user_data, code, true);
  change(jitform_udf_add_header, code, "fallback.h", "constexpr int fallback = 7;");
  auto const definition = make_once<jitform_definition*>(jitform_definition_parse, "a INTEGER");
  change(jitform_definition_set_udf, definition, code);
  change(jitform_definition_set_output_schema, definition,
         schema_of(structure({{"w", int32}})).get());
  auto const program = make<jitform_program*>(jitform_program_build, definition, nullptr);

  std::vector weights{10, 100};
  auto const options = make<jitform_run_options*>(jitform_run_options_new);
  change(jitform_run_options_set_user_data, options, weights.data());
  EXPECT_THAT(run(program, {column_of<int>("a", {2, none})}, nullptr, options).rows(),
              ElementsAre("20", "700"));

  auto const saved = make_once<char*>(jitform_program_save, program, 0);
  std::size_t const size = std::strlen(saved);
  owned<jitform_program*> refused;
  EXPECT_THAT(outcome(jitform_program_load(saved, size, nullptr, refused.get())),
              HasSubstr("native"));
  auto const trusting = interpreted();
  change(jitform_options_set_allow_native_code, trusting, true);
  auto const loaded = make_once<jitform_program*>(jitform_program_load, saved, size, trusting);
  EXPECT_THAT(run(loaded, {column_of<int>("a", {3})}, nullptr, options).rows(), ElementsAre("30"));
}

TEST(c_definition, a_compiled_udf_has_a_language_and_is_refused_on_the_cpu) {
  std::string const ptx = ".func f(.param .b64 out, .param .b32 a) { ret; }";
  jitform_udf* unused = nullptr;
  EXPECT_THAT(outcome(jitform_udf_new_compiled("sass", ptx.data(), ptx.size(), &unused)),
              HasSubstr("`language` must be ptx or ltoir, got `sass`"));
  auto const code = make<jitform_udf*>(jitform_udf_new_compiled, "ptx", ptx.data(), ptx.size());
  auto const definition = make_once<jitform_definition*>(jitform_definition_parse, "a INTEGER");
  change(jitform_definition_set_udf, definition, code);
  change(jitform_definition_set_output_schema, definition,
         schema_of(structure({{"w", int32}})).get());
  jitform_program* program = nullptr;
  EXPECT_THAT(outcome(jitform_program_build(definition, nullptr, &program)),
              HasSubstr("a UDF in PTX runs only on CUDA"));
}

TEST(c_definition, sql_and_expressions_call_a_named_function) {
  auto const code = make_once<jitform_udf*>(jitform_udf_new,
                                            "__device__ void f(long* x, long a) { *x = 2 * a; }");
  auto const from_sql = sql_definition("a INTEGER", "twice(a) AS x");
  auto const from_tree = make_once<jitform_definition*>(jitform_definition_parse, "a INTEGER");
  change(jitform_definition_add_output, from_tree, "x",
         apply(from_tree, "TWICE", {node(jitform_expr_column, from_tree, 0)}));
  for (jitform_definition* const definition : {from_sql.value, from_tree.value}) {
    change(jitform_definition_add_function, definition, "twice",
           schema_of(structure({{"a", int64}})).get(), schema_of(int64).get(), code);
    EXPECT_THAT(run(built(definition), {column_of<int>("a", {21})}).rows(), ElementsAre("42"));
  }
}

TEST(c_expressions, a_tree_of_every_kind_of_node_runs) {
  auto const tree =
      make_once<jitform_definition*>(jitform_definition_parse, "$k TINYINT, a TINYINT, s VARCHAR");
  jitform_expr const a = node(jitform_expr_column, tree, 0);
  jitform_expr const s = node(jitform_expr_column, tree, 1);
  jitform_expr const k = node(jitform_expr_scalar, tree, 0);
  jitform_expr const next = apply(tree, "+", {a, node(jitform_expr_integer, tree, 1)});
  batch const price{column_of<std::int32_t>("", decimal32(4, 2), {150})};
  std::vector const outputs{
      next, apply(tree, "*", {k, node(jitform_expr_double, tree, 0.5)}),
      apply(tree, "case",
            {apply(tree, "=", {s, node(jitform_expr_string, tree, "x\0y", 3)}),
             node(jitform_expr_null, tree), node(jitform_expr_boolean, tree, true)}),
      node(jitform_expr_cast, tree, s, schema_of(int32).get(), true),
      node(jitform_expr_constant, tree, price.schema.value.children[0],
           price.array.value.children[0])};
  for (jitform_expr const output : outputs)
    change(jitform_definition_add_output, tree, std::to_string(output).c_str(), output);
  change(jitform_definition_add_filter, tree, apply(tree, "<", {a, k}));

  EXPECT_EQ(type_of(make<ArrowSchema>(jitform_expr_infer, tree, next, nullptr)), int8);
  batch const result = run(built(tree),
                           {column_of<std::int8_t>("a", {1, 9, 2}),
                            column_of<std::string>("s", string, {"12", "", {{"x\0y", 3}}})},
                           batch{column_of<std::int8_t>("k", {5})}.array.get());
  EXPECT_THAT(result.rows(0), ElementsAre("2", "3"));
  EXPECT_THAT(result.rows(1), ElementsAre("2.5e0", "2.5e0"));
  EXPECT_THAT(result.rows(2), ElementsAre("true", "NULL"));
  EXPECT_THAT(result.rows(3), ElementsAre("12", "NULL"));
  EXPECT_THAT(result.rows(4), ElementsAre("1.50", "1.50"));
}

jitform_expr lambda(jitform_definition* tree, std::vector<jitform_expr> const& parameters,
                    jitform_expr body) {
  return node(jitform_expr_lambda, tree, parameters.data(), parameters.size(), body);
}

TEST(c_expressions, lists_structs_and_lambdas_are_made_and_read) {
  batch const numbers{column_of<int>("n", {10, 20})};
  auto const tree = make_once<jitform_definition*>(jitform_definition_parse, "n INTEGER");
  jitform_expr const n = node(jitform_expr_column, tree, 0);
  jitform_expr list = 0;
  {
    batch const given = run(built(sql_definition("n INTEGER", "n, [1, 2, 3]", "n = 10")), numbers);
    list = node(jitform_expr_constant, tree, given.schema.value.children[1],
                given.array.value.children[1]);
  }
  jitform_expr const x = node(jitform_expr_parameter, tree);
  jitform_expr const y = node(jitform_expr_parameter, tree);
  jitform_expr const add_n = lambda(tree, {x}, apply(tree, "+", {x, n}));
  jitform_expr const once = apply(tree, "list_transform", {list, add_n});
  jitform_expr const twice = apply(tree, "list_transform", {once, add_n});
  jitform_expr const sum = lambda(tree, {x, y}, apply(tree, "+", {x, y}));
  jitform_expr const below_x =
      apply(tree, "list_filter", {list, lambda(tree, {y}, apply(tree, "<", {y, x}))});
  std::vector const fields{twice, apply(tree, "list_reduce", {list, sum}),
                           apply(tree, "list_reduce", {list, sum, n}),
                           apply(tree, "list_transform", {list, sum}),
                           apply(tree, "list_transform", {list, lambda(tree, {x}, below_x)})};
  jitform_expr const record = apply(tree, "struct_pack", fields);
  std::vector const names{"a", "b", "c", "d", "e"};
  change(jitform_expr_set_strings, tree, record, "names", names.data(), names.size());
  change(jitform_definition_add_output, tree, "text",
         node(jitform_expr_cast, tree, record, schema_of(string).get(), false));
  change(jitform_definition_add_output, tree, "c",
         apply(tree, "struct_extract", {record, node(jitform_expr_string, tree, "c", 1)}));
  change(jitform_definition_add_output, tree, "record", record);

  EXPECT_EQ(type_of(make<ArrowSchema>(jitform_expr_infer, tree, twice, nullptr)), list_of(int32));
  batch const result = run(built(tree), numbers);
  EXPECT_THAT(
      result.rows(0)[1],
      HasSubstr("[41, 42, 43], ''b'': 6, ''c'': 26, ''d'': [2, 4, 6], ''e'': [[], [1], [1, 2]]"));
  EXPECT_THAT(result.rows(1), ElementsAre("16", "26"));
}

TEST(c_expressions, a_lambda_or_a_parameter_in_the_wrong_place_is_refused) {
  auto const tree = make_once<jitform_definition*>(jitform_definition_parse, "l INTEGER[]");
  auto const failure = [&](jitform_expr value) {
    return refusal<ArrowSchema>(jitform_expr_infer, tree, value, nullptr);
  };
  jitform_expr const list = node(jitform_expr_column, tree, 0);
  jitform_expr const x = node(jitform_expr_parameter, tree);
  jitform_expr const same = lambda(tree, {x}, x);
  jitform_expr const copy = apply(tree, "list_transform", {list, same});
  EXPECT_THAT(failure(apply(tree, "list_append", {copy, x})), HasSubstr("outside that lambda"));
  EXPECT_THAT(failure(same), StartsWith("type: a lambda can only be"));
  EXPECT_THAT(failure(apply(tree, "+", {list, same})), StartsWith("type: a lambda can only be"));
  EXPECT_THAT(failure(apply(tree, "list_filter", {list, same, list})), HasSubstr("too many"));
  EXPECT_THAT(failure(apply(tree, "list_reduce", {list, same})), HasSubstr("2 or 3 parameters"));
  EXPECT_THAT(failure(apply(tree, "list_transform", {list, lambda(tree, {x}, copy)})),
              HasSubstr("shares a parameter"));
  jitform_expr deep = list;
  EXPECT_THAT(outcome(jitform_expr_lambda(tree, &list, 1, x, &deep)), HasSubstr("not a parameter"));
  deep = list;
  for (int i = 0; i < 40; ++i)
    deep = apply(tree, "list_transform",
                 {list, lambda(tree, {node(jitform_expr_parameter, tree)}, deep)});
  owned<ArrowSchema> type;
  EXPECT_THAT(outcome(jitform_expr_infer(tree, deep, nullptr, type.get())), StartsWith("limit: "));
}

TEST(c_expressions, a_planner_can_try_a_subtree_and_leave_it_out) {
  auto const tree = make_once<jitform_definition*>(jitform_definition_parse, "a INTEGER");
  jitform_expr const a = node(jitform_expr_column, tree, 0);
  EXPECT_THAT(refusal<ArrowSchema>(jitform_expr_infer, tree, apply(tree, "no_such", {a}), nullptr),
              StartsWith("unsupported: unknown function `no_such`"));
  std::thread{[&] {
    change(jitform_definition_add_output, tree, "x", apply(tree, "-", {a}));
  }}.join();
  auto const program = make<jitform_program*>(jitform_program_build, tree, interpreted());
  EXPECT_THAT(run(program, {column_of<int>("a", {4})}).rows(), ElementsAre("-4"));
}

TEST(c_expressions, a_tensor_operation_takes_its_attributes) {
  auto const tree = make_once<jitform_definition*>(
      jitform_definition_new, schema_of(structure({{"x", tensor(float32, {64})}})).get(), nullptr);
  auto const type_at = [&](jitform_expr value) {
    return type_of(make_once<ArrowSchema>(jitform_expr_infer, tree, value, nullptr));
  };
  auto const primitive = [&](char const* name, jitform_expr operand, std::size_t result = 0) {
    return node(jitform_expr_bind, tree, name, &operand, 1, result);
  };
  jitform_expr const matrix = primitive("reshape", node(jitform_expr_column, tree, 0));
  std::vector<std::int64_t> const shape{2, 32};
  change(jitform_expr_set_integers, tree, matrix, "shape", shape.data(), shape.size());
  EXPECT_EQ(type_at(matrix), tensor(float32, shape));
  jitform_expr const sums = primitive("reduce_sum", matrix);
  change(jitform_expr_set_integer, tree, sums, "axis", 1);
  EXPECT_EQ(type_at(sums), tensor(float32, {2}));
  jitform_expr const power = primitive("pow2_decompose", sums);
  change(jitform_expr_set_type, tree, power, "scale_type", schema_of(float8_e8m0fnu).get());
  EXPECT_EQ(type_at(power), tensor(float8_e8m0fnu, {2}));
  EXPECT_EQ(type_at(primitive("pow2_decompose", sums, 1)), tensor(float32, {2}));
  EXPECT_EQ(
      refusal<ArrowSchema>(jitform_expr_infer, tree, primitive("pow2_decompose", sums, 2), nullptr),
      "spec: `pow2_decompose` has no result 2: it has 2");
  change(jitform_expr_set_string, tree, power, "mode", "no such mode");
  EXPECT_THAT(refusal<ArrowSchema>(jitform_expr_infer, tree, power, nullptr),
              HasSubstr("no such mode"));
}

TEST(c_definition, a_program_is_saved_loaded_and_explained) {
  auto const program = built(sql_definition("a INTEGER", "a * 3 AS x"));
  auto const saved = make<char*>(jitform_program_save, program, 0);
  auto const loaded =
      make<jitform_program*>(jitform_program_load, saved, std::strlen(saved), interpreted());
  EXPECT_THAT(run(loaded, {column_of<int>("a", {5})}).rows(), ElementsAre("15"));
  EXPECT_THAT(make_once<char*>(jitform_program_save, program, 3).value, HasSubstr("version\": 3"));
  EXPECT_THAT(refusal<jitform_program*>(jitform_program_load, saved, 10, nullptr),
              StartsWith("format: "));
  EXPECT_THAT(make<char*>(jitform_program_explain, program, JITFORM_EXPLAIN_SOURCE).value,
              HasSubstr("#include"));
}

TEST(c_definition, a_program_sheds_unused_columns_and_keeps_fixed_scalars) {
  auto const whole = built(sql_definition("unused VARCHAR, a INTEGER, $k INTEGER", "a * $k"));
  auto const narrow = make<jitform_program*>(jitform_program_without_unused_columns, whole);
  auto const fixed = make<jitform_program*>(jitform_program_with_scalars, narrow,
                                            batch{column_of<int>("k", {3})}.array.get());
  EXPECT_EQ(type_of(make_once<ArrowSchema>(jitform_program_column_schema, fixed)),
            structure({{"a", int32}}));
  EXPECT_THAT(run(fixed, {column_of<int>("a", {5})}).rows(), ElementsAre("15"));
}

TEST(c_options, they_reach_the_build) {
  auto const definition = sql_definition("a INTEGER", nullptr, "a > 1");
  auto const options = interpreted();
  change(jitform_options_set_filter, options, JITFORM_FILTER_MASK);
  change(jitform_options_set_threads, options, 1);
  change(jitform_options_set_timeout, options, INFINITY);
  batch const given{column_of<int>("a", {1, 2})};
  EXPECT_THAT(run(built(definition, options), given).rows(), ElementsAre("false", "true"));
  EXPECT_FALSE(make<bool>(jitform_program_is_compiled, built(definition, options)));

  change(jitform_options_set_compile, options, JITFORM_COMPILE_ADAPTIVE);
  EXPECT_TRUE(
      make_once<bool>(jitform_program_wait_until_compiled, built(definition, options), INFINITY));

  owned<ArrowArray> result;
  change(jitform_options_set_compile_only, options, true);
  EXPECT_THAT(outcome(jitform_run(built(definition, options), nullptr, nullptr, given.array.get(),
                                  nullptr, nullptr, result.get())),
              HasSubstr("compile_only"));

  owned<jitform_program*> program;
  change(jitform_options_set_target, options, "abacus", 0);
  EXPECT_THAT(outcome(jitform_program_build(definition, options, program.get())),
              HasSubstr("abacus"));
  change(jitform_options_set_target, options, "cpu", 0);
  change(jitform_options_set_limit, options, "nodes", 1);
  EXPECT_THAT(outcome(jitform_program_build(definition, options, program.get())),
              HasSubstr("limits.nodes"));
}

TEST(c_mistakes, they_are_named_and_change_nothing) {
  auto const options = interpreted();
  EXPECT_EQ(outcome(jitform_options_set_compile(options, 0)),
            "spec: 0 is not one of the constants JITFORM_COMPILE_*");
  EXPECT_THAT(outcome(jitform_options_set_filter(options, 4)), StartsWith("spec: 4 is not"));
  EXPECT_THAT(outcome(jitform_options_set_limit(options, "node", 1)), HasSubstr("no limit `node`"));
  EXPECT_THAT(outcome(jitform_options_set_limit(options, "nodes", NAN)), StartsWith("spec: "));
  EXPECT_THAT(outcome(jitform_options_set_timeout(options, -1)), StartsWith("spec: "));
  EXPECT_THAT(outcome(jitform_options_set_threads(options, -1)), StartsWith("spec: "));
  EXPECT_EQ(outcome(jitform_options_set_threads(nullptr, 1)), "spec: `options` is NULL");
  EXPECT_EQ(outcome(jitform_options_new(nullptr)), "spec: `out` is NULL");
  EXPECT_EQ(refusal<jitform_program*>(jitform_program_build, nullptr, options),
            "spec: `definition` is NULL");
  EXPECT_EQ(refusal<jitform_definition*>(jitform_definition_new, schema_of(int32).get(), nullptr),
            "spec: `columns` must be a struct of fields, got int32");

  auto const definition = sql_definition("a INTEGER", "a + 1");
  jitform_expr const a = node(jitform_expr_column, definition, 0);
  jitform_expr const foreign = a + 1;
  jitform_expr out = 0;
  EXPECT_EQ(outcome(jitform_expr_call(definition, "-", &foreign, 1, &out)),
            "spec: 2 is not an expression of this definition");
  EXPECT_EQ(outcome(jitform_expr_scalar(definition, 0, &out)),
            "spec: there is no scalar 0: the definition has 0");
  EXPECT_EQ(outcome(jitform_expr_set_integer(definition, a, "axis", 0)),
            "spec: expression 1 is not a call");
  EXPECT_THAT(outcome(jitform_definition_add_output(definition, "x", a)), HasSubstr("has another"));
  EXPECT_THAT(run(built(definition, options), {column_of<int>("a", {1})}).rows(), ElementsAre("2"));

  EXPECT_EQ(jitform_error_code(nullptr), 0);
  EXPECT_EQ(jitform_error_row(nullptr), -1);
  EXPECT_STREQ(jitform_error_message(nullptr), "");
}

}  // namespace
}  // namespace jitform::testing
