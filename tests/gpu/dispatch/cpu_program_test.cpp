// A program for the CPU, given memory that it cannot read. No driver is needed to say so.
#include "support/test_columns.hpp"

namespace jitform::testing {
namespace {

TEST(cpu_program, refuses_memory_on_a_gpu) {
  std::vector<double> const here{1, 2};
  std::vector<double> results(2);
  column_view const there{
      {.type = float64, .size = 2, .values = here.data(), .device = {device_kind::hip, 1}}};
  transform_program const program{{here}, sql{.select = "c0 * 2 AS twice"}};
  std::string const reason =
      "the program runs on cpu, got memory on hip:1. Use copy_to, or build the program for that "
      "device";
  EXPECT_EQ(error_of([&] { program.run({there}); }), "spec: input 0 (c0): " + reason);
  EXPECT_EQ(error_of([&] { program.run_into({there}, {results}); }),
            "spec: input 0 (c0): " + reason);
  mutable_column_view room{results};
  room.device = there.device();
  EXPECT_EQ(error_of([&] { program.run_into({here}, {room}); }),
            "spec: output 0 (twice): " + reason);
}

}  // namespace
}  // namespace jitform::testing
