// The runtime's interface: devices, modules, launches, memory and streams.
#include "test/client.hpp"

#include <thread>

namespace jitform::hip_stand_in {
namespace {

using runtime = client;

TEST_F(runtime, each_device_reports_its_full_target_and_its_wave) {
  stand_in_set("devices", 3);
  stand_in_set_architecture("gfx90a:xnack+,gfx1100,gfx942");
  int device = 0;
  for (auto const& [target, width] :
       {std::pair{"gfx90a:sramecc+:xnack+", 64}, {"gfx1100", 32}, {"gfx942:sramecc+:xnack-", 64}}) {
    hipDeviceProp_tR0600 properties{};
    int lanes = 0;
    ASSERT_EQ(hipGetDevicePropertiesR0600(&properties, device), hipSuccess);
    ASSERT_EQ(hipDeviceGetAttribute(&lanes, hipDeviceAttributeWarpSize, device++), hipSuccess);
    EXPECT_STREQ(properties.gcnArchName, target);
    EXPECT_EQ(lanes, width);
  }
  EXPECT_EQ(hipSetDevice(3), hipErrorInvalidDevice);
}

TEST_F(runtime, without_a_device_says_so) {
  stand_in_set("devices", 0);
  int count = 9;
  EXPECT_EQ(hipGetDeviceCount(&count), hipErrorNoDevice);
  EXPECT_EQ(count, 0);
  EXPECT_STREQ(hipGetErrorName(hipGetLastError()), "hipErrorNoDevice");
  EXPECT_EQ(hipGetLastError(), hipSuccess);
}

TEST_F(runtime, the_current_device_is_per_thread_and_a_module_serves_one) {
  stand_in_set("devices", 2);
  load("kernels.hip", "gfx942");
  std::thread{[&] {
    ASSERT_EQ(hipSetDevice(1), hipSuccess);
    EXPECT_EQ(launch("bounded", {}), hipErrorInvalidDevice);
  }}.join();
  EXPECT_EQ(run("bounded", {}), hipSuccess);
  expect_violation("loaded on another device");
}

TEST_F(runtime, refuses_code_for_another_target) {
  hipModule_t module{};
  EXPECT_EQ(hipModuleLoadData(&module, compiled("bugs.hip", "gfx1100").data()),
            hipErrorNoBinaryForGpu);
  expect_violation("the code is for gfx1100, the device is gfx942:sramecc+:xnack-");
  load("bugs.hip", "gfx90a:sramecc+:xnack+");
  stand_in_set_architecture("gfx90a");
  EXPECT_EQ(hipModuleLoadData(&module, compiled("bugs.hip", "gfx90a:sramecc+:xnack+").data()),
            hipErrorNoBinaryForGpu);
  expect_violation("the code is for gfx90a:sramecc+:xnack+");
  EXPECT_EQ(hipModuleLoadData(&module, "text"), hipErrorInvalidImage);
  expect_violation("not an AMD code object");
}

TEST_F(runtime, refuses_by_name_what_it_cannot_run) {
  for (auto const& [option, words] :
       {std::pair{"-DUNKNOWN_INTRINSIC", "`swizzle` uses `llvm.amdgcn.ds.swizzle`"},
        {"-DASSEMBLY", "`assembly` uses inline assembly"},
        {"-fgpu-flush-denormals-to-zero", "flushes subnormal numbers"}}) {
    hipModule_t module{};
    EXPECT_EQ(hipModuleLoadData(&module, compiled("bugs.hip", "gfx942", option).data()),
              hipErrorNotSupported);
    expect_violation(words);
  }
}

TEST_F(runtime, refuses_a_launch_of_the_wrong_shape) {
  load("kernels.hip", "gfx942");
  EXPECT_EQ(launch("bounded", {0, 64}), hipErrorInvalidValue);
  expect_violation("the grid is empty");
  EXPECT_EQ(launch("bounded", {1, 256}), hipErrorLaunchFailure);
  expect_violation("`bounded` is built for at most 128 threads, not 256");
  EXPECT_EQ(launch("bounded", {1 << 25, 128}), hipErrorInvalidConfiguration);
  expect_violation("2^32 threads");
  EXPECT_EQ(launch("reverse", {}), hipErrorInvalidValue);
  expect_violation("argument 0 is missing");
}

TEST_F(runtime, takes_arguments_as_one_buffer) {
  load("bugs.hip", "gfx942");
  struct {
    int* values;
    int by;
  } arguments{upload<int>({42}), 6};
  std::size_t size = 12;
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  auto const tag = [](std::uintptr_t n) { return reinterpret_cast<void*>(n); };
  void* extra[] = {tag(1), &arguments, tag(2), &size, tag(3)};
  auto const divide = [&] {
    return hipModuleLaunchKernel(function("divide"), 1, 1, 1, 1, 1, 1, 0, {}, nullptr, extra);
  };
  ASSERT_EQ(divide(), hipSuccess);
  arguments.by = 0;  // The launch has its own copy.
  EXPECT_EQ(download(arguments.values, 1)[0], 7);
  size = 11;
  EXPECT_EQ(divide(), hipErrorInvalidValue);
  expect_violation("the arguments take 12 bytes");
}

TEST_F(runtime, runs_nothing_until_the_host_waits) {
  load("bugs.hip", "gfx942");
  void* pinned = nullptr;
  ASSERT_EQ(hipHostMalloc(&pinned, sizeof(int), 0), hipSuccess);
  int& total = *static_cast<int*>(pinned) = 0;
  ASSERT_EQ(launch("count", {3, 100}, pinned), hipSuccess);
  EXPECT_EQ(hipStreamQuery({}), hipErrorNotReady);
  EXPECT_EQ(total, 0);
  EXPECT_EQ(hipStreamSynchronize({}), hipSuccess);
  EXPECT_EQ(total, 300);
  EXPECT_EQ(hipHostFree(pinned), hipSuccess);
}

TEST_F(runtime, allocates_from_a_pool_then_fills_and_copies) {
  hipMemPoolProps const properties{.allocType = 1, .locationType = 1};
  hipMemPool_t pool{};
  ASSERT_EQ(hipMemPoolCreate(&pool, &properties), hipSuccess);
  void* memory = nullptr;
  ASSERT_EQ(hipMallocFromPoolAsync(&memory, 12, pool, {}), hipSuccess);
  int* const copy = zeros<int>(3);
  EXPECT_EQ(hipMemsetD32Async(memory, 1234567, 3, {}), hipSuccess);
  EXPECT_EQ(hipMemsetAsync(memory, 0xFF, 4, {}), hipSuccess);
  EXPECT_EQ(hipMemcpyAsync(copy, memory, 12, hipMemcpyDefault, {}), hipSuccess);
  EXPECT_EQ(hipFreeAsync(memory, {}), hipSuccess);
  EXPECT_EQ(download(copy, 3), (std::vector{-1, 1234567, 1234567}));
  EXPECT_EQ(hipMemPoolDestroy(pool), hipSuccess);
}

TEST_F(runtime, knows_device_memory_from_host_memory) {
  int on_host = 0;
  int* const on_device = zeros<int>(2);
  hipPointerAttribute_t attributes{};
  ASSERT_EQ(hipPointerGetAttributes(&attributes, on_device + 1), hipSuccess);
  EXPECT_EQ(attributes.type, hipMemoryTypeDevice);
  ASSERT_EQ(hipPointerGetAttributes(&attributes, &on_host), hipSuccess);
  EXPECT_EQ(attributes.type, hipMemoryTypeUnregistered);
  EXPECT_EQ(hipMemcpy(&on_host, on_device, 4, hipMemcpyHostToDevice), hipErrorInvalidValue);
  expect_violation("takes host memory for device memory");
}

TEST_F(runtime, fails_where_a_test_asks_it_to) {
  load("kernels.hip", "gfx942");
  int stale = 0;
  void* memory = &stale;
  stand_in_set("memory_cap", 100);
  EXPECT_EQ(hipMallocAsync(&memory, 101, {}), hipErrorOutOfMemory);
  EXPECT_EQ(memory, nullptr);
  stand_in_fail("hipModuleLaunchKernel", 2, hipErrorLaunchOutOfResources);
  EXPECT_EQ(launch("bounded", {}), hipSuccess);
  EXPECT_EQ(launch("bounded", {}), hipErrorLaunchOutOfResources);
  EXPECT_EQ(run("bounded", {}), hipSuccess);
}

}  // namespace
}  // namespace jitform::hip_stand_in
