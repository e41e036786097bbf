// Unsound structs at import: each is a `spec` error that names the cause, and each is released.
#include "columns/producer.hpp"

#include <limits>

namespace jitform::testing {
namespace {

using ::testing::EndsWith;
using ::testing::HasSubstr;
using ::testing::StartsWith;

std::string refusal(array_plan const& plan) {
  arrow_pair source{plan};
  std::string const failure = failure_of([&] { import_column(source.schema, &source.array); });
  EXPECT_EQ(live_arrays(), 0) << failure;
  std::string const lead = "spec: column `" + plan.name + "`: ";
  EXPECT_THAT(failure, StartsWith(lead));
  return failure.substr(std::min(lead.size(), failure.size()));
}

template <class Spoil>
std::string refusal(char const* name, Spoil spoil) {
  array_plan plan = sample(name);
  spoil(plan);
  return refusal(plan);
}

TEST(refusal, bad_lengths_offsets_and_null_counts) {
  EXPECT_EQ(refusal("int32", [](auto& p) { p.length = -1; }),
            "a column's length and offset cannot be negative, got -1 and 3");
  EXPECT_THAT(refusal("int32", [](auto& p) { p.offset = -1; }), HasSubstr("cannot be negative"));
  for (char const* name : {"int8", "string", "fixed_list", "structure"}) {
    EXPECT_THAT(refusal(name, [](auto& p) { p.offset = std::numeric_limits<std::int64_t>::max(); }),
                EndsWith("more than memory can hold"));
  }
  EXPECT_EQ(refusal("int32", [](auto& p) { p.null_count = 334; }),
            "a column of 333 rows cannot have 334 nulls");
  EXPECT_EQ(refusal("no_nulls", [](auto& p) { p.null_count = 2; }),
            "there are 2 nulls and no validity bitmap");
  EXPECT_EQ(refusal({"u", 1, {std::nullopt, int32s({4, 2}), "abcd"}}),
            "the offsets run from 4 to 2");
}

TEST(refusal, missing_buffers) {
  auto const without = [](std::size_t i) { return [i](auto& p) { p.buffers[i].reset(); }; };
  EXPECT_EQ(refusal("int32", without(1)), "the buffer of values is missing");
  EXPECT_EQ(refusal("string", without(1)), "the buffer of offsets is missing");
  EXPECT_EQ(refusal("string", without(2)), "the buffer of bytes is missing");
  EXPECT_EQ(refusal("list_view", without(2)), "the buffer of sizes is missing");
  EXPECT_EQ(refusal("dense_union", without(1)), "the buffer of offsets is missing");
  EXPECT_EQ(refusal("string_view", without(3)), "data buffer 1 is missing");
  EXPECT_EQ(refusal("string_view", without(4)), "the sizes of the data buffers are missing");
  EXPECT_EQ(refusal("string", [](auto& p) { p.buffers.pop_back(); }),
            "an array of string has 3 buffers, got 2");
  EXPECT_EQ(refusal("list", [](auto& p) { p.children[0].buffers[1].reset(); }),
            "field `x`: the buffer of values is missing");
  EXPECT_EQ(refusal("dictionary", [](auto& p) { p.dictionary[0].buffers[2].reset(); }),
            "dictionary: the buffer of bytes is missing");
}

TEST(refusal, a_child_shorter_than_its_parent) {
  auto const shorten = [](auto& p) { --p.children[0].length; };
  EXPECT_EQ(refusal("structure", shorten),
            "the child array `x` has 335 rows, and its parent needs 336");
  EXPECT_THAT(refusal("fixed_list", shorten), EndsWith("its parent needs 1008"));
  EXPECT_THAT(refusal("sparse_union", shorten), EndsWith("its parent needs 336"));
  EXPECT_THAT(refusal("list", shorten), HasSubstr("and the offsets reach"));
  EXPECT_EQ(refusal("run_ends", shorten), "the runs end at row 71, and the array at 336");
}

TEST(refusal, bad_format_strings) {
  for (char const* format :
       {"",       "?",       "ii",        "ts",     "tsx:",      "d:", "d:5",  "d:5,",
        "d:0,0",  "d:39,0",  "d:5,2,100", "d:5,2x", "d:10,2,32", "w:", "w:-1", "w:99999999999",
        "+w:1,2", "+us:1,1", "+ud:128",   "+"}) {
    EXPECT_EQ(refusal({format}), "\"" + std::string{format} + "\" is not an Arrow format string");
  }
  EXPECT_EQ(refusal({"+l"}), "the format \"+l\" takes 1 children, got 0");
  EXPECT_THAT(refusal("list", [](auto& p) { p.format = "+m"; }), StartsWith("a map holds structs"));
  EXPECT_EQ(refusal("dictionary", [](auto& p) { p.format = "g"; }),
            "a dictionary's indices are integers, got float64");
  EXPECT_EQ(refusal("int8", [](auto& p) { p.metadata = int32s({1, -4}); }),
            "the metadata holds a length of -4");
}

TEST(refusal, a_schema_that_contains_itself) {
  arrow_pair source{sample("list")};
  source.schema.children[0] = &source.schema;
  EXPECT_THAT(failure_of([&] { import_field(source.schema); }),
              EndsWith("the type is nested over 64 deep"));
}

TEST(refusal, an_array_that_is_not_what_the_schema_says) {
  auto const mismatch = [](char const* schema_of, char const* array_of) {
    return failure_of([&] {
      view_column(arrow_pair{sample(schema_of)}.schema, arrow_pair{sample(array_of)}.array);
    });
  };
  EXPECT_THAT(mismatch("list", "int32"), EndsWith("has 1 children, got 0"));
  EXPECT_THAT(mismatch("dictionary", "int8"), HasSubstr("the array has no dictionary"));
  EXPECT_THAT(mismatch("int8", "dictionary"), HasSubstr("the array has a dictionary"));
}

TEST(refusal, released_structs) {
  arrow_pair source{sample("int32")};
  import_column(source.schema, &source.array);
  EXPECT_EQ(failure_of([&] { import_column(source.schema, &source.array); }),
            "spec: column `int32`: the ArrowArray was already released");
  arrow_pair other{sample("int32")};
  other.schema.release(&other.schema);
  EXPECT_EQ(failure_of([&] { import_column(other.schema, &other.array); }),
            "spec: the ArrowSchema was already released");
  EXPECT_EQ(live_arrays(), 0);
}

TEST(refusal, a_bad_batch_is_released_whole) {
  auto const batch_refusal = [](array_plan const& plan) {
    arrow_pair source{plan};
    std::string failure = failure_of([&] { import_batch(source.schema, &source.array); });
    EXPECT_EQ(live_arrays(), 0);
    return failure;
  };
  array_plan plan{"+s", 8, {std::nullopt}, {sample("int32"), sample("string"), sample("list")}};
  plan.children[1].buffers[2].reset();
  EXPECT_EQ(batch_refusal(plan), "spec: column `string`: the buffer of bytes is missing");
  plan.buffers[0] = "\xFC";
  EXPECT_EQ(batch_refusal(plan),
            "spec: a record batch has no null rows, got a struct array with 2");
  EXPECT_EQ(batch_refusal(sample("int32")), "spec: a record batch is a struct array, got int32");
}

TEST(refusal, a_name_with_a_zero_byte_exports_nothing) {
  arrow_pair target;
  EXPECT_THAT(failure_of([&] {
                export_column(imported(sample("int8")).named({"a\0b", 3}), &target.schema,
                              &target.array);
              }),
              EndsWith(R"(would cut "a\x00b" at its zero byte)"));
  EXPECT_EQ(target.array.release, nullptr);
  EXPECT_EQ(target.schema.release, nullptr);
  EXPECT_EQ(live_arrays(), 0);
}

TEST(refusal, a_table_of_unequal_columns_exports_nothing) {
  arrow_pair target;
  EXPECT_EQ(failure_of([&] {
              column_view const column = imported(sample("int8"));
              export_batch({{column, column.slice(0, 2)}, 333}, &target.schema, &target.array);
            }),
            "spec: column `int8`: the table has 333 rows, and the column 2");
  EXPECT_EQ(target.array.release, nullptr);
  EXPECT_EQ(live_arrays(), 0);
}

}  // namespace
}  // namespace jitform::testing
