// The bounds on text and on nesting, at the limit and one past it.
#include "bound.hpp"

#include <gmock/gmock.h>

namespace jitform::testing {
namespace {

using ::testing::MatchesRegex;

std::string repeated(std::string const& text, int times) {
  std::string result;
  for (int i = 0; i < times; ++i) result += text;
  return result;
}

std::string error_under(limits const& bounds, sql const& text) {
  return error_from([&] { bound const result{text, usual_inputs(), bounds}; });
}

TEST(Limits, TextCountsTheSelectListAndTheConditionTogether) {
  EXPECT_EQ(error_under({.text_bytes = 6}, {"a + b", "p"}), "no error");
  EXPECT_EQ(error_under({.text_bytes = 5}, {"a + b", "p"}),
            "limit: the SQL text has 6 bytes, more than 5. Raise "
            "limits.text_bytes");
}

TEST(Limits, EveryWayToNestCountsOnce) {
  struct wrapping {
    std::string before;
    std::string inside;
    std::string after;
  };
  for (auto const& [before, inside, after] :
       std::initializer_list<wrapping>{{"(", "a", ")"},
                                       {"- ", "a", ""},
                                       {"NOT ", "p", ""},
                                       {"abs(", "a", ")"},
                                       {"CAST(", "a", " AS INT)"},
                                       {"p IN (", "p", ")"},
                                       {"p BETWEEN ", "p", " AND q"},
                                       {"p OR q AND r = (", "p", ")"},
                                       {"CASE WHEN p THEN a ELSE ", "a", " END"}}) {
    auto const nested = [&](int depth) {
      return error_under({}, {repeated(before, depth) + inside + repeated(after, depth)});
    };
    EXPECT_EQ(nested(1000), "no error") << before;
    EXPECT_THAT(nested(1001),
                MatchesRegex("limit: select, column [0-9]+: the expression nests more than 1000 "
                             "deep. Raise limits.nesting"));
  }
}

TEST(Limits, LongFlatFormsDoNotNest) {
  constexpr int length = 3000;
  for (std::string const& text :
       {"p" + repeated(" AND q OR r", length), "a" + repeated(" + b * c", length),
        "a" + repeated("::BIGINT::INT", length), "a IN (" + repeated("b, ", length) + "c)",
        "CASE" + repeated(" WHEN p THEN a", length) + " END"}) {
    EXPECT_EQ(error_under({.nesting = 1}, {text}), "no error") << text.substr(0, 20);
  }
}

TEST(Limits, AMegabyteOfOneMarkIsRefusedAtTheLimit) {
  for (char const* mark : {"((", "+-", "f("}) {
    EXPECT_THAT(select_error(repeated(mark, 1 << 19)), MatchesRegex("limit: .*limits.nesting"));
  }
}

TEST(Limits, AFewOfManyInputsMayBeUsed) {
  std::vector<transform_input_spec> inputs(20'000, {.type = int32});
  for (std::size_t i = 0; i < inputs.size(); ++i) inputs[i].name = "c" + std::to_string(i);
  bound const result{{"coalesce(c0" + repeated(", C19999", 20'000) + ") AS v, C19999"}, inputs};
  EXPECT_EQ(result.names(), (std::vector<std::string>{"v", "c19999"}));
}

}  // namespace
}  // namespace jitform::testing
