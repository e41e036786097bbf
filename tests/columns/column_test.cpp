// What a caller can ask of a view and of a table.
#include "columns/contents.hpp"
#include "columns/producer.hpp"

namespace jitform::testing {
namespace {

using ::testing::ElementsAre;

TEST(column_view, a_slice_shows_its_own_rows_and_nulls) {
  std::vector<std::int32_t> const numbers{1, 2, 3, 4, 5};
  std::uint8_t const validity = 0b11010;
  column_view const whole{numbers, &validity};
  column_view const part = whole.slice(2, 2);
  EXPECT_EQ(whole.null_count(), 2);
  EXPECT_EQ(part.null_count(), 1);
  EXPECT_EQ(part.at(0), scalar{int32});
  EXPECT_EQ(part.at(1), scalar{4});
  EXPECT_EQ(part.values<std::int32_t>().data(), &numbers[2]);
  EXPECT_EQ(failure_of([&] { part.at(2); }), "spec: there is no row 2 in a column of 2");
  EXPECT_EQ(failure_of([&] { whole.slice(4, 2); }),
            "spec: a slice of 2 rows from row 4 does not fit a column of 5");
  EXPECT_EQ(part.slice(1, 1).as_scalar().at(0), scalar{4});
  EXPECT_EQ(failure_of([&] { part.as_scalar(); }), "spec: a scalar has one row, got a column of 2");
}

TEST(column_view, values_are_read_only_as_the_type_that_stores_them) {
  column_view const days = imported({"tdD", 2, {std::nullopt, int32s({7, -1})}});
  EXPECT_EQ(days.values<std::int32_t>()[1], -1);
  EXPECT_EQ(days.at(1), scalar(-1, date32));
  EXPECT_EQ(failure_of([&] { days.values<float>(); }),
            "type: a column of date32 cannot be read as float32");
  EXPECT_THAT(failure_of([] { column_view{true}.values<bool>(); }),
              ::testing::StartsWith("type: booleans are stored as bits"));

  column_view const odd = imported({"i", 1, {std::nullopt, int32s({9}) + "?"}});
  EXPECT_EQ(odd.at(0), scalar{9});
  EXPECT_EQ(failure_of([&] { odd.values<std::int32_t>(); }),
            "spec: the values are not aligned to 4 bytes. Read them with at()");
}

TEST(column_view, at_reads_text_in_every_layout_and_through_a_dictionary) {
  for (char const* name : {"string", "large_binary", "string_view", "dictionary"}) {
    column_view const column = imported(sample(name));
    std::vector<std::string> rows(sample_rows);
    for (std::int64_t row = 0; row < sample_rows; ++row) {
      scalar const value = column.at(row);
      rows[row] = value.is_null() ? "null" : "'" + std::string{value.text()} + "'";
    }
    EXPECT_EQ(rows, rows_of(arrow_pair{sample(name)})) << name;
  }
}

TEST(column_view, a_structs_field_covers_the_structs_rows) {
  array_plan const numbers{"i", 4, {std::nullopt, int32s({1, 2, 3, 4})}};
  column_view const field = imported({"+s", 4, {std::nullopt}, {numbers}}).slice(1, 2).child(0);
  auto const values = field.values<std::int32_t>();
  EXPECT_THAT(std::vector(values.begin(), values.end()), ElementsAre(2, 3));
  EXPECT_EQ(failure_of([&] { field.child(0); }), "spec: int32 has no child 0");
  EXPECT_EQ(failure_of([&] { field.dictionary(); }), "type: int32 is not a dictionary type");
  EXPECT_THAT(failure_of([] { return column_view{column_parts{structure({})}}; }),
              ::testing::HasSubstr("needs an ArrowArray"));
}

TEST(column_view, a_scalar_is_a_sound_column_of_one_row_that_needs_no_source) {
  std::vector<scalar> values{scalar{}, scalar{true}, scalar{1.5}, scalar{int64},
                             scalar{-12345, decimal128(30, 2)}};
  for (data_type const& type : {string, large_string, string_view, binary_view}) {
    values.insert(values.end(), {scalar{type}, scalar{"", type}, scalar{"twelve bytes", type},
                                 scalar{"thirteen bytes", type}});
  }
  for (scalar const& value : values) {
    SCOPED_TRACE(to_string(value.type()) + " " + to_string(value));
    auto first = std::make_unique<column_view>(value);
    column_view const copy = *first;
    arrow_pair exported{*first};
    first.reset();
    EXPECT_TRUE(copy.is_scalar());
    EXPECT_EQ(copy.null_count(), value.is_null() ? 1 : 0);
    EXPECT_EQ(copy.at(0), value);
    EXPECT_NO_THROW(check_contents(copy, "scalar"));
    EXPECT_EQ(import_column(exported.schema, &exported.array).at(0), value);
  }
}

TEST(table, finds_columns_by_position_and_by_name) {
  table const result{
      {column_view{1}.named("price"), column_view{2}.named("ab"), column_view{3}.named("AB")}, 1};
  EXPECT_EQ(result.column(1).at(0), scalar{2});
  EXPECT_EQ(result.column("AB").at(0), scalar{3});
  EXPECT_EQ(result.column("PRICE").at(0), scalar{1});
  EXPECT_EQ(failure_of([&] { result.column(3); }), "spec: there is no column 3 in a table of 3");
  EXPECT_EQ(failure_of([&] { result.column("prize"); }),
            "spec: the table has no column `prize`. Did you mean `price`?");
  EXPECT_EQ(failure_of([&] { result.column("Ab"); }), "spec: the table has 2 columns called `Ab`");
}

}  // namespace
}  // namespace jitform::testing
