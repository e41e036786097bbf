// The machines that a test body runs on, and what a test needs of their drivers beyond jitform.
#pragma once

#include <jitform/program.hpp>
#include <jitform/transfer.hpp>

#include <gtest/gtest.h>

#include <cstdint>
#include <string>
#include <vector>

namespace jitform::testing {

/// The targets in JITFORM_TEST_TARGETS, with commas between. Without it, each
/// kind of GPU that this machine has.
std::vector<std::string> all_targets();
std::vector<std::string> gpu_targets();
/// The GPUs whose driver is a stand-in.
std::vector<std::string> stand_in_targets();

/// Runs a test on one target. On a stand-in, it then checks for misuse and for leaks.
class machine : public ::testing::TestWithParam<std::string> {
 protected:
  void SetUp() override;
  void TearDown() override;

  static device_id device();
  static bool is_gpu() { return device().kind != device_kind::cpu; }
  static program_options options() { return {.target = GetParam()}; }
  static transform_program build(std::vector<column_view> const& samples, std::string select,
                                 std::string where = {});

  /// Copies in the device's memory.
  static column_view placed(column_view const& column) { return copy_to(column, device()); }
  static std::vector<column_view> placed(std::vector<column_view> columns);
  /// Zeroed memory of the device's for `run_into`, and a view of it.
  static std::pair<mutable_column_view, column_view> room_for(data_type const& type,
                                                              std::int64_t rows);
  /// As `rows_of`, wherever the column is.
  static std::vector<std::string> fetched(column_view const& column);

  /// A stream that is not ordered with the default one. It lasts as long as the process.
  static device_stream new_stream();

  // The controls of tests/gpu/device_model. A function is named as CUDA and as HIP name it.
  static std::int64_t count(char const* name);
  static void set(char const* name, std::int64_t value);
  static void fail_call(char const* cuda, char const* hip, std::int64_t nth, int code);
  static void reset();
  /// The allocations, events and modules that are alive, once the device is idle.
  static std::vector<std::int64_t> resources();

 private:
  std::vector<std::int64_t> before_;
};

#define JITFORM_ON_TARGETS(suite, targets)                          \
  GTEST_ALLOW_UNINSTANTIATED_PARAMETERIZED_TEST(suite);             \
  INSTANTIATE_TEST_SUITE_P(on, suite, ::testing::ValuesIn(targets), \
                           [](auto const& target) { return target.param; })

}  // namespace jitform::testing
