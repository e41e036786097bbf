// What expressions mean. The groupings and the literals' types are those of DuckDB 1.5.
#include "bound.hpp"

#include <gtest/gtest.h>

#include <limits>

namespace jitform::testing {
namespace {

using namespace std::string_literals;
using pairs = std::initializer_list<std::pair<char const*, char const*>>;

void expect_same(pairs cases) {
  for (auto const& [text, meaning] : cases) EXPECT_TRUE(mean_the_same(text, meaning)) << text;
}

scalar constant(std::string const& text) {
  return std::get<scalar>(bound{{.select = text}}.output().attributes().at("value"));
}

TEST(Expressions, DifferentGroupingsAreDifferentValues) {
  EXPECT_FALSE(mean_the_same("(a - b) - c", "a - (b - c)"));
  EXPECT_EQ(to_string(bound{{.select = "a - b * c - 1"}}.output()), "(a - (b * c)) - 1");
}

TEST(Expressions, OperatorsAreCallsByName) {
  for (std::string const name :
       {"+", "-", "*", "/", "//", "%", "&", "|", "<<", ">>", "=", "<>", "<", "<=", ">",
        ">=", "is distinct from", "is not distinct from"}) {
    EXPECT_TRUE(reads_as("a " + name + " b", [&](auto& in) {
      return call(name, {in["a"], in["b"]});
    })) << name;
  }
  for (std::string const name :
       {"is null", "is not null", "is true", "is not true", "is false", "is not false"}) {
    EXPECT_TRUE(reads_as("p " + name, [&](auto& in) { return call(name, {in["p"]}); })) << name;
  }
  EXPECT_TRUE(
      reads_as("NOT p AND q Or r", [](auto& in) { return (!in["p"] && in["q"]) || in["r"]; }));
  EXPECT_TRUE(reads_as("~ -a", [](auto& in) { return ~-in["a"]; }));
  EXPECT_TRUE(reads_as("a BETWEEN b AND 9",
                       [](auto& in) { return call("between", {in["a"], in["b"], 9}); }));
  EXPECT_TRUE(reads_as("a IN (b, 9)", [](auto& in) { return call("in", {in["a"], in["b"], 9}); }));
}

TEST(Expressions, OperatorsHaveSeveralSpellings) {
  expect_same({{"a == b", "a = b"},
               {"a != b", "a <> b"},
               {"x ^ 2", "pow(x, 2)"},
               {"x ** 2", "pow(x, 2)"},
               {"@a", "abs(a)"},
               {"a ISNULL", "a IS NULL"},
               {"a NOTNULL", "a IS NOT NULL"},
               {"a NOT NULL", "a IS NOT NULL"},
               {"p IS UNKNOWN", "p IS NULL"},
               {"p IS NOT UNKNOWN", "p IS NOT NULL"},
               {"a NOT IN (1, 2,)", "NOT (a IN (1, 2))"},
               {"a NOT BETWEEN ASYMMETRIC 1 AND 2", "NOT (a BETWEEN 1 AND 2)"},
               {"x.ABS().pow(2)", "pow(abs(x), 2)"},
               {"\"abs\"(a)", "abs(a)"}});
}

TEST(Expressions, PrecedenceIsDuckDBs) {
  expect_same({{"a - b - c", "(a - b) - c"},
               {"a + b * c % 2", "a + ((b * c) % 2)"},
               {"a + b // c", "a + (b // c)"},
               {"2 * x ^ 3 ^ 2", "2 * pow(pow(x, 3), 2)"},
               {"-2^2", "pow(-2, 2)"},
               {"-x^2", "pow(-x, 2)"},
               {"1+2&3", "(1 + 2) & 3"},
               {"a | b & c << 1", "((a | b) & c) << 1"},
               {"~a+1", "~(a + 1)"},
               {"~a & b", "(~a) & b"},
               {"@a - 1", "abs(a - 1)"},
               {"a * ~b + c", "a * (~(b + c))"},
               {"-x::INT", "-(x::INT)"},
               {"a = b IS NULL", "(a = b) IS NULL"},
               {"a IS NULL = p", "(a IS NULL) = p"},
               {"a IS NULL IS NULL", "(a IS NULL) IS NULL"},
               {"p IS DISTINCT FROM a = b", "p IS DISTINCT FROM (a = b)"},
               {"p IS DISTINCT FROM q NOT NULL", "(p IS DISTINCT FROM q) IS NOT NULL"},
               {"NOT a IN (1, 2)", "NOT (a IN (1, 2))"},
               {"NOT a NOT NULL", "NOT (a IS NOT NULL)"},
               {"p = a IN (1)", "p = (a IN (1))"},
               {"p = NOT q = r", "p = (NOT (q = r))"},
               {"p OR q AND NOT r", "p OR (q AND (NOT r))"},
               {"a BETWEEN 1 AND 2 AND p", "(a BETWEEN 1 AND 2) AND p"},
               {"a BETWEEN 1 AND b + 1 = p", "(a BETWEEN 1 AND (b + 1)) = p"},
               {"p BETWEEN a = b AND q", "p BETWEEN (a = b) AND q"},
               {"p == q == r", "(p = q) = r"}});
}

TEST(Expressions, SignsAreCutFromOperatorsAsInDuckDB) {
  expect_same({{"a<-1", "a < (-1)"},
               {"a*-b", "a * (-b)"},
               {"a<<-1", "a << (-1)"},
               {"a+-+b", "a + (-(+b))"},
               {"a + b // -1", "a + (b // (-1))"},
               {"a + b//-1", "(a + b) // (-1)"},
               {"x**-1 * 3", "pow(x, -1 * 3)"}});
}

TEST(Expressions, CommentsAreBlanks) {
  expect_same(
      {{"a --, c\n+ b", "a + b"}, {"a+/* one /* two */ ' */b", "a + b"}, {"a*--b\r\nc", "a * c"}});
}

TEST(Expressions, CaseIsConditionsAndValues) {
  EXPECT_TRUE(reads_as("CASE WHEN p THEN a WHEN q THEN b ELSE c END", [](auto& in) {
    return call("case", {in["p"], in["a"], in["q"], in["b"], in["c"]});
  }));
  expect_same(
      {{"CASE WHEN p THEN a END", "if(p, a, NULL)"},
       {"case a when 1 then b when 2 then c end", "CASE WHEN a = 1 THEN b WHEN a = 2 THEN c END"}});
}

TEST(Expressions, CastsHaveThreeForms) {
  EXPECT_TRUE(reads_as("CAST(x AS INT8)", [](auto& in) { return cast(in["x"], int64); }));
  EXPECT_TRUE(reads_as("try_cast(x AS TINYINT)", [](auto& in) { return try_cast(in["x"], int8); }));
  EXPECT_TRUE(
      reads_as("x::INT::REAL", [](auto& in) { return cast(cast(in["x"], int32), float32); }));
}

TEST(Expressions, AnyTypeBeforeAStringIsACast) {
  for (auto const& [text, type] : std::initializer_list<std::pair<std::string, data_type>>{
           {"DATE", date32},
           {"TIMESTAMP(3) WITHOUT TIME ZONE", timestamp(time_unit::millisecond)},
           {"timestamp with time zone", timestamp(time_unit::microsecond, "UTC")},
           {"DECIMAL(4, 2)", decimal128(4, 2)},
           {"DOUBLE PRECISION", float64},
           {"CHARACTER VARYING", string}}) {
    EXPECT_TRUE(reads_as(text + " '1'", [&](auto&) { return cast("1", type); })) << text;
  }
}

TEST(Expressions, KeywordFormsAreCalls) {
  struct form {
    char const* text;
    char const* function;
    std::function<std::vector<expr>(expr const& s, expr const& t)> arguments;
  };
  using list = std::vector<expr>;
  for (form const &each : std::initializer_list<form>{
           {"s || 'x'", "||", [](auto& s, auto&) { return list{s, "x"}; }},
           {"s LIKE 'x%'", "like", [](auto& s, auto&) { return list{s, "x%"}; }},
           {"s ILIKE 'x' ESCAPE '!'", "ilike", [](auto& s, auto&) { return list{s, "x", "!"}; }},
           {"EXTRACT(YEAR FROM t)", "date_part", [](auto&, auto& t) { return list{"year", t}; }},
           {"t AT TIME ZONE 'UTC'", "timezone", [](auto&, auto& t) { return list{"UTC", t}; }},
           {"POSITION('x' IN s)", "strpos", [](auto& s, auto&) { return list{s, "x"}; }},
           {"substring(s, 2)", "substring", [](auto& s, auto&) { return list{s, 2}; }},
           {"substring(s FOR 3)", "substring", [](auto& s, auto&) { return list{s, 1, 3}; }},
           {"substring(s FOR 3 FROM 2)", "substring", [](auto& s, auto&) { return list{s, 2, 3}; }},
           {"trim('x' FROM s)", "trim", [](auto& s, auto&) { return list{s, "x"}; }},
           {"trim(LEADING FROM s)", "ltrim", [](auto& s, auto&) { return list{s}; }},
           {"trim(TRAILING 'x' FROM s)", "rtrim", [](auto& s, auto&) { return list{s, "x"}; }},
           {"LEFT(s, 2)", "left", [](auto& s, auto&) { return list{s, 2}; }}}) {
    EXPECT_TRUE(reads_as(each.text, [&](auto& in) {
      return call(each.function, each.arguments(in["s"], in["t"]));
    })) << each.text;
  }
  EXPECT_TRUE(reads_as("s NOT LIKE 'x'", [](auto& in) { return !call("like", {in["s"], "x"}); }));
}

TEST(Expressions, TheUsersFunctionsComeBeforeBuiltInOnes) {
  named_udf const function{"Abs", {float64}, int16, {.source = "void f(short*, double) {}"}};
  bound const result{{.select = "ABS(a), @a", .functions = {function}}};
  EXPECT_EQ(result.output(0).primitive(), "udf");
  EXPECT_EQ(result.output(0).type(), int16);
  EXPECT_EQ(result.output(1).type(), int32);
}

TEST(Literals, IntegersTakeInTheirMinusSigns) {
  for (auto const& [text, value] : std::initializer_list<std::pair<char const*, std::int64_t>>{
           {"7", 7},
           {"1_000", 1000},
           {"0000000000000000000000000000000000000000012", 12},
           {"- 128", -128},
           {"-(128)", -128},
           {"- -5", 5},
           {"-9223372036854775808", std::numeric_limits<std::int64_t>::min()}}) {
    EXPECT_TRUE(reads_as(text, [&](auto&) { return expr{value}; })) << text;
  }
  EXPECT_EQ(to_string(constant(std::string(38, '9'))), std::string(38, '9'));
}

TEST(Literals, DecimalsKeepEveryDigitWritten) {
  EXPECT_EQ(constant("0.1"), (scalar{1, decimal128(2, 1)}));
  EXPECT_EQ(constant(".1"), (scalar{1, decimal128(1, 1)}));
  EXPECT_EQ(constant("1."), (scalar{1, decimal128(1, 0)}));
  EXPECT_EQ(constant("-00.10"), (scalar{-10, decimal128(4, 2)}));
  EXPECT_EQ(constant("1_0.0_1"), (scalar{1001, decimal128(4, 2)}));
  EXPECT_EQ(constant("." + std::string(37, '0') + "1"), (scalar{1, decimal128(38, 38)}));
}

TEST(Literals, AnExponentOrTooManyDigitsMakeADouble) {
  EXPECT_EQ(constant("1e0"), scalar{1.0});
  EXPECT_EQ(constant("12.5E-3"), scalar{12.5e-3});
  EXPECT_EQ(constant("-0e0"), scalar{-0.0});
  EXPECT_EQ(constant("5e-324"), scalar{5e-324});
  EXPECT_EQ(constant("1e-400"), scalar{0.0});
  EXPECT_EQ(constant("1e99999999999999999999"), scalar{std::numeric_limits<double>::infinity()});
  EXPECT_EQ(constant("0." + std::string(37, '0') + "1"), scalar{1e-38});
  EXPECT_EQ(constant("1" + std::string(40, '0')), scalar{1e40});
}

TEST(Literals, TruthsAndNullAreKeywords) {
  EXPECT_EQ(constant("TRUE"), scalar{true});
  EXPECT_EQ(constant("false"), scalar{false});
  EXPECT_EQ(constant("Null"), scalar{});
}

TEST(Literals, AnyBytesInAStringStayData) {
  EXPECT_EQ(constant("''").text(), "");
  EXPECT_EQ(constant("'it''s -- /* \"\\n'").text(), "it's -- /* \"\\n");
  EXPECT_EQ(constant("'a\0\xFF\xC3'"s).text(), "a\0\xFF\xC3"s);
  EXPECT_EQ(constant(R"(E'\t\n\\\'''\x41\101\q\xz\0')").text(), "\t\n\\''AAqxz\0"s);
}

}  // namespace
}  // namespace jitform::testing
