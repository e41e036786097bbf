// The layouts that a value can come and go in: offsets and views, dictionaries, structs, decimals.
#include "support/test_columns.hpp"

#include <cstdlib>
#include <memory>

namespace jitform::testing {
namespace {

column_view as_type(column_view const& column, data_type const& type,
                    program_options const& options = {}) {
  return transform({column.named("x")}, {{.name = std::string{column.name()}, .type = type}},
                   sql{.select = "if(true, x, NULL)"}, {}, options)
      .column(0);
}

// Gives a column Arrow children or a dictionary, by way of the structs that the library exports.
struct nested_memory {
  std::vector<ArrowArray> parts;
  std::vector<ArrowArray*> children;
  ArrowArray outer{};
  column_view own;

  explicit nested_memory(column_view outer_column) : own{std::move(outer_column)} {}
  nested_memory(nested_memory const&) = delete;
  nested_memory& operator=(nested_memory const&) = delete;
  ~nested_memory() {
    for (ArrowArray& part : parts) part.release(&part);
    outer.release(&outer);
  }
};

column_view nest(column_view const& outer, data_type const& type, list_view<column_view> inner) {
  auto memory = std::make_shared<nested_memory>(outer);
  export_column(outer, nullptr, &memory->outer);
  memory->parts.resize(inner.size());
  for (std::size_t i = 0; i < inner.size(); ++i) {
    export_column(inner[i], nullptr, &memory->parts[i]);
    memory->children.push_back(&memory->parts[i]);
  }
  auto array = std::make_shared<std::pair<ArrowArray, std::shared_ptr<nested_memory>>>(
      memory->outer, memory);
  if (type.id() == type_id::dictionary) {
    array->first.dictionary = memory->parts.data();
  } else {
    array->first.n_buffers = 1;
    array->first.n_children = std::ssize(inner);
    array->first.children = memory->children.data();
  }
  column_parts parts = outer.parts();
  parts.type = type;
  parts.arrow = &array->first;
  return column_view{parts, array, outer.name()};
}

column_view encoded(column_view const& indices, column_view const& values) {
  return nest(indices, dictionary(indices.type(), values.type()), {values});
}

TEST(text_layout, any_goes_in_and_any_comes_out) {
  auto const plain = column_of<std::string>(
      "s", string, {"skipped", "", none, "twelve bytes", "thirteen byte", std::string(100, 'x')});
  for (data_type const& in : {string, large_string, string_view}) {
    for (data_type const& out : {string, large_string, string_view}) {
      column_view const result = as_type(as_type(plain, in).slice(1, 5), out);
      EXPECT_EQ(result.type(), out);
      EXPECT_EQ(rows_of(result), rows_of(plain.slice(1, 5)))
          << to_string(in) << " to " << to_string(out);
      transform({result}, sql{.select = "s"}, {.validation = validation::contents});
    }
  }
}

TEST(text_layout, threads_pieces_are_joined_in_order) {
  std::vector<std::optional<std::string>> rows;
  for (int i = 0; i < 60'000; ++i)
    rows.push_back(i % 11 == 0 ? none
                               : std::optional{std::string(i % 37, 'a') + std::to_string(i)});
  auto const plain = column_of<std::string>("s", string, rows);
  for (data_type const& out : {string, large_string, string_view}) {
    EXPECT_EQ(rows_of(as_type(plain, out, {.threads = 3})), rows_of(plain)) << to_string(out);
  }
}

TEST(text_layout, a_null_rows_view_is_never_followed) {
  std::array<std::int32_t, 4> const wild{1000, 0, 1 << 30, 1 << 30};
  std::uint8_t const no_rows = 0;
  std::array<void const*, 3> buffers{&no_rows, wild.data(), wild.data()};
  ArrowArray const array{.length = 1,
                         .null_count = 1,
                         .n_buffers = 3,
                         .buffers = buffers.data(),
                         .release = [](ArrowArray*) {}};
  column_parts const parts{
      .type = string_view, .size = 1, .validity = &no_rows, .values = wild.data(), .arrow = &array};
  EXPECT_THAT(rows_of(select("coalesce(c0 = 'x', true)", {column_view{parts}}).column(0)),
              ElementsAre("true"));
}

TEST(text_layout, a_literal_is_data_whatever_it_holds) {
  std::string const hostile{
      "\"); */ \\\n\0#include \"x\" ?"
      "?/ 7",
      28};
  table const result =
      transform({}, [&](builder& b) { b.output(hostile, expr{hostile}); }, {.rows = 1});
  EXPECT_EQ(result.column(hostile).at(0).text(), hostile);
}

TEST(text_layout, more_text_than_a_limit_allows_is_refused_with_the_remedy) {
  // Zeros, whose pages take no memory.
  std::unique_ptr<void, decltype(&std::free)> const zeros{std::calloc(1, 1 << 30), std::free};
  udf const huge{
      .source = "void f(cudf::string_view* out, long at) { *out = {(char const*)at, 1 << 30}; }"};
  std::vector const at(2, reinterpret_cast<std::int64_t>(zeros.get()));
  auto const s = column_of<std::string>("s", string, {"a", "b"});
  EXPECT_EQ(error_of([&] { transform({at}, {{"big", string}}, huge); }),
            "limit: output 0 (big): its text outgrows 32-bit offsets. Give the output the type "
            "large_string or string_view, or use smaller batches");
  EXPECT_THAT(error_of([&] { as_type(s, string, {.limits = {.run_bytes = 1}}); }),
              HasSubstr("raise limits.run_bytes"));
}

TEST(dictionary_column, nulls_among_indices_and_values_are_alike_and_it_may_change) {
  auto const indices = column_of<std::uint8_t>("d", {0, 1, none, 2, 0});
  auto const first = encoded(indices, column_of<std::string>("", string, {"air", none, "sea"}));
  auto const n = column_of<int>("n", {1, 2, 3, 4, 5});
  transform_program const program{{first, n},
                                  sql{.select = "coalesce(d, 'none'), if(d = 'air', n, 0), d"}};
  EXPECT_THAT(program.explain(), HasSubstr("launch_0: each entry of the dictionary in input 0"));
  table const result = program.run({first, n});
  EXPECT_THAT(rows_of(result.column(0)),
              ElementsAre("'air'", "'none'", "'none'", "'sea'", "'air'"));
  EXPECT_THAT(rows_of(result.column(1)), ElementsAre("1", "0", "0", "0", "5"));
  EXPECT_EQ(result.column(2).type(), first.type());

  auto const second =
      encoded(indices, column_of<std::string>("", string, {"", "x", "air", "y"}).slice(1, 3));
  EXPECT_THAT(rows_of(program.run({second, n}).column(1)), ElementsAre("0", "2", "0", "0", "0"));
}

TEST(dictionary_column, an_entry_that_no_row_uses_cannot_fail) {
  auto const values = column_of<int>("", {1, std::numeric_limits<int>::max()});
  EXPECT_THAT(rows_of(select("d + 1", {encoded(column_of<int>("d", {0, none}), values)}).column(0)),
              ElementsAre("2", "NULL"));
  EXPECT_THAT(error_of([&] { select("d + 1", {encoded(column_of<int>("d", {0, 0, 1}), values)}); }),
              HasSubstr("`d + 1` at row 2"));
}

TEST(dictionary_column, a_short_batch_of_a_large_one_and_an_empty_one_both_work) {
  std::vector<std::optional<int>> values(1000);
  for (int i = 0; i < 1000; ++i) values[i] = 10 * i;
  auto const large = encoded(column_of<int>("d", {999, none, 7}), column_of<int>("", values));
  EXPECT_THAT(rows_of(select("d + 1", {large}).column(0)), ElementsAre("9991", "NULL", "71"));
  EXPECT_THAT(
      rows_of(select("d + 1", {encoded(column_of<int>("d", {none}), column_of<int>("", {}))})
                  .column(0)),
      ElementsAre("NULL"));
}

TEST(dictionary_column, works_under_a_filter_and_in_a_udf) {
  auto const d = encoded(column_of<std::int64_t>("d", {1, 0, none, 1}),
                         column_of<std::string>("", string, {"a", "bcd"}));
  named_udf const size{
      "size",
      {string},
      int32,
      {.source = "void f(int* out, cudf::string_view s) { *out = s.size_bytes(); }"}};
  table const result = transform(
      {d}, sql{.select = "size(d), d", .where = "d IS DISTINCT FROM 'a'", .functions = {size}});
  EXPECT_THAT(rows_of(result.column(0)), ElementsAre("3", "NULL", "3"));
  EXPECT_THAT(rows_of(result.column(1)), ElementsAre("'bcd'", "NULL", "'bcd'"));
}

TEST(struct_column, a_field_is_null_where_it_or_its_struct_is) {
  auto const inner = nest(column_of<int>("", {0, 0, 0, none, 0}), structure({{"x", int32}}),
                          {column_of<int>("", {0, 1, none, 3, 4})});
  auto const outer =
      nest(column_of<int>("a", {0, 0, 0, 0, none}), structure({{"b", inner.type()}, {"s", string}}),
           {inner, column_of<std::string>("", string, {"", "p", "q", "r", "s"})});
  table const result =
      select("a.b.x + 1, a.S, coalesce(a.b.x, -1), a.b IS NULL", {outer.slice(1, 4)});
  EXPECT_THAT(rows_of(result.column(0)), ElementsAre("2", "NULL", "NULL", "NULL"));
  EXPECT_THAT(rows_of(result.column(1)), ElementsAre("'p'", "'q'", "'r'", "NULL"));
  EXPECT_THAT(rows_of(result.column(2)), ElementsAre("1", "-1", "-1", "-1"));
  EXPECT_THAT(rows_of(result.column(3)), ElementsAre("false", "false", "true", "true"));
}

TEST(null_column, is_null_in_every_row) {
  column_view const nothing{{.type = null, .size = 2}};
  table const result = select("c0 + 1, coalesce(c0, 'x'), c0 IS NULL, c0", {nothing});
  EXPECT_THAT(rows_of(result.column(0)), ElementsAre("NULL", "NULL"));
  EXPECT_THAT(rows_of(result.column(1)), ElementsAre("'x'", "'x'"));
  EXPECT_THAT(rows_of(result.column(2)), ElementsAre("true", "true"));
  EXPECT_EQ(result.column(3).type(), null);
}

TEST(decimal_layout, every_width_goes_in_and_comes_out) {
  std::vector<std::optional<int>> cents(70, -12345);
  cents[69] = none;
  auto const narrow = column_of<int>("m", decimal32(7, 2), cents);
  for (data_type const& type :
       {decimal32(9, 2), decimal64(12, 2), decimal128(12, 2), decimal128(30, 2)}) {
    column_view const stored = as_type(narrow, type);
    EXPECT_EQ(rows_of(stored), rows_of(narrow)) << to_string(type);
    EXPECT_THAT(rows_of(select("m * m", {stored}).column(0).slice(63, 2)),
                ElementsAre("15239.9025", "15239.9025"));
  }
}

}  // namespace
}  // namespace jitform::testing
