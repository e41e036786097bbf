// Each planted bug is reported with its cause, at both widths of a wave.
#include "test/client.hpp"

#include <climits>

namespace jitform::hip_stand_in {
namespace {

// NOLINTNEXTLINE(misc-multiple-inheritance): GoogleTest's way to give a fixture parameters.
class bugs : public client, public testing::WithParamInterface<std::string> {
 protected:
  void SetUp() override {
    client::SetUp();
    load("bugs.hip", GetParam());
  }
};

INSTANTIATE_TEST_SUITE_P(on, bugs, testing::Values("gfx942", "gfx1100"),
                         [](auto const& each) { return each.param; });

TEST_P(bugs, an_access_past_the_end_faults_and_the_fault_sticks) {
  int* const values = zeros<int>(127);
  EXPECT_EQ(run("increment", {2, 64}, values), hipErrorIllegalAddress);
  EXPECT_EQ(launch("increment", {}, values), hipErrorIllegalAddress);
  expect_violation("kernel `increment`, block 1, thread 63: a read of 4 bytes");
  EXPECT_EQ(run("increment", {}, values), hipSuccess);
}

TEST_P(bugs, atomics_copies_and_constants_have_bounds_too) {
  EXPECT_EQ(run("count", {}, zeros<int>(1) + 1), hipErrorIllegalAddress);
  expect_violation("goes past the end of the 4 bytes");
  EXPECT_EQ(run("copy", {}, zeros<char>(10), zeros<char>(11), 11L), hipErrorIllegalAddress);
  expect_violation("a write of 11 bytes");
  EXPECT_EQ(run("look_up", {}, upload<int>({17})), hipErrorIllegalAddress);
  expect_violation("a read of 1 bytes");
}

TEST_P(bugs, a_kernel_cannot_use_host_memory) {
  int on_host = 0;
  EXPECT_EQ(run("increment", {}, &on_host), hipErrorIllegalAddress);
  expect_violation("is not device or pinned memory");
}

TEST_P(bugs, a_misaligned_load_faults) {
  EXPECT_EQ(run("increment", {}, zeros<char>(8) + 2), hipErrorIllegalAddress);
  expect_violation("is misaligned");
}

TEST_P(bugs, a_use_after_an_asynchronous_free_faults) {
  void* memory = nullptr;
  ASSERT_EQ(hipMallocAsync(&memory, 4, {}), hipSuccess);
  ASSERT_EQ(hipFreeAsync(memory, {}), hipSuccess);
  EXPECT_EQ(run("increment", {}, memory), hipErrorIllegalAddress);
  expect_violation("after they were freed");
}

TEST_P(bugs, two_streams_need_an_event_between_them) {
  int* const value = zeros<int>(1);
  hipStream_t streams[2]{};
  for (auto& each : streams) hipStreamCreateWithFlags(&each, hipStreamNonBlocking);
  hipEvent_t done{};
  hipEventCreateWithFlags(&done, hipEventDisableTiming);

  launch("increment", {.stream = streams[0]}, value);
  hipEventRecord(done, streams[0]);
  hipStreamWaitEvent(streams[1], done, 0);
  EXPECT_EQ(run("increment", {.stream = streams[1]}, value), hipSuccess);
  EXPECT_EQ(download(value, 1)[0], 2);

  launch("increment", {.stream = streams[0]}, value);
  EXPECT_EQ(run("increment", {.stream = streams[1]}, value), hipErrorIllegalAddress);
  expect_violation("no event between them");
  hipEventDestroy(done);
  for (auto const each : streams) hipStreamDestroy(each);
}

TEST_P(bugs, a_missing_barrier_is_a_race) {
  int* const values = zeros<int>(128);
  EXPECT_EQ(run("without_barrier", {1, 128}, values, 0), hipSuccess);
  for (int const distance : {1, 64}) {
    EXPECT_EQ(run("without_barrier", {1, 128}, values, distance), hipErrorLaunchFailure);
    expect_violation("races with thread 0 on shared memory");
  }
  EXPECT_EQ(run("without_second_barrier", {1, 128}, values, 1), hipSuccess);
  EXPECT_EQ(run("without_second_barrier", {1, 128}, values, 2), hipErrorLaunchFailure);
  expect_violation("thread 127: it races with");
}

TEST_P(bugs, a_shared_array_has_bounds) {
  for (int const index : {-1, 64}) {
    EXPECT_EQ(run("past_shared", {1, 64}, upload<int>({index})), hipErrorIllegalAddress);
    expect_violation("outside its shared variable");
  }
}

TEST_P(bugs, a_missing_participant_is_a_fault_and_not_a_hang) {
  EXPECT_EQ(run("early_return", {1, 128}, 100), hipErrorLaunchFailure);
  expect_violation("waits at a barrier for thread 100, which has returned");
  EXPECT_EQ(run("partial_ballot", {1, 64}, zeros<long>(64), 20), hipErrorLaunchFailure);
  expect_violation("waits at a wave operation for thread 20, which waits elsewhere");
  EXPECT_EQ(run("absent_lane", {1, 64}, zeros<int>(64), 20), hipErrorLaunchFailure);
  expect_violation("thread 19: it reads from a lane that is absent");
  EXPECT_EQ(run("endless_wait", {}, zeros<int>(1)), hipErrorLaunchFailure);
  expect_violation("waits for a write that no thread of its block makes");
}

TEST_P(bugs, what_would_end_the_host_process_is_a_fault) {
  EXPECT_EQ(run("divide", {}, zeros<int>(1), 0), hipErrorLaunchFailure);
  expect_violation("divides an integer by zero");
  EXPECT_EQ(run("divide", {}, upload<int>({INT_MIN}), -1), hipErrorLaunchFailure);
  expect_violation("divides the lowest integer by -1");
  EXPECT_EQ(run("trap", {}), hipErrorLaunchFailure);
  expect_violation("it trapped");
}

}  // namespace
}  // namespace jitform::hip_stand_in
