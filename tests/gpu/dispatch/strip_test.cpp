// A thread takes several rows at once, in loads as wide as the addresses allow.
#include "gpu/dispatch/machine.hpp"
#include "gpu/dispatch/rows.hpp"

#include <limits>

namespace jitform::testing {
namespace {

class strips : public machine {
 protected:
  template <class T>
  static void check_width() {
    constexpr int rows = 1'100;
    auto const a_at = [](int row) { return row % 7 == 3 ? none : std::optional<T>(row % 100); };
    auto const b_at = [](int row) { return row % 5 == 0 ? none : std::optional<T>(row % 23); };
    std::vector const columns =
        placed({column_from<T>("a", rows, a_at), column_from<T>("b", rows, b_at)});
    auto const program = build(columns, "coalesce(a, b) AS first, a < b AS less");
    // Neither, one or both are aligned, and the last strip is whole or not.
    for (auto const& [from_a, from_b, count] :
         {std::tuple{0, 0, rows}, {0, 3, 1'024}, {13, 7, 71}, {16, 32, 17}, {1'099, 5, 1}}) {
      table const result =
          program.run({columns[0].slice(from_a, count), columns[1].slice(from_b, count)});
      auto const a = [&, from = from_a](int row) { return a_at(from + row); };
      auto const b = [&, from = from_b](int row) { return b_at(from + row); };
      EXPECT_EQ(fetched(result.column(0)),
                expected<T>(count, [&](int i) { return a(i) ? a(i) : b(i); }));
      EXPECT_EQ(fetched(result.column(1)), expected<bool>(count, [&](int i) {
                  return a(i) && b(i) ? std::optional{*a(i) < *b(i)} : none;
                }));
    }
  }
};
JITFORM_ON_TARGETS(strips, all_targets());

TEST_P(strips, of_one_byte) { check_width<std::int8_t>(); }
TEST_P(strips, of_two_bytes) { check_width<std::int16_t>(); }
TEST_P(strips, of_four_bytes) { check_width<float>(); }
TEST_P(strips, of_eight_bytes) { check_width<std::int64_t>(); }

TEST_P(strips, fail_at_their_first_failing_row_and_never_past_the_last_row) {
  std::vector<std::int8_t> numbers(64, 1);
  numbers[21] = numbers[19] = numbers[40] = std::numeric_limits<std::int8_t>::max();
  column_view const all = placed(column_view{numbers}.named("a"));
  auto const program = build({all}, "a + a");
  EXPECT_THAT(error_of([&] { program.run({all}); }), HasSubstr("at row 19:"));
  EXPECT_THAT(error_of([&] { program.run({all.slice(20, 2)}); }), HasSubstr("at row 1:"));
  EXPECT_EQ(fetched(program.run({all.slice(0, 19)}).column(0)), std::vector<std::string>(19, "2"));
}

TEST_P(strips, write_no_byte_beside_their_rows) {
  std::vector<std::int8_t> const numbers(21, 5);
  auto [room, all] = room_for(int8, 48);
  room.values = static_cast<std::int8_t*>(room.values) + 3;
  room.size = 21;
  room.validity = nullptr;
  build({column_view{numbers}}, "~c0").run_into({placed(numbers)}, {room});
  column_view const values{{.type = int8, .size = 48, .values = all.data(), .device = device()}};
  EXPECT_EQ(fetched(values),
            expected<std::int8_t>(48, [](int row) { return row >= 3 && row < 24 ? -6 : 0; }));
}

}  // namespace
}  // namespace jitform::testing
