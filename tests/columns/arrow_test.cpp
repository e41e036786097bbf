// Sound arrays through import, export and retain: the same rows, the same types, and no leak.
#include "columns/producer.hpp"
#include "columns/storage.hpp"

#include <array>
#include <utility>

namespace jitform::testing {
namespace {

using ::testing::ElementsAre;

data_type type_of(array_plan const& plan) { return import_field(arrow_pair{plan}.schema).type; }

array_plan batch_plan() {
  return {"+s", sample_rows, {std::nullopt}, {sample("int32"), sample("list"), sample("string")}};
}

TEST(arrow, every_layout_round_trips_without_a_copy) {
  for (array_plan const& plan : samples()) {
    SCOPED_TRACE(plan.name);
    arrow_pair source{plan};
    auto const expected = rows_of(source);
    std::vector const buffers(source.array.buffers, source.array.buffers + source.array.n_buffers);
    arrow_pair const back{import_column(source.schema, &source.array)};
    EXPECT_EQ(source.array.release, nullptr);
    EXPECT_EQ(describe(back.schema), describe(source.schema));
    EXPECT_EQ(rows_of(back), expected);
    EXPECT_EQ(std::vector(back.array.buffers, back.array.buffers + back.array.n_buffers), buffers);
  }
  EXPECT_EQ(live_arrays(), 0);
}

TEST(arrow, a_slice_of_a_borrowed_view_outlives_its_source_when_exported_or_retained) {
  for (array_plan const& plan : samples()) {
    for (auto const& [first, count] : {std::pair{0, 333}, {5, 130}, {332, 1}, {333, 0}}) {
      SCOPED_TRACE(plan.name + " from " + std::to_string(first));
      auto source = std::make_unique<arrow_pair>(plan);
      auto const all = rows_of(*source);
      column_view const part = view_column(source->schema, source->array).slice(first, count);
      arrow_pair const exported{part};
      column_view const kept = retain(part, std::string{"a name too long to be stored inline"});
      source.reset();

      std::vector const expected(all.begin() + first, all.begin() + first + count);
      EXPECT_EQ(rows_of(exported), expected);
      EXPECT_EQ(rows_of(kept), expected);
      EXPECT_EQ(rows_of(imported(plan).slice(first, count)), expected);
      EXPECT_EQ(kept.name(), "a name too long to be stored inline");
      EXPECT_EQ(kept.type(), type_of(plan));
    }
  }
}

TEST(arrow, retain_shares_an_owner_and_does_not_chain_them) {
  column_view column = imported(sample("string"));
  void const* const data = column.data();
  std::weak_ptr<void const> const second = (column = retain(column, "a")).owner();
  column = retain(column, "b");
  EXPECT_TRUE(second.expired());
  EXPECT_EQ(column.data(), data);
  EXPECT_EQ(column.name(), "b");
  EXPECT_EQ(live_arrays(), 1);
  column = 0;
  EXPECT_EQ(live_arrays(), 0);
}

TEST(arrow, flat_formats_name_our_types) {
  using enum time_unit;
  std::vector<std::pair<std::string, data_type>> const formats{
      {"n", null},
      {"b", boolean},
      {"c", int8},
      {"C", uint8},
      {"s", int16},
      {"S", uint16},
      {"i", int32},
      {"I", uint32},
      {"l", int64},
      {"L", uint64},
      {"f", float32},
      {"g", float64},
      {"u", string},
      {"U", large_string},
      {"vu", string_view},
      {"z", binary},
      {"Z", large_binary},
      {"vz", binary_view},
      {"tdD", date32},
      {"tdm", date64},
      {"d:9,2,32", decimal32(9, 2)},
      {"d:18,0,64", decimal64(18, 0)},
      {"d:38,38", decimal128(38, 38)},
      {"ttm", time_of_day(millisecond)},
      {"ttn", time_of_day(nanosecond)},
      {"tss:", timestamp(second)},
      {"tsn:+01:00", timestamp(nanosecond, "+01:00")},
      {"tDu", duration(microsecond)}};
  for (auto const& [format, type] : formats) {
    EXPECT_EQ(type_of({format}), type) << format;
    arrow_pair exported;
    export_field({"x", type}, &exported.schema);
    EXPECT_EQ(exported.schema.format, format);
  }
  for (char const* format : {"d:5,-1", "d:5,6", "d:5,2,256", "w:4"}) {
    EXPECT_EQ(type_of({format}).id(), type_id::other) << format;
  }
}

TEST(arrow, names_tell_structs_apart_but_not_lists_or_maps) {
  auto const renamed = [](char const* name) {
    array_plan plan = sample(name);
    plan.children[0].name = "element";
    for (array_plan& part : plan.children[0].children) part.name = "other";
    return type_of(plan);
  };
  for (char const* name : {"list", "list_of_lists", "fixed_list", "list_view", "map"}) {
    EXPECT_EQ(renamed(name), type_of(sample(name))) << name;
  }
  EXPECT_NE(renamed("structure"), type_of(sample("structure")));
  EXPECT_NE(renamed("dense_union"), type_of(sample("dense_union")));
  for (array_plan const& a : samples()) {
    for (array_plan const& b : samples()) {
      EXPECT_EQ(type_of({a.format, 0, {}, a.children, a.dictionary, "", a.metadata}) ==
                    type_of({b.format, 0, {}, b.children, b.dictionary, "", b.metadata}),
                &a == &b);
    }
  }
}

TEST(arrow, empty_arrays_need_no_buffers) {
  for (array_plan plan : samples()) {
    plan.length = 0;
    plan.buffers.resize(std::min<std::size_t>(plan.buffers.size(), 3));
    for (auto& each : plan.buffers) each.reset();
    EXPECT_EQ(arrow_pair{imported(plan)}.array.length, 0) << plan.name;
  }
  arrow_pair const text{imported({"u", 0, {std::nullopt, std::nullopt, std::nullopt}})};
  EXPECT_EQ(*static_cast<std::int32_t const*>(text.array.buffers[1]), 0);
  EXPECT_THAT(rows_of(imported({"u", 1, {std::nullopt, int32s({0, 0}), std::nullopt}})),
              ElementsAre("''"));
}

TEST(arrow, every_row_of_the_null_type_is_null_with_or_without_a_buffer) {
  for (column_view const& column : {imported({.format = "n", .length = 4, .null_count = 0}),
                                    imported({"n", 4, {std::nullopt}})}) {
    EXPECT_EQ(column.null_count(), 4);
    EXPECT_EQ(column.slice(1, 2).null_count(), 2);
    EXPECT_FALSE(column.is_valid(1));
    EXPECT_EQ(arrow_pair{column}.array.n_buffers, 0);
  }
}

TEST(arrow, a_batchs_offset_applies_to_its_columns_and_each_keeps_only_its_own_child) {
  array_plan plan = batch_plan();
  plan.offset = 10;
  plan.length = 20;
  table batch = [&] {
    arrow_pair source{plan};
    return import_batch(source.schema, &source.array);
  }();
  EXPECT_EQ(batch.num_rows(), 20);
  EXPECT_EQ(live_arrays(), 4);
  column_view const text = batch.column("string");
  batch = {};
  EXPECT_EQ(live_arrays(), 1);
  auto const all = rows_of(arrow_pair{sample("string")});
  EXPECT_EQ(rows_of(text), std::vector(all.begin() + 10, all.begin() + 30));
  EXPECT_EQ(text.name(), "string");
}

TEST(arrow, an_exported_child_can_be_moved_out_and_outlive_the_rest) {
  arrow_pair child;
  {
    arrow_pair source{batch_plan()};
    arrow_pair batch;
    export_batch(import_batch(source.schema, &source.array), &batch.schema, &batch.array);
    EXPECT_EQ(rows_of(batch), rows_of(arrow_pair{batch_plan()}));
    child.schema = std::exchange(*batch.schema.children[1]->children[0], {});
    child.array = std::exchange(*batch.array.children[1]->children[0], {});
  }
  EXPECT_EQ(live_arrays(), 2);
  EXPECT_EQ(rows_of(child), rows_of(arrow_pair{sample("list").children[0]}));
  child.array.release(&child.array);
  EXPECT_EQ(child.array.release, nullptr);
  EXPECT_EQ(live_arrays(), 0);
}

TEST(arrow, the_schema_of_outputs_says_which_can_be_null) {
  std::array<transform_output_spec, 2> const outputs{
      {{"a", int8}, {"b", string, nullability::all_valid}}};
  arrow_pair exported;
  export_schema(outputs, &exported.schema);
  EXPECT_EQ(describe(exported.schema), " +s 0 (a c 2 ()b u 0 ())");
}

}  // namespace
}  // namespace jitform::testing
