// Declarations of inputs, and the type names that they share with casts.
#include "bound.hpp"

#include <gtest/gtest.h>

namespace jitform::testing {
namespace {

using enum time_unit;

data_type type_named(std::string const& name) { return parse_inputs("v " + name).at(0).type; }

std::string inputs_error(std::string const& text) {
  return error_from([&] { parse_inputs(text); });
}

TEST(Inputs, AreDeclaredAsInCreateTable) {
  EXPECT_EQ(
      parse_inputs(R"(a INTEGER NOT NULL, "b c" DECIMAL(12, 2) NULL, $rate DOUBLE,)"),
      (std::vector<transform_input_spec>{{.name = "a", .type = int32, .nullable = false},
                                         {.name = "b c", .type = decimal128(12, 2)},
                                         {.name = "rate", .type = float64, .is_scalar = true}}));
  EXPECT_TRUE(parse_inputs(" ").empty());
}

TEST(Inputs, TypesHaveDuckDBsNames) {
  for (auto const& [type, names] :
       std::initializer_list<std::pair<data_type, std::vector<std::string>>>{
           {boolean, {"BOOLEAN", "bool", "LOGICAL"}},
           {int8, {"TINYINT", "INT1"}},
           {int16, {"SMALLINT", "INT2", "SHORT"}},
           {int32, {"INTEGER", "INT", "INT4", "SIGNED", "\"int\""}},
           {int64, {"BIGINT", "INT8", "LONG"}},
           {uint8, {"UTINYINT", "UINT8"}},
           {uint16, {"USMALLINT"}},
           {uint32, {"UINTEGER"}},
           {uint64, {"UBIGINT"}},
           {float32, {"FLOAT", "REAL", "FLOAT4", "FLOAT(24)"}},
           {float64, {"DOUBLE", "DOUBLE PRECISION", "FLOAT8", "FLOAT(25)"}},
           {decimal128(18, 3), {"DECIMAL", "NUMERIC"}},
           {decimal128(5, 0), {"DEC(5)"}},
           {string, {"VARCHAR", "VARCHAR(10)", "TEXT", "CHAR", "NATIONAL CHARACTER VARYING(3)"}},
           {binary, {"BLOB", "BYTEA"}},
           {date32, {"DATE"}},
           {time_of_day(microsecond), {"TIME", "TIME WITHOUT TIME ZONE"}},
           {time_of_day(nanosecond), {"TIME_NS"}},
           {timestamp(second), {"TIMESTAMP_S", "TIMESTAMP(0)"}},
           {timestamp(millisecond), {"TIMESTAMP_MS", "TIMESTAMP(1)", "TIMESTAMP(3)"}},
           {timestamp(microsecond), {"TIMESTAMP", "DATETIME", "TIMESTAMP(4)", "TIMESTAMP(6)"}},
           {timestamp(nanosecond), {"TIMESTAMP_NS", "TIMESTAMP(7)"}},
           {timestamp(microsecond, "UTC"), {"TIMESTAMPTZ", "TIMESTAMP WITH TIME ZONE"}},
           {structure({{"a", int64}, {"b c", string}}), {"STRUCT(a INT8, \"b c\" TEXT)"}}}) {
    for (std::string const& name : names) EXPECT_EQ(type_named(name), type) << name;
  }
}

TEST(Inputs, WhatIsPrintedReadsBack) {
  // clang-format off
  for (data_type const& type : {
           null, boolean, int16, int32, int64, uint8, uint16, uint32, uint64, float32, float64,
           decimal32(9, 2), decimal64(12, 2), decimal128(38, 38),
           string, large_string, string_view, binary, large_binary, binary_view, date32, date64,
           time_of_day(second), time_of_day(nanosecond), duration(millisecond), timestamp(second),
           timestamp(nanosecond, "UTC"), timestamp(second, "+05:30"), timestamp(second, "-08:00"),
           timestamp(millisecond, "America/Port-au-Prince"), timestamp(second, "Etc/GMT+5"),
           dictionary(int8, large_string), dictionary(uint32, int8), structure({}),
           structure({{"a", int8, false}, {"b", structure({{"c", dictionary(int16, string)}})}})}) {
    EXPECT_EQ(type_named(to_string(type)), type) << to_string(type);
  }
  // clang-format on
  std::string const ordered = "dictionary<values=string, indices=int8, ordered>";
  EXPECT_EQ(to_string(type_named(ordered)), ordered);
}

TEST(Inputs, MistakesHaveAPlace) {
  for (auto const& [text, message] : std::initializer_list<std::pair<std::string, std::string>>{
           {"a", "2: expected a type, found the end"},
           {"1 INT", "1: expected an input's name, found `1`"},
           {"a INT b INT", "7: expected NOT NULL, `,` or the end, found `b`"},
           {"a INT NOT", "10: expected NULL, found the end"},
           {"a INT, a TEXT", "8: `a` is declared twice"},
           {"a DECIMAL(39, 2)", "11: expected a precision from 1 to 38, found `39`"},
           {"a decimal32(4, 5)", "16: expected a scale from 0 to 4, found `5`"},
           {"a FLOAT(99999999999)", "9: expected a precision from 1 to 53, found `99999999999`"},
           {"a time32[ns]", "10: expected the unit `s` or `ms`, found `ns`"},
           {"a timestamp[s, tz=]", "19: expected a time zone, without quotes, found `]`"}}) {
    EXPECT_EQ(inputs_error(text), "syntax: inputs, column " + message);
  }
  EXPECT_EQ(inputs_error("a dictionary<values=string, indices=float32>"),
            "type: inputs, column 3: a dictionary's indices are integers, got float32");
}

TEST(Inputs, TypesThatWeLackAreUnsupported) {
  for (std::string const name : {"UHUGEINT", "BIT", "VARIANT", "TIME WITH TIME ZONE"}) {
    EXPECT_EQ(inputs_error("a " + name),
              "unsupported: inputs, column 3: the type `" + name + "` is not supported");
  }
}

TEST(Inputs, ListsAndMapsAreWrittenAsInDuckDBOrInArrow) {
  for (std::string const name : {"INT[]", "INT ARRAY", "list<int32>"})
    EXPECT_EQ(type_named(name), list_of(int32)) << name;
  EXPECT_EQ(type_named("MAP(VARCHAR, INT[][])"), map_of(string, list_of(list_of(int32))));
}

TEST(Inputs, TypesNestAtMost64Deep) {
  std::string type = "INT";
  for (int depth = 1; depth < 64; ++depth) type.insert(0, "ROW(a ").append(")");
  EXPECT_EQ(type_named(type).id(), type_id::structure);
  EXPECT_EQ(inputs_error("v ROW(a " + type + ")"),
            "limit: inputs, column 387: a type may nest at most 64 deep");
}

}  // namespace
}  // namespace jitform::testing
