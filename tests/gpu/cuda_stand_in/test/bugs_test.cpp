// Each planted bug is reported with its cause. That right code gets right results is tested by
// tests/python/gpus, on what NVRTC emits.
#include "cuda_stand_in/cuda_api.hpp"
#include "device_model/controls.h"

#include <gmock/gmock.h>

#include <fstream>
#include <iterator>
#include <string>
#include <vector>

namespace {

using testing::Each;
using testing::HasSubstr;

class bugs : public testing::Test {
 protected:
  void SetUp() override {
    stand_in_set("quiet", 1);
    std::ifstream file{KERNEL_FILE};
    std::string const text{std::istreambuf_iterator<char>{file}, {}};
    ASSERT_EQ(cuInit(0), CUDA_SUCCESS);
    ASSERT_EQ(cuDevicePrimaryCtxRetain(&context_, 0), CUDA_SUCCESS);
    ASSERT_EQ(cuCtxSetCurrent(context_), CUDA_SUCCESS);
    ASSERT_EQ(cuModuleLoadData(&module_, text.c_str()), CUDA_SUCCESS) << stand_in_last_violation();
  }

  void TearDown() override { EXPECT_EQ(stand_in_count("violations"), 0); }

  static CUdeviceptr words(std::size_t count, unsigned value = 0) {
    CUdeviceptr address = 0;
    cuMemAlloc_v2(&address, 4 * count);
    cuMemsetD32_v2(address, value, count);
    cuCtxSynchronize();
    return address;
  }

  CUresult launch(char const* name, unsigned threads, CUdeviceptr values, CUstream stream = {}) {
    CUfunction kernel{};
    cuModuleGetFunction(&kernel, module_, name);
    void* arguments[] = {&values};
    return cuLaunchKernel(kernel, 1, 1, 1, threads, 1, 1, 0, stream, arguments, nullptr);
  }

  CUresult run(char const* name, unsigned threads, CUdeviceptr values) {
    EXPECT_EQ(launch(name, threads, values), CUDA_SUCCESS);
    return cuCtxSynchronize();
  }

  static void expect_violation(char const* cause) {
    EXPECT_THAT(stand_in_last_violation(), HasSubstr(cause));
    stand_in_reset();
    stand_in_set("quiet", 1);
  }

  CUcontext context_{};
  CUmodule module_{};
};

TEST_F(bugs, a_kernel_without_one_runs_when_it_is_waited_for) {
  CUdeviceptr const values = words(40, 6);
  ASSERT_EQ(launch("increment", 40, values), CUDA_SUCCESS);
  EXPECT_EQ(stand_in_count("pending"), 1);
  std::vector<unsigned> found(40);
  ASSERT_EQ(cuMemcpyDtoH_v2(found.data(), values, 160), CUDA_SUCCESS);
  EXPECT_THAT(found, Each(7));
}

TEST_F(bugs, a_call_needs_a_current_context) {
  ASSERT_EQ(cuCtxPopCurrent_v2(nullptr), CUDA_SUCCESS);
  CUdeviceptr address = 0;
  EXPECT_EQ(cuMemAlloc_v2(&address, 4), CUDA_ERROR_INVALID_CONTEXT);
  expect_violation("cuMemAlloc: this thread has no current context");
}

TEST_F(bugs, an_access_past_the_end_faults_and_the_fault_sticks) {
  CUdeviceptr const values = words(39);
  EXPECT_EQ(run("increment", 40, values), CUDA_ERROR_ILLEGAL_ADDRESS);
  EXPECT_EQ(launch("increment", 1, values), CUDA_ERROR_ILLEGAL_ADDRESS);
  expect_violation("in thread 39 of block (0, 0, 0) of `increment`, at line 13 of the PTX");
}

TEST_F(bugs, a_misaligned_load_faults) {
  EXPECT_EQ(run("increment", 1, words(2) + 2), CUDA_ERROR_MISALIGNED_ADDRESS);
  expect_violation("is misaligned");
}

TEST_F(bugs, neither_side_can_use_the_memory_of_the_other) {
  int on_host = 0;
  EXPECT_EQ(run("increment", 1, reinterpret_cast<CUdeviceptr>(&on_host)),
            CUDA_ERROR_ILLEGAL_ADDRESS);
  expect_violation("is not device or pinned memory");
  // NOLINTNEXTLINE(performance-no-int-to-ptr): this is the bug.
  EXPECT_DEATH(on_host = *reinterpret_cast<int volatile*>(words(1)), "");
}

TEST_F(bugs, a_use_after_an_asynchronous_free_faults) {
  CUdeviceptr values = 0;
  ASSERT_EQ(cuMemAllocAsync(&values, 4, {}), CUDA_SUCCESS);
  ASSERT_EQ(cuMemFreeAsync(values, {}), CUDA_SUCCESS);
  EXPECT_EQ(run("increment", 1, values), CUDA_ERROR_ILLEGAL_ADDRESS);
  expect_violation("after they were freed");
}

TEST_F(bugs, two_streams_need_an_event_between_them) {
  CUdeviceptr const values = words(1);
  CUstream streams[2]{};
  for (CUstream& each : streams) cuStreamCreate(&each, CU_STREAM_NON_BLOCKING);
  CUevent done{};
  cuEventCreate(&done, CU_EVENT_DISABLE_TIMING);
  for (bool const waits : {true, false}) {
    launch("increment", 1, values, streams[0]);
    cuEventRecord(done, streams[0]);
    if (waits) cuStreamWaitEvent(streams[1], done, 0);
    launch("increment", 1, values, streams[1]);
    EXPECT_EQ(cuCtxSynchronize(), waits ? CUDA_SUCCESS : CUDA_ERROR_ILLEGAL_ADDRESS);
  }
  expect_violation("with no event between them");
}

TEST_F(bugs, shared_memory_needs_a_barrier) {
  EXPECT_EQ(run("share", 64, words(1, 64)), CUDA_SUCCESS);
  EXPECT_EQ(run("share", 64, words(1, 0)), CUDA_ERROR_LAUNCH_FAILED);
  expect_violation("with no barrier between them");
}

TEST_F(bugs, a_vote_needs_every_lane_of_its_mask) {
  EXPECT_EQ(run("partial_ballot", 32, 0), CUDA_ERROR_LAUNCH_FAILED);
  expect_violation("only lanes 0xffff come to the warp operation");
}

TEST_F(bugs, a_kernel_that_never_ends_is_stopped) {
  stand_in_set("jump_limit", 1000);
  EXPECT_EQ(run("endless", 1, 0), CUDA_ERROR_LAUNCH_FAILED);
  expect_violation("the kernel does not end");
}

TEST_F(bugs, what_cannot_be_run_exactly_is_refused_at_load) {
  auto const load = [](std::string const& target, std::string const& body) {
    std::string const text = ".version 8.0 .target " + target +
                             " .address_size 64 .entry k() { .reg .b32 %r; " + body + " }";
    CUmodule loaded{};
    return cuModuleLoadData(&loaded, text.c_str());
  };
  EXPECT_EQ(load("sm_80", "add.u32 %r, %r, 1;"), CUDA_SUCCESS);
  EXPECT_EQ(load("sm_100", "add.u32 %r, %r, 1;"), CUDA_ERROR_NO_BINARY_FOR_GPU);
  EXPECT_EQ(load("sm_90", "vadd.u32.u32.u32 %r, %r, 1;"), CUDA_ERROR_INVALID_PTX);
  expect_violation("the instruction `vadd.u32.u32.u32` is not supported");
  EXPECT_EQ(load("sm_90", "add.twice.u32 %r, %r, 1;"), CUDA_ERROR_INVALID_PTX);
  expect_violation("the instruction `add.twice.u32` is not supported");
}

}  // namespace
