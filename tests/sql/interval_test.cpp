// The one text that each way of writing an interval comes to.
#include "sql/interval.hpp"

#include "bound.hpp"

#include <gtest/gtest.h>

namespace jitform::testing {
namespace {

std::string interval_text(std::string_view text) {
  parser::token_stream tokens{{"select", text}};
  EXPECT_TRUE(parser::at_interval(tokens)) << text;
  std::string result = parser::read_interval(tokens);
  EXPECT_TRUE(tokens.at_end()) << text;
  return result;
}

TEST(Intervals, EveryFormBecomesOneText) {
  EXPECT_EQ(interval_text("INTERVAL 3 MONTH"), "3 month");
  EXPECT_EQ(interval_text("interval ' +3' months"), "3 month");
  EXPECT_EQ(interval_text("INTERVAL (-3) MONTHS"), "-3 month");
  EXPECT_EQ(interval_text("INTERVAL 1_000 CENTURIES"), "1000 century");
  EXPECT_EQ(interval_text("INTERVAL '1 year 2 days'"), "1 year 2 days");
  EXPECT_TRUE(reads_as("INTERVAL 3 DAY", [](auto&) { return call("interval", {"3 day"}); }));
}

TEST(Intervals, OnlySecondsAndMillisecondsKeepAFraction) {
  EXPECT_EQ(interval_text("INTERVAL '1.5' MONTH"), "1 month");
  EXPECT_EQ(interval_text("INTERVAL (-1.5) DAY"), "-1 day");
  EXPECT_EQ(interval_text("INTERVAL '.5' SECOND"), "0.5 second");
}

TEST(Intervals, ACountInParenthesesMayBeAnyExpression) {
  EXPECT_TRUE(
      reads_as("INTERVAL (a + 1) DAYS", [](auto& in) { return call("to_days", {in["a"] + 1}); }));
}

TEST(Intervals, AnyOtherCountIsALiteralNumber) {
  EXPECT_EQ(select_error("INTERVAL a DAY"),
            "syntax: select, column 10: expected a count, in parentheses if it is no literal, "
            "found `a`");
  EXPECT_EQ(select_error("INTERVAL '1 year 2' DAY"),
            "syntax: select, column 10: expected a count of days in digits, found `1 year 2`");
  EXPECT_EQ(select_error("INTERVAL -3 DAY"),
            "syntax: select, column 10: expected a count, in parentheses if it has a sign, found "
            "`-`");
  EXPECT_EQ(select_error("INTERVAL 3"),
            "syntax: select, column 11: expected a unit, such as DAY, found the end");
}

}  // namespace
}  // namespace jitform::testing
