// Programs as large as the default limits allow, and one larger. Each is built, run, explained,
// saved, loaded and dropped on a small stack. The process has caps on memory and time, which are
// several times what linear work needs and stop any other.
#include "support/test_columns.hpp"

#include <pthread.h>
#include <sys/resource.h>

#include <functional>

namespace jitform::testing {
namespace {

using ::testing::EndsWith;
using ::testing::MatchesRegex;

constexpr limits usual;

class capped : public ::testing::Test {
 protected:
  static void SetUpTestSuite() {
    constexpr rlimit memory{rlim_t{3} << 30, rlim_t{3} << 30};
    constexpr rlimit seconds{300, 300};
    ASSERT_EQ(setrlimit(RLIMIT_DATA, &memory), 0);
    ASSERT_EQ(setrlimit(RLIMIT_CPU, &seconds), 0);
  }
};

// Gives what `work` throws, as `error_of` does.
std::string on_small_stack(std::function<void()> const& work) {
  std::string outcome;
  std::function<void()> job = [&] { outcome = error_of(work); };
  auto const start = [](void* erased) -> void* {
    (*static_cast<std::function<void()>*>(erased))();
    return nullptr;
  };
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  EXPECT_EQ(pthread_attr_setstacksize(&attributes, 512 << 10), 0);
  pthread_t thread{};
  if (pthread_create(&thread, &attributes, start, &job) == 0) pthread_join(thread, nullptr);
  pthread_attr_destroy(&attributes);
  return outcome;
}

using columns = std::vector<column_view>;
using rows = std::vector<std::string>;

columns a_and_b() {
  return {column_of<std::int64_t>("a", {1, 2}), column_of<std::int64_t>("b", {3, none})};
}

input_list inputs_of(columns const& arguments) { return std::span<column_view const>{arguments}; }

// The last output, on which the program and its saved form must agree.
rows whole_life(computation const& what, columns const& arguments = a_and_b(),
                program_options const& options = {}) {
  rows found;
  std::string const outcome = on_small_stack([&] {
    transform_program const program{inputs_of(arguments), what, options};
    found = rows_of(program.run(arguments).columns().back());
    EXPECT_THAT(program.explain({.source = true}), HasSubstr("launch_0"));
    EXPECT_EQ(rows_of(load(program.save(), {true}, options).run(arguments).columns().back()),
              found);
  });
  EXPECT_EQ(outcome, "no error");
  return found;
}

// It is refused before anything is compiled.
void expect_refusal(std::string const& setting, computation const& what,
                    columns const& arguments = a_and_b(), program_options const& options = {}) {
  std::int64_t const compiles = stats().compiles;
  EXPECT_THAT(on_small_stack([&] { transform_program{inputs_of(arguments), what, options}; }),
              MatchesRegex("limit: .*more than .* limits." + setting));
  EXPECT_EQ(stats().compiles, compiles);
}

// `part` so many times, with the count in the place of each `#`.
std::string repeated(std::string const& part, std::int64_t times) {
  std::string text;
  for (std::int64_t i = 0; i < times; ++i) {
    for (char const c : part) text += c == '#' ? std::to_string(i) : std::string{c};
  }
  return text;
}

template <class Step>
computation chain(std::int64_t steps, Step step) {
  return [=](builder& b) {
    expr value = b["a"];
    for (std::int64_t i = 0; i < steps; ++i) value = step(value);
    b.output("y", value);
  };
}

TEST_F(capped, nesting) {
  auto const nested = [](std::int64_t depth) {
    return sql{.select =
                   repeated("CASE WHEN a = # THEN b ELSE ", depth) + "7" + repeated(" END", depth)};
  };
  EXPECT_EQ(whole_life(nested(usual.nesting)), (rows{"3", "NULL"}));
  expect_refusal("nesting", nested(usual.nesting + 1));
}

TEST_F(capped, nodes_in_one_chain) {
  auto const negated = [](expr const& value) { return -value; };
  EXPECT_EQ(whole_life(chain(usual.nodes - 1, negated)), (rows{"-1", "-2"}));
  expect_refusal("nodes", chain(usual.nodes, negated));
}

TEST_F(capped, nodes_in_a_list) {
  // Besides these items there are the last one, the input and the test.
  auto const list = [](std::int64_t items) {
    return sql{.select = "a IN (" + repeated("1#,", items) + "2)"};
  };
  EXPECT_EQ(whole_life(list(usual.nodes - 3)), (rows{"false", "true"}));
  expect_refusal("nodes", list(usual.nodes - 2));
}

TEST_F(capped, the_planners_own_nodes_do_not_count) {
  named_udf const next{
      "next", {int64}, int64, {.source = "void f(int64_t* out, int64_t a) { *out = a + 1; }"}};
  sql const text{.select = "CASE WHEN a < b THEN next(a) ELSE a END", .functions = {next}};
  EXPECT_EQ(whole_life(text, a_and_b(), {.limits = {.nodes = 5}}), (rows{"2", "2"}));
  expect_refusal("nodes", text, a_and_b(), {.limits = {.nodes = 4}});
}

TEST_F(capped, flat_forms_add_no_nesting) {
  constexpr int length = 2000;
  auto const flat = [](std::string text) {
    return whole_life(sql{.select = std::move(text)}, a_and_b(), {.limits = {.nesting = 1}});
  };
  EXPECT_EQ(flat(repeated("a <> 1# AND ", length) + "a = 1"), (rows{"true", "false"}));
  EXPECT_EQ(flat(repeated("a = 1# OR ", length) + "a = 1"), (rows{"true", "false"}));
  EXPECT_EQ(flat("CASE" + repeated(" WHEN a = # THEN #", length) + " END"), (rows{"1", "2"}));
  EXPECT_EQ(flat("coalesce(" + repeated("b, ", length) + "a)"), (rows{"3", "2"}));
  EXPECT_EQ(flat("greatest(" + repeated("b, ", length) + "a)"), (rows{"3", "2"}));
  // Equal groups are one node, so these have the most parts that the text has room for.
  constexpr int parts = 500'000;
  EXPECT_EQ(flat("concat(" + repeated("b,", parts) + "a)"),
            (rows{"'" + std::string(parts, '3') + "1'", "'2'"}));
  EXPECT_EQ(flat("concat_ws(''," + repeated("b,", parts) + "a)"),
            (rows{"'" + std::string(parts, '3') + "1'", "'2'"}));
}

TEST_F(capped, inputs) {
  columns many;
  for (std::int64_t i = 0; i <= usual.columns; ++i)
    many.push_back(column_of<std::int64_t>("c" + std::to_string(i), {i}));
  auto const sum = [](std::int64_t terms) { return sql{.select = repeated("c# + ", terms) + "0"}; };
  EXPECT_EQ(whole_life(sum(usual.columns), many), rows{"1999000"});
  expect_refusal("columns", sum(usual.columns + 1), many);
}

TEST_F(capped, outputs_that_share_a_long_computation) {
  auto const outputs = [](std::int64_t count) {
    return sql{.select = "a" + repeated("+b", 20'000) + " AS k" + repeated(", k + #", count - 1)};
  };
  EXPECT_EQ(whole_life(outputs(usual.columns)), (rows{"61999", "NULL"}));
  expect_refusal("columns", outputs(usual.columns + 1));
}

TEST_F(capped, text) {
  auto const of_size = [](std::int64_t bytes) {
    return sql{.select = "length(a || '" + repeated("x", bytes - 15) + "')"};
  };
  EXPECT_EQ(whole_life(of_size(usual.text_bytes)), (rows{"1048562", "1048562"}));
  expect_refusal("text_bytes", of_size(usual.text_bytes + 1));
}

TEST_F(capped, a_saved_program) {
  std::string const outcome = on_small_stack([] {
    columns const arguments = a_and_b();
    auto const with_text = [&](std::size_t bytes) {
      auto const build = [&](builder& b) {
        b.output("y", call("length", {call("||", {b["a"], scalar{std::string(bytes, 'x')}})}));
      };
      return transform_program{inputs_of(arguments), build}.save();
    };
    // The text of a constant is most of the file. It is one operand, so it counts once.
    std::string saved = with_text(100);
    std::size_t const more = static_cast<std::size_t>(usual.saved_bytes) - saved.size();
    saved.insert(saved.find("xxx"), more / 2, 'x').append(more - more / 2, ' ');
    EXPECT_EQ(load(saved).run(arguments).column(0).at(0).count(), 101 + more / 2);
    load(saved + " ");
  });
  EXPECT_THAT(outcome, EndsWith("67108864 bytes. Raise limits.saved_bytes"));
}

TEST_F(capped, a_run) {
  auto const outcome = [](std::string const& text) {
    return on_small_stack([&] { select(text, a_and_b()); });
  };
  EXPECT_THAT(outcome("repeat('x', 2000000000)"), EndsWith("limits.run_bytes"));
  EXPECT_EQ(outcome("repeat('x', 2000000)"), "no error");
}

TEST_F(capped, a_value_that_is_used_twice_at_every_step) {
  auto const doubled = [](expr const& value) { return value + value; };
  EXPECT_EQ(whole_life(chain(61, doubled)), (rows{"2305843009213693952", "4611686018427387904"}));

  // Each step splits an element's place in two, and joins it again.
  auto const shuffled = [](builder& b) {
    expr cell = broadcast(cast(b["a"], float32), {6, 32});
    for (int i = 0; i < 300; ++i) cell = reshape(transpose(cell), {6, 32});
    b.output("y", reduce_sum(reshape(cell, {-1}), 0));
  };
  EXPECT_EQ(whole_life(shuffled), (rows{"192e0", "384e0"}));
}

}  // namespace
}  // namespace jitform::testing
