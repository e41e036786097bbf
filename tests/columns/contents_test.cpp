// Full validation: sound arrays pass, and each kind of fault is named with its row.
#include "columns/contents.hpp"

#include "columns/producer.hpp"

namespace jitform::testing {
namespace {

constexpr auto none = std::nullopt;

std::string fault(array_plan const& plan) {
  column_view const column = imported(plan);
  std::string const failure = failure_of([&] { check_contents(column, "input 0"); });
  std::string const lead = "spec: input 0: ";
  return failure.starts_with(lead) ? failure.substr(lead.size()) : "(" + failure + ")";
}

array_plan texts(std::vector<std::string> const& rows) {
  std::vector<std::int32_t> offsets{0};
  std::string bytes;
  for (std::string const& row : rows) offsets.push_back(static_cast<int>((bytes += row).size()));
  return {"u", std::ssize(rows), {none, int32s(offsets), bytes}};
}

TEST(contents, sound_arrays_and_their_slices_pass) {
  for (array_plan const& plan : samples()) {
    EXPECT_EQ(fault(plan), "(no error)") << plan.name;
    EXPECT_NO_THROW(check_contents(imported(plan).slice(100, 33), plan.name));
    EXPECT_NO_THROW(check_contents(imported(plan).slice(100, 0), plan.name));
  }
}

TEST(contents, offsets_are_in_order_even_under_nulls) {
  EXPECT_EQ(fault({"z", 3, {"\5", int32s({0, 9, 2, 4}), "abcd"}}),
            "row 1: the offsets run from 9 to 2");
  EXPECT_EQ(fault({"+L", 2, {none, int64s({0, -1, 1})}, {texts({"a"})}}),
            "row 0: the offsets run from 0 to -1");
  EXPECT_EQ(fault({"+vl", 2, {none, int32s({0, 1}), int32s({2, 2})}, {texts({"a", "b"})}}),
            "row 1: the list has 2 items from 1, in a child of 2");
}

TEST(contents, the_text_of_valid_rows_is_utf8) {
  EXPECT_EQ(fault(texts({"\x7F\xC2\x80\xE0\xA0\x80\xED\x9F\xBF\xF0\x90\x80\x80\xF4\x8F\xBF\xBF"})),
            "(no error)");
  for (std::string const bad : {"\x80", "\xC1\xBF", "\xE0\x9F\xBF", "\xED\xA0\x80", "\xE2\x82",
                                "\xFF", "\xF0\x8F\xBF\xBF", "\xF4\x90\x80\x80", "\xC3z"}) {
    array_plan plan = texts({"fine", "ten bytes " + bad});
    EXPECT_EQ(fault(plan), "row 1: the text is not UTF-8, at its byte 10");
    plan.buffers[0] = "\1";
    EXPECT_EQ(fault(plan), "(no error)");
  }
  EXPECT_EQ(fault(texts({"a\xC3", "", "\xA9"})), "row 0: the text is not UTF-8, at its byte 1");
}

TEST(contents, views_lie_within_their_buffers_and_agree_with_them) {
  auto const view = [](int size, char const* prefix, int index, int offset) {
    return fault({"vu",
                  1,
                  {none, int32s({size}) + prefix + int32s({index, offset}), "0123456789abcde\xFF",
                   int64s({16})}});
  };
  EXPECT_EQ(view(13, "2345", 0, 2), "(no error)");
  EXPECT_EQ(view(-1, "0123", 0, 0), "row 0: the view has a length of -1");
  EXPECT_EQ(view(13, "0123", 1, 0), "row 0: the view points into data buffer 1, of 1");
  EXPECT_EQ(view(13, "4567", 0, 4), "row 0: the view has 13 bytes from 4, in a data buffer of 16");
  EXPECT_EQ(view(13, "0124", 0, 0), "row 0: the view's prefix is not the start of its value");
  EXPECT_EQ(view(3, "abcd", 0, 0), "row 0: the view is not padded with zeros");
  EXPECT_EQ(view(13, "3456", 0, 3), "row 0: the text is not UTF-8, at its byte 12");
}

TEST(contents, the_indices_of_valid_rows_are_within_the_dictionary) {
  auto const indices = [](char const* format, char const* validity) {
    return fault({format, 2, {validity, "\1\xFF"}, {}, {texts({"a", "b"})}});
  };
  EXPECT_EQ(indices("c", "\3"), "row 1: the index -1 is outside a dictionary of 2 values");
  EXPECT_EQ(indices("C", "\3"), "row 1: the index 255 is outside a dictionary of 2 values");
  EXPECT_EQ(indices("C", "\1"), "(no error)");
  EXPECT_EQ(fault({"c", 1, {none, "\1"}, {}, {texts({"\xFF", "b"})}}),
            "dictionary: row 0: the text is not UTF-8, at its byte 0");
}

TEST(contents, counts_digits_codes_and_runs_are_what_they_claim) {
  EXPECT_EQ(fault({.format = "c", .length = 2, .buffers = {"\1", "ab"}, .null_count = 2}),
            "it declares 2 nulls, and its validity bitmap has 1");
  EXPECT_EQ(fault({"d:3,1,32", 2, {none, int32s({-999, 1000})}}),
            "row 1: the value has too many digits for decimal32(3, 1)");
  EXPECT_EQ(fault({"+us:4", 2, {"\4\5"}, {texts({"a", "b"})}}),
            "row 1: the union has no child with the code 5");
  EXPECT_EQ(fault({"+ud:4", 1, {"\4", int32s({1})}, {texts({"a"})}}),
            "row 0: the offset 1 is outside a child of 1 rows");
  EXPECT_EQ(fault({"+r", 2, {}, {{"i", 2, {none, int32s({2, 2})}}, texts({"a", "b"})}}),
            "run 1 goes from row 2 to 2");
}

TEST(contents, a_nested_fault_is_reported_at_the_columns_own_row) {
  array_plan const list{"+l", 2, {none, int32s({0, 2, 3})}, {texts({"a", "b", "\xFF"})}};
  try {
    check_contents(imported({"+s", 2, {none}, {list}}), "input 0");
    FAIL();
  } catch (error const& thrown) {
    EXPECT_EQ(thrown.row(), 1);
    EXPECT_STREQ(thrown.what(),
                 "input 0: field `x`: row 1: among the items: row 2: the text is not UTF-8, at its "
                 "byte 0");
  }
}

}  // namespace
}  // namespace jitform::testing
