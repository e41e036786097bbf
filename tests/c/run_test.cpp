// Running through the C interface: batches, the caller's buffers, device arrays and streams.
#include "c/calls.hpp"

namespace jitform::testing {
namespace {

using ::testing::StartsWith;

TEST(c_run, without_a_schema_columns_and_scalars_go_by_position) {
  auto const program = built(sql_definition("a INTEGER, $k INTEGER, b INTEGER", "a * $k - b"));
  batch given{column_of<int>("x", {0, 10, 20}), column_of<int>("y", {0, 1, 2})};
  given.array.value.offset = 1;
  given.array.value.length = 2;
  batch const k{column_of<int>("k", {3})};
  auto const result = make<ArrowArray>(jitform_run, program, nullptr, nullptr, given.array.get(),
                                       k.array.get(), nullptr);
  EXPECT_THAT(rows_of(view_batch(structure({{"", int32}}), result.value).column(0)),
              ElementsAre("29", "58"));

  auto const failure = [&](batch const& columns, ArrowArray const* scalars) {
    return refusal<ArrowArray>(jitform_run, program, nullptr, nullptr, columns.array.get(), scalars,
                               nullptr);
  };
  EXPECT_EQ(failure(given, nullptr), "spec: `scalars` is NULL");
  EXPECT_THAT(failure(k, k.array.get()), HasSubstr("has 2 children, got 1"));
  EXPECT_THAT(failure(given, batch{column_of<int>("k", {1, 2})}.array.get()), HasSubstr("one row"));
}

TEST(c_run, with_a_schema_columns_go_by_name_and_their_types_are_checked) {
  auto const program = built(sql_definition("a INTEGER, b INTEGER", "a - b"));
  EXPECT_THAT(run(program, {column_of<int>("b", {1}), column_of<bool>("more", {true}),
                            column_of<int>("a", {5})})
                  .rows(),
              ElementsAre("4"));
  batch const wrong{column_of<int>("a", {5}), column_of<float>("b", {1})};
  EXPECT_THAT(refusal<ArrowArray>(jitform_run, program, nullptr, wrong.schema.get(),
                                  wrong.array.get(), nullptr, nullptr),
              HasSubstr("float32"));
}

TEST(c_run, a_batch_without_columns_gives_the_number_of_rows) {
  batch empty;
  export_batch({{}, 2}, empty.schema.get(), empty.array.get());
  auto const program = built(sql_definition("$k INTEGER", "$k + 1"));
  EXPECT_EQ(make<ArrowArray>(jitform_run, program, nullptr, nullptr, empty.array.get(),
                             batch{column_of<int>("k", {3})}.array.get(), nullptr)
                .value.length,
            2);
}

TEST(c_run, a_failure_in_the_data_has_its_code_and_row) {
  owned<ArrowArray> result;
  owned const error{jitform_run(built(sql_definition("a INTEGER", "a * a")), nullptr, nullptr,
                                batch{column_of<int>("a", {1, 50'000})}.array.get(), nullptr,
                                nullptr, result.get())};
  EXPECT_EQ(jitform_error_code(error), JITFORM_ERROR_OVERFLOW);
  EXPECT_STREQ(jitform_error_code_name(error), "overflow");
  EXPECT_EQ(jitform_error_row(error), 1);
  EXPECT_STREQ(jitform_error_expression(error), "a * a");
  EXPECT_THAT(jitform_error_reason(error), HasSubstr("int32"));
}

TEST(c_run, failures_in_the_data_can_be_reported_as_a_column) {
  auto const options = interpreted();
  change(jitform_options_set_on_error, options, JITFORM_ON_ERROR_REPORT);
  batch const result =
      run(built(sql_definition("a INTEGER", "a * a"), options), {column_of<int>("a", {3, 50'000})});
  EXPECT_THAT(result.rows(), ElementsAre("9", "NULL"));
  column_view const failures = view_column(result.schema.value, result.array.value).child(1);
  EXPECT_FALSE(failures.is_valid(0));
  EXPECT_EQ(to_string(failures.child(0).at(1)), "'overflow'");
}

TEST(c_run, another_layout_is_refused_by_its_name_or_taken_on_request) {
  auto const definition = make_once<jitform_definition*>(
      jitform_definition_new, schema_of(structure({{"s", string_view}})).get(), nullptr);
  change(jitform_definition_set_sql, definition, "length(s)", nullptr);
  batch const given{column_of<std::string>("s", string, {"abc"})};
  owned<ArrowArray> result;
  owned const error{jitform_run(built(definition), nullptr, given.schema.get(), given.array.get(),
                                nullptr, nullptr, result.get())};
  EXPECT_STREQ(jitform_error_column(error, 0), "s");
  EXPECT_EQ(jitform_error_column(error, 1), nullptr);

  auto const options = interpreted();
  change(jitform_options_set_layouts, options, JITFORM_LAYOUTS_ANY);
  EXPECT_THAT(run(built(definition, options), given).rows(), ElementsAre("3"));
}

TEST(c_run, contents_are_checked_on_request) {
  batch const given{column_of<std::string>("s", string, {"\xff"})};
  auto const options = make<jitform_run_options*>(jitform_run_options_new);
  change(jitform_run_options_set_validate_contents, options, true);
  EXPECT_THAT(refusal<ArrowArray>(jitform_run, built(sql_definition("s VARCHAR", "length(s)")),
                                  options, nullptr, given.array.get(), nullptr, nullptr),
              HasSubstr("UTF-8"));
}

TEST(c_run, the_options_fix_the_time_and_the_random_values) {
  auto const options = make<jitform_run_options*>(jitform_run_options_new);
  auto const rows = [&](char const* select, batch const& given) {
    auto const result = make<ArrowArray>(jitform_run, built(sql_definition("a INTEGER", select)),
                                         options, nullptr, given.array.get(), nullptr, nullptr);
    return rows_of(view_batch(structure({{"", int64}}), result.value).column(0));
  };
  batch const one{column_of<int>("a", {0})};
  change(jitform_run_options_set_now, options, 86'400'000'001);
  EXPECT_THAT(rows("epoch_us(now())", one), ElementsAre("86400000001"));

  char const* const draw = "(random() * 1e15)::BIGINT";
  change(jitform_run_options_set_seed, options, 7U, 0);
  auto const both = rows(draw, {column_of<int>("a", {0, 0})});
  EXPECT_NE(both.at(0), both.at(1));
  change(jitform_run_options_set_seed, options, 7U, 1);
  EXPECT_THAT(rows(draw, one), ElementsAre(both.at(1)));
}

TEST(c_run, a_result_never_points_into_the_batch) {
  for (char const* const where : {"", "s <> 'short'"}) {
    std::string const text = "longer than twelve bytes";
    std::vector<transform_output_spec> const as_views{{"s", string_view}};
    table const views = transform({column_of<std::string>("s", string, {text, "short"})}, as_views,
                                  sql{.select = "s"}, {}, {.compile = compile_mode::never});
    batch const given{views.column(0)};
    auto const definition =
        make_once<jitform_definition*>(jitform_definition_new, given.schema.get(), nullptr);
    change(jitform_definition_set_sql, definition, "s", where);
    batch const result = run(built(definition), given);
    void const* const bytes = given.array.value.children[0]->buffers[2];
    std::memset(const_cast<void*>(bytes), '#', text.size());
    EXPECT_EQ(result.rows().at(0), "'" + text + "'");
  }
}

TEST(c_run_into, it_fills_the_callers_buffers_and_counts_the_rows) {
  auto const program = built(sql_definition("a INTEGER", "nullif(a, 3) * 2, a > 2", "a > 1"));
  batch const given{column_of<int>("a", {1, 2, 3})};
  batch outputs{column_of<int>("", {none, none, none}), column_of<bool>("", {none, none, none})};
  EXPECT_EQ(make<std::int64_t>(jitform_run_into, program, nullptr, given.array.get(), nullptr,
                               outputs.array.get()),
            2);
  EXPECT_THAT(outputs.rows(0), ElementsAre("4", "NULL", ::testing::_));
  EXPECT_THAT(outputs.rows(1), ElementsAre("false", "true", ::testing::_));

  auto const failure = [&](batch const& room) {
    return refusal<std::int64_t>(jitform_run_into, program, nullptr, given.array.get(), nullptr,
                                 room.array.get());
  };
  EXPECT_THAT(failure(given), HasSubstr("each of the program's 2 outputs"));
  EXPECT_THAT(failure({column_of<int>("", {none}), column_of<bool>("", {none})}),
              HasSubstr("room for 1"));
  outputs.array.value.children[0]->offset = 1;
  EXPECT_THAT(failure(outputs), HasSubstr("no offset"));
}

TEST(c_run_into, it_says_why_it_cannot_report_errors) {
  auto const options = interpreted();
  change(jitform_options_set_on_error, options, JITFORM_ON_ERROR_REPORT);
  auto const program = built(sql_definition("a INTEGER", "a * 2"), options);
  batch const given{column_of<int>("a", {1})};
  batch const outputs{column_of<int>("", {none})};
  EXPECT_THAT(refusal<std::int64_t>(jitform_run_into, program, nullptr, given.array.get(), nullptr,
                                    outputs.array.get()),
              HasSubstr("JITFORM_ON_ERROR_REPORT adds. Use jitform_run"));
}

TEST(c_run_into, it_fills_a_tensor) {
  auto const pairs = [](std::vector<float> const& elements) {
    return batch{cell_column(tensor(float32, {2}), 2, elements.data()).named("x")};
  };
  batch const given = pairs({1, 2, 3, 4});
  batch const outputs = pairs({0, 0, 0, 0});
  auto const definition =
      make_once<jitform_definition*>(jitform_definition_new, given.schema.get(), nullptr);
  change(jitform_definition_set_sql, definition, "x + x", nullptr);
  auto const program = built(definition);
  make<std::int64_t>(jitform_run_into, program, nullptr, given.array.get(), nullptr,
                     outputs.array.get());
  EXPECT_THAT(
      elements_of(view_column(outputs.schema.value, outputs.array.value).child(0)).values<float>(),
      ElementsAre(2, 4, 6, 8));
  outputs.array.value.children[0]->children[0]->length = 3;
  EXPECT_THAT(refusal<std::int64_t>(jitform_run_into, program, nullptr, given.array.get(), nullptr,
                                    outputs.array.get()),
              HasSubstr("whole fixed-width array"));
}

TEST(c_run_device, it_takes_the_batch_over_and_shares_a_column_that_is_passed_through) {
  auto const program = built(sql_definition("a INTEGER", "a, a + 1 AS b"));
  column_view const a = column_of<int>("a", {1, 2});
  for (bool const has_schema : {false, true}) {
    fail_each_allocation([&](starver const& starved) {
      batch given{a};
      ArrowDeviceArray both{std::exchange(given.array.value, {}), -1, ARROW_DEVICE_CPU};
      batch result;
      jitform_error* const error = starved([&] {
        return jitform_run_device(program, nullptr, has_schema ? given.schema.get() : nullptr,
                                  &both, nullptr, result.schema.get(), &both);
      });
      result.array.value = both.array;
      if (error != nullptr) return error;
      EXPECT_EQ(both.device_type, ARROW_DEVICE_CPU);
      EXPECT_EQ(both.array.children[0]->buffers[1], a.data());
      EXPECT_THAT(result.rows(1), ElementsAre("2", "3"));
      return error;
    });
  }
  EXPECT_EQ(a.owner().use_count(), 1);
}

// A stream of one-row batches, which were made ahead.
ArrowArrayStream stream_of(std::vector<int> const& values) {
  struct source {
    std::vector<batch> batches;
    std::size_t next = 0;
  };
  auto state = std::make_unique<source>();
  for (int const value : values) state->batches.push_back({column_of<int>("a", {value})});
  return {.get_schema =
              [](ArrowArrayStream* self, ArrowSchema* out) {
                auto& batches = static_cast<source*>(self->private_data)->batches;
                *out = std::exchange(batches.front().schema.value, {});
                return 0;
              },
          .get_next =
              [](ArrowArrayStream* self, ArrowArray* out) {
                auto& [batches, next] = *static_cast<source*>(self->private_data);
                *out = {};
                if (next < batches.size()) std::swap(*out, batches[next++].array.value);
                return 0;
              },
          .get_last_error = [](ArrowArrayStream*) -> char const* { return nullptr; },
          .release =
              [](ArrowArrayStream* self) {
                delete static_cast<source*>(self->private_data);
                self->release = nullptr;
              },
          .private_data = state.release()};
}

TEST(c_run_stream, it_outlives_its_handles_and_counts_rows_across_batches) {
  owned<ArrowArrayStream> results{stream_of({2, 3, 1 << 30})};
  ASSERT_EQ(outcome(jitform_run_stream(
                built(sql_definition("a INTEGER, $k INTEGER", "a * $k")), nullptr, results.get(),
                batch{column_of<int>("k", {10})}.array.get(), results.get())),
            "no error");
  for (char const* const expected : {"20", "30"}) {
    batch result;
    ASSERT_EQ(results.value.get_schema(results.get(), result.schema.get()), 0);
    ASSERT_EQ(results.value.get_next(results.get(), result.array.get()), 0);
    EXPECT_THAT(result.rows(), ElementsAre(expected));
    EXPECT_EQ(jitform_stream_error(results.get()), nullptr);
  }
  owned<ArrowArray> last;
  EXPECT_NE(results.value.get_next(results.get(), last.get()), 0);
  owned const error{jitform_stream_error(results.get())};
  EXPECT_EQ(jitform_error_code(error), JITFORM_ERROR_OVERFLOW);
  EXPECT_EQ(jitform_error_row(error), 2);
}

TEST(c_run_stream, it_releases_its_source_whatever_fails) {
  auto const program = built(sql_definition("a INTEGER", "a + 1"));
  fail_each_allocation([&](starver const& starved) {
    ArrowArrayStream source = stream_of({1});
    owned<ArrowArrayStream> results;
    owned<ArrowArray> first;
    return starved([&]() -> jitform_error* {
      if (auto* error = jitform_run_stream(program, nullptr, &source, nullptr, results.get()))
        return error;
      results.value.get_next(results.get(), first.get());
      return jitform_stream_error(results.get());
    });
  });
  ArrowArrayStream source = stream_of({1});
  ArrowArrayStream results;
  EXPECT_THAT(outcome(jitform_run_stream(nullptr, nullptr, &source, nullptr, &results)),
              StartsWith("spec: `program` is NULL"));
  EXPECT_EQ(source.release, nullptr);
}

}  // namespace
}  // namespace jitform::testing
