// The part of HIP 6's runtime interface that the stand-in has. hiprtc is shipped without headers.
// Names, values and layouts are those of hip_runtime_api.h; handles are opaque words.
#pragma once

#include <cstddef>
#include <cstdint>

// NOLINTBEGIN(readability-identifier-naming,performance-enum-size)
enum hipError_t : int {
  hipSuccess = 0,
  hipErrorInvalidValue = 1,
  hipErrorOutOfMemory = 2,
  hipErrorNotInitialized = 3,
  hipErrorInvalidConfiguration = 9,
  hipErrorInvalidMemcpyDirection = 21,
  hipErrorNoDevice = 100,
  hipErrorInvalidDevice = 101,
  hipErrorInvalidImage = 200,
  hipErrorNoBinaryForGpu = 209,
  hipErrorInvalidHandle = 400,
  hipErrorNotFound = 500,
  hipErrorNotReady = 600,
  hipErrorIllegalAddress = 700,
  hipErrorLaunchOutOfResources = 701,
  hipErrorLaunchFailure = 719,
  hipErrorNotSupported = 801,
  hipErrorUnknown = 999,
};

enum hipDeviceAttribute_t : int {
  hipDeviceAttributeIntegrated = 16,
  hipDeviceAttributeL2CacheSize = 19,
  hipDeviceAttributeComputeCapabilityMajor = 23,
  hipDeviceAttributeMaxBlockDimX = 26,
  hipDeviceAttributeMaxGridDimX = 29,
  hipDeviceAttributeMaxThreadsPerBlock = 56,
  hipDeviceAttributeMaxThreadsPerMultiProcessor = 57,
  hipDeviceAttributeComputeCapabilityMinor = 61,
  hipDeviceAttributeMultiprocessorCount = 63,
  hipDeviceAttributeMaxSharedMemoryPerBlock = 74,
  hipDeviceAttributeUnifiedAddressing = 85,
  hipDeviceAttributeWarpSize = 87,
  hipDeviceAttributeMemoryPoolsSupported = 88,
};

enum hipMemcpyKind : int {
  hipMemcpyHostToHost,
  hipMemcpyHostToDevice,
  hipMemcpyDeviceToHost,
  hipMemcpyDeviceToDevice,
  hipMemcpyDefault,
};

enum hipMemoryType : int { hipMemoryTypeUnregistered, hipMemoryTypeHost, hipMemoryTypeDevice };
enum hipMemPoolAttr : int { hipMemPoolAttrReleaseThreshold = 4 };
enum hipFunction_attribute : int { HIP_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK };

enum class hipStream_t : std::uintptr_t { null, legacy, per_thread };
enum class hipEvent_t : std::uintptr_t {};
enum class hipModule_t : std::uintptr_t {};
enum class hipFunction_t : std::uintptr_t {};
enum class hipMemPool_t : std::uintptr_t {};

inline constexpr unsigned hipStreamNonBlocking = 1;
inline constexpr unsigned hipEventDisableTiming = 2;

/// The fields that the stand-in leaves at zero are lumped together.
struct hipDeviceProp_tR0600 {
  char name[256];
  char identifiers[32];
  std::size_t totalGlobalMem;
  std::size_t sharedMemPerBlock;
  int regsPerBlock;
  int warpSize;
  std::size_t memPitch;
  int maxThreadsPerBlock;
  int maxThreadsDim[3];
  int maxGridSize[3];
  int clockRate;
  std::size_t totalConstMem;
  int major;
  int minor;
  std::size_t textureAlignments[2];
  int deviceOverlap;
  int multiProcessorCount;
  int textureLimitsAndOthers[53];
  int unifiedAddressing;
  int memoryClockRate;
  int memoryBusWidth;
  int l2CacheSize;
  int persistingL2CacheMaxSize;
  int maxThreadsPerMultiProcessor;
  int capabilities[29];
  int memoryPoolsSupported;
  int reserved[103];
  char gcnArchName[256];
  char others[56];
};
static_assert(sizeof(hipDeviceProp_tR0600) == 1472);
static_assert(offsetof(hipDeviceProp_tR0600, gcnArchName) == 1160);

struct hipPointerAttribute_t {
  hipMemoryType type;
  int device;
  void* devicePointer;
  void* hostPointer;
  int isManaged;
  unsigned allocationFlags;
};

struct hipMemPoolProps {
  int allocType;  ///< Must be 1, pinned.
  int handleTypes;
  int locationType;  ///< Must be 1, a device.
  int locationId;
  void* win32SecurityAttributes;
  unsigned char reserved[64];
};

#pragma GCC visibility push(default)
extern "C" {

/// Not HIP's: chooses the devices' target ids, separated by commas. Null restores the default.
void stand_in_set_architecture(char const* targets);

char const* hipGetErrorName(hipError_t error);
char const* hipGetErrorString(hipError_t error);
hipError_t hipGetLastError();
hipError_t hipPeekAtLastError();

hipError_t hipInit(unsigned flags);
hipError_t hipRuntimeGetVersion(int* version);
hipError_t hipDriverGetVersion(int* version);
hipError_t hipGetDeviceCount(int* count);
hipError_t hipGetDevice(int* device);
hipError_t hipSetDevice(int device);
hipError_t hipDeviceGet(int* device, int ordinal);
hipError_t hipDeviceGetName(char* name, int size, int device);
hipError_t hipDeviceTotalMem(std::size_t* bytes, int device);
hipError_t hipDeviceGetAttribute(int* value, hipDeviceAttribute_t attribute, int device);
hipError_t hipGetDevicePropertiesR0600(hipDeviceProp_tR0600* properties, int device);
hipError_t hipDeviceSynchronize();

hipError_t hipModuleLoadData(hipModule_t* module, void const* image);
hipError_t hipModuleUnload(hipModule_t module);
hipError_t hipModuleGetFunction(hipFunction_t* function, hipModule_t module, char const* name);
hipError_t hipFuncGetAttribute(int* value, hipFunction_attribute attribute, hipFunction_t function);
hipError_t hipModuleOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, hipFunction_t function,
                                                              int threads, std::size_t shared);
hipError_t hipModuleLaunchKernel(hipFunction_t function, unsigned grid_x, unsigned grid_y,
                                 unsigned grid_z, unsigned block_x, unsigned block_y,
                                 unsigned block_z, unsigned shared_bytes, hipStream_t stream,
                                 void** parameters, void** extra);

hipError_t hipMalloc(void** memory, std::size_t size);
hipError_t hipFree(void* memory);
hipError_t hipHostMalloc(void** memory, std::size_t size, unsigned flags);
hipError_t hipHostFree(void* memory);
hipError_t hipMemGetInfo(std::size_t* available, std::size_t* total);
hipError_t hipPointerGetAttributes(hipPointerAttribute_t* attributes, void const* pointer);
hipError_t hipMemGetAddressRange(void** base, std::size_t* size, void* pointer);
hipError_t hipMallocAsync(void** memory, std::size_t size, hipStream_t stream);
hipError_t hipMallocFromPoolAsync(void** memory, std::size_t size, hipMemPool_t pool,
                                  hipStream_t stream);
hipError_t hipFreeAsync(void* memory, hipStream_t stream);
hipError_t hipDeviceGetDefaultMemPool(hipMemPool_t* pool, int device);
hipError_t hipMemPoolCreate(hipMemPool_t* pool, hipMemPoolProps const* properties);
hipError_t hipMemPoolDestroy(hipMemPool_t pool);
hipError_t hipMemPoolSetAttribute(hipMemPool_t pool, hipMemPoolAttr attribute, void* value);
hipError_t hipMemPoolGetAttribute(hipMemPool_t pool, hipMemPoolAttr attribute, void* value);
hipError_t hipMemPoolTrimTo(hipMemPool_t pool, std::size_t kept_bytes);

hipError_t hipMemcpy(void* to, void const* from, std::size_t size, hipMemcpyKind kind);
hipError_t hipMemcpyAsync(void* to, void const* from, std::size_t size, hipMemcpyKind kind,
                          hipStream_t stream);
hipError_t hipMemcpyHtoDAsync(void* to, void const* from, std::size_t size, hipStream_t stream);
hipError_t hipMemcpyDtoHAsync(void* to, void const* from, std::size_t size, hipStream_t stream);
hipError_t hipMemcpyDtoDAsync(void* to, void const* from, std::size_t size, hipStream_t stream);
hipError_t hipMemset(void* to, int value, std::size_t size);
hipError_t hipMemsetAsync(void* to, int value, std::size_t size, hipStream_t stream);
hipError_t hipMemsetD8Async(void* to, unsigned char value, std::size_t count, hipStream_t stream);
hipError_t hipMemsetD32Async(void* to, int value, std::size_t count, hipStream_t stream);

hipError_t hipStreamCreate(hipStream_t* stream);
hipError_t hipStreamCreateWithFlags(hipStream_t* stream, unsigned flags);
hipError_t hipStreamDestroy(hipStream_t stream);
hipError_t hipStreamGetDevice(hipStream_t stream, int* device);
hipError_t hipStreamQuery(hipStream_t stream);
hipError_t hipStreamSynchronize(hipStream_t stream);
hipError_t hipStreamWaitEvent(hipStream_t stream, hipEvent_t event, unsigned flags);
hipError_t hipLaunchHostFunc(hipStream_t stream, void (*function)(void*), void* argument);

hipError_t hipEventCreate(hipEvent_t* event);
hipError_t hipEventCreateWithFlags(hipEvent_t* event, unsigned flags);
hipError_t hipEventDestroy(hipEvent_t event);
hipError_t hipEventRecord(hipEvent_t event, hipStream_t stream);
hipError_t hipEventQuery(hipEvent_t event);
hipError_t hipEventSynchronize(hipEvent_t event);
hipError_t hipEventElapsedTime(float* milliseconds, hipEvent_t start, hipEvent_t end);

}  // extern "C"
#pragma GCC visibility pop
// NOLINTEND(readability-identifier-naming,performance-enum-size)
