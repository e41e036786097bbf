// Whatever node a program can hold has been foreseen, so that it can be compiled ahead of time.
#include "graph/instances.hpp"

#include <jitform/cells.hpp>

#include "graph/graph.hpp"
#include "graph/print.hpp"
#include "sql/bind_sql.hpp"
#include "types/type_traits.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <map>
#include <random>

namespace jitform::testing {
namespace {

std::vector<typed_call> const& known_instances(operation const& row) {
  static std::map<operation const*, std::vector<typed_call>> known;
  if (!known.contains(&row)) known[&row] = instances_of(row);
  return known[&row];
}

void expect_covered(graph const& source) {
  for (node const& made : source.nodes()) {
    if (!has_runtime_function(*made.op)) continue;
    auto const covers = [&](typed_call const& known) { return calls_alike(known, made.typed); };
    if (std::ranges::any_of(known_instances(*made.op), covers)) continue;
    std::string types;
    for (data_type const& type : made.typed.operands) types += " " + to_string(type);
    ADD_FAILURE() << made.op->name << " of" << types << ": " << as_sql(source, made.first_result);
  }
}

std::vector<data_type> varied_types() {
  std::vector<data_type> types{boolean,        int8,    int16,    int32,         int64,
                               uint8,          uint16,  uint32,   uint64,        float32,
                               float64,        float16, bfloat16, float8_e4m3fn, float8_e5m2,
                               float8_e8m0fnu, date32,  date64};
  types.insert(types.end(), {month_day_nano_interval, uuid});
  for (auto const& [digits, scale] : {std::pair{3, 1}, {9, 0}, {17, 2}, {18, 9}, {25, 24}, {38, 4}})
    types.push_back(decimal128(digits, scale));
  for (time_unit const unit : {time_unit::millisecond, time_unit::microsecond}) {
    types.insert(types.end(), {time_of_day(unit), duration(unit), timestamp(unit),
                               timestamp(unit, "Asia/Tokyo"), timestamp(unit, "+02:00")});
  }
  return types;
}

class random_program {
 public:
  random_program() {
    for (std::size_t i = 0; i < source->inputs().size(); ++i)
      values.push_back(builder{*source}.input(i));
    values.insert(values.end(), {std::nullopt, -1, 2, 30, "a%b%c%d", "month", "julian", "%Y"});
  }

  /// Most random calls have the wrong types, and add nothing.
  static void unless_refused(auto const& make) {
    try {
      make();
    } catch (error const& refusal) {
      EXPECT_NE(refusal.code(), error_code::internal) << refusal.what();
    }
  }

  static std::shared_ptr<graph> with_inputs() {
    std::vector<transform_input_spec> inputs{
        {.type = large_string}, {.type = string_view}, {.type = binary}};
    for (data_type const& type : varied_types()) inputs.push_back({.type = type});
    return std::make_shared<graph>(inputs, limits{.nodes = 1'000'000});
  }

  std::shared_ptr<graph> source = with_inputs();
  graph::scope here{*source};
  std::vector<expr> values;
};

TEST(instances, every_runtime_function_has_some) {
  for (operation_group const* group : operation_groups()) {
    for (operation const& row : group->rows)
      EXPECT_EQ(known_instances(row).empty(), !has_runtime_function(row)) << row.name;
  }
}

TEST(instances, tell_apart_only_what_a_kernel_holds_in_other_types) {
  auto const of = [](data_type const& type) { return typed_call{.operands = {type}}; };
  EXPECT_TRUE(calls_alike(of(int64), of(decimal128(18, 2))));
  EXPECT_TRUE(calls_alike(of(int32), of(date32)));
  EXPECT_FALSE(calls_alike(of(int64), of(decimal128(19, 2))));
  EXPECT_FALSE(calls_alike(of(int64), of(uint64)));
  EXPECT_EQ(instances_of(*find_primitive("add")).size(), 10U);  // Eight integers and two floats.
}

TEST(instances, cover_every_example) {
  auto const source = std::make_shared<graph>(std::vector<transform_input_spec>{});
  graph::scope const here{*source};
  source->read_type = parse_type;
  builder target{*source};
  for (operation_info const& entry : operations()) {
    if (!entry.example.empty()) bind_sql(target, {.select = std::string{entry.example}}, {});
  }
  expect_covered(*source);
}

TEST(instances, cover_every_cast_and_reduction) {
  random_program program;
  for (expr const& value : program.values) {
    for (expr const& other : program.values) {
      random_program::unless_refused([&] { cast(value, other.type()); });
      random_program::unless_refused(
          [&] { call("saturating_cast", {value}, {{"to", other.type()}}); });
    }
    random_program::unless_refused([&] {
      expr const spread = broadcast(value, {2, 3}, {});
      reduce_max(spread, 1);
      reduce_min(spread, 1);
      reduce_sum(spread, 1);
    });
  }
  expect_covered(*program.source);
}

TEST(instances, cover_random_calls_of_every_function) {
  random_program program;
  std::mt19937 random{1};  // NOLINT(bugprone-random-generator-seed): a failure must repeat.
  auto const any = [&] {
    // Text and constants are few among the values, and many functions need them.
    std::size_t const count = program.values.size();
    return program
        .values[random() % 2 == 0 ? random() % count : (count + 2 - random() % 11) % count];
  };
  for (operation_info const& entry : operations()) {
    for (int count = entry.min_arguments; count <= std::min(entry.max_arguments, 4); ++count) {
      for (int attempt = 0; attempt < 100 * count * count; ++attempt) {
        std::vector<expr> operands;
        for (int i = 0; i < count; ++i) operands.push_back(any());
        random_program::unless_refused([&] { call(entry.spellings.front(), operands); });
      }
    }
  }
  for (std::vector parts{program.values[0]}; parts.size() < 40; parts.push_back(parts.front())) {
    call("concat", parts);
    if (parts.size() > 1) call("concat_ws", parts);
  }
  expect_covered(*program.source);
}

}  // namespace
}  // namespace jitform::testing
