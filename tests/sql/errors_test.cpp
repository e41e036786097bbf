// Each error has its code and its place, and says what was found and what was expected.
#include "bound.hpp"

#include <gmock/gmock.h>

namespace jitform::testing {
namespace {

using namespace std::string_literals;
using ::testing::HasSubstr;
using ::testing::StartsWith;
using pairs = std::initializer_list<std::pair<std::string, std::string>>;

std::string where_error(std::string const& where) {
  return error_from([&] { bound const result{{.select = "a", .where = where}}; });
}

TEST(Errors, BadSyntaxSaysWhatWasExpected) {
  for (auto const& [text, message] :
       pairs{{"a +", "4: expected an expression, found the end"},
             {"a,, b", "3: expected an expression, found `,`"},
             {"a b c", "5: expected `,` or the end, found `c`"},
             {"a; b", "2: expected `,` or the end, found `;`"},
             {"(a", "3: expected `)`, found the end"},
             {"abs(a b)", "7: expected `,` or `)`, found `b`"},
             {"a AS 1", "6: expected a name after AS, found `1`"},
             {"a IN ()", "7: expected an expression, found `)`"},
             {"a BETWEEN 1 OR 2", "13: expected AND, found `OR`"},
             {"a IS 1", "6: expected NULL, TRUE, FALSE, UNKNOWN or DISTINCT FROM, found `1`"},
             {"a NOT b", "7: expected BETWEEN, IN, LIKE, ILIKE or NULL after NOT, found `b`"},
             {"CASE WHEN p a END", "13: expected THEN, found `a`"},
             {"CASE WHEN p THEN a", "19: expected WHEN, ELSE or END, found the end"},
             {"CAST(a, INT)", "7: expected AS, found `,`"},
             {"a::INTEGR", "4: expected a type, found `INTEGR`. Did you mean `integer`?"},
             {"extract(FROM t)", "9: expected a part such as YEAR, found `FROM`"},
             {"a<b<c", "4: comparisons do not chain, found `<` after one. Use AND, or parentheses"},
             {"a%-1", "2: expected `,` or the end, found `%-`. Put a space before the last `-`"},
             {"0x1F", "1: expected a number, found `0x1F`"},
             {"a, 'it''s", "4: expected `'` to close `'it''s`, found the end"},
             {"E'a\\", "1: expected `'` to close `E'a\\`, found the end"},
             {"\"a", "1: expected `\"` to close `\"a`, found the end"},
             {"a /* /* */", "3: expected `*/` to close `/* /* */`, found the end"},
             {"\"\"", "1: expected a name between the quotes, found none"},
             {"$ rate", "1: expected a name directly after `$`"}}) {
    EXPECT_EQ(select_error(text), "syntax: select, column " + message);
  }
}

TEST(Errors, NoKindOfComparisonChains) {
  for (char const* text : {"p = q = r", "p IS DISTINCT FROM q IS NULL", "s LIKE s NOT IN (p)",
                           "a BETWEEN 1 AND 2 BETWEEN p AND q"}) {
    EXPECT_THAT(select_error(text), HasSubstr("comparisons do not chain")) << text;
  }
}

TEST(Errors, SqlThatWeDoNotDoIsNamed) {
  EXPECT_EQ(select_error("a FROM t"),
            "unsupported: select, column 3: FROM clauses are not supported, found `FROM`");
  for (auto const& [text, feature] : pairs{{"SELECT a", "SELECT statements"},
                                           {"a IN (SELECT 1)", "subqueries"},
                                           {"EXISTS (SELECT 1)", "subqueries"},
                                           {"a WHERE p", "WHERE"},
                                           {"sum(a) OVER ()", "window"},
                                           {"sum(a) FILTER (WHERE p)", "aggregates"},
                                           {"count(*)", "aggregates"},
                                           {"f(DISTINCT a)", "DISTINCT"},
                                           {"a ORDER BY b", "ORDER BY"},
                                           {"s COLLATE nocase", "collations"},
                                           {"a BETWEEN SYMMETRIC 1 AND 2", "SYMMETRIC"},
                                           {"E'\\u00e9'", "Unicode escapes"},
                                           {"1 + point.*", "`*` after a dot"},
                                           {"INTERVAL '1' YEAR TO MONTH", "ranges"},
                                           {"a::BIGNUM", "BIGNUM"}}) {
    EXPECT_THAT(select_error(text), StartsWith("unsupported: select, column ")) << text;
    EXPECT_THAT(select_error(text), HasSubstr(feature)) << text;
  }
}

TEST(Errors, ThoseOfTheGraphKeepTheirCodeAndGainOnePlace) {
  EXPECT_EQ(select_error("a + abs(sqrtt(x))"),
            "unsupported: select, column 9: unknown function `sqrtt`. Did you mean `sqrt`?");
  EXPECT_THAT(select_error("abs(a + point)"), StartsWith("type: select, column 7: `+` cannot"));
  EXPECT_THAT(select_error("point::INT"), StartsWith("type: select, column 6: there is no cast"));
  EXPECT_THAT(where_error(" point"), StartsWith("type: where, column 2: a filter is a boolean"));
}

TEST(Errors, PlacesCountLinesAndCharacters) {
  EXPECT_EQ(where_error("p AND\r\n  nope"), "type: where, line 2, column 3: unknown column `nope`");
  EXPECT_EQ(where_error("p, q\n"),
            "syntax: where, line 1, column 2: expected an operator or the end, found `,`");
  EXPECT_EQ(select_error("'é€😀', nope"), "type: select, column 8: unknown column `nope`");
}

TEST(Errors, MessagesAreShortAndValidUtf8) {
  EXPECT_EQ(select_error("a \0"s),
            "syntax: select, column 3: expected `,` or the end, found `\\x00`");
  EXPECT_EQ(select_error("\"é\0\xED\xA0\x80\xE2\x82\""s),
            R"(type: select, column 1: unknown column `é\x00\xED\xA0\x80\xE2\x82`)");
  EXPECT_THAT(select_error("\xFF(a)"), HasSubstr("unknown function `\\xFF`"));
  EXPECT_EQ(select_error(std::string(5000, 'z')),
            "type: select, column 1: unknown column `" + std::string(60, 'z') + "...`");
}

}  // namespace
}  // namespace jitform::testing
