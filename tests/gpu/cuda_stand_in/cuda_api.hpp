// The part of the CUDA driver's interface that the stand-in has, declared without the toolkit.
// Names, values and layouts are those of cuda.h; tests may include this and link the stand-in.
#pragma once

#include <cstddef>
#include <cstdint>

// NOLINTBEGIN(readability-identifier-naming,performance-enum-size): the names and sizes are CUDA's.

/// X(name, value, description)
#define STAND_IN_CUDA_RESULTS(X)                                                        \
  X(CUDA_SUCCESS, 0, "no error")                                                        \
  X(CUDA_ERROR_INVALID_VALUE, 1, "invalid argument")                                    \
  X(CUDA_ERROR_OUT_OF_MEMORY, 2, "out of memory")                                       \
  X(CUDA_ERROR_NOT_INITIALIZED, 3, "initialization error")                              \
  X(CUDA_ERROR_DEINITIALIZED, 4, "driver shutting down")                                \
  X(CUDA_ERROR_STUB_LIBRARY, 34, "CUDA driver is a stub library")                       \
  X(CUDA_ERROR_NO_DEVICE, 100, "no CUDA-capable device is detected")                    \
  X(CUDA_ERROR_INVALID_DEVICE, 101, "invalid device ordinal")                           \
  X(CUDA_ERROR_INVALID_IMAGE, 200, "device kernel image is invalid")                    \
  X(CUDA_ERROR_INVALID_CONTEXT, 201, "invalid device context")                          \
  X(CUDA_ERROR_NO_BINARY_FOR_GPU, 209, "no kernel image is available for the device")   \
  X(CUDA_ERROR_INVALID_PTX, 218, "a PTX JIT compilation failed")                        \
  X(CUDA_ERROR_UNSUPPORTED_PTX_VERSION, 222, "the PTX is newer than the driver")        \
  X(CUDA_ERROR_INVALID_HANDLE, 400, "invalid resource handle")                          \
  X(CUDA_ERROR_NOT_FOUND, 500, "named symbol not found")                                \
  X(CUDA_ERROR_NOT_READY, 600, "device not ready")                                      \
  X(CUDA_ERROR_ILLEGAL_ADDRESS, 700, "an illegal memory access was encountered")        \
  X(CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES, 701, "too many resources requested for launch") \
  X(CUDA_ERROR_CONTEXT_IS_DESTROYED, 709, "context is destroyed")                       \
  X(CUDA_ERROR_ILLEGAL_INSTRUCTION, 715, "an illegal instruction was encountered")      \
  X(CUDA_ERROR_MISALIGNED_ADDRESS, 716, "misaligned address")                           \
  X(CUDA_ERROR_LAUNCH_FAILED, 719, "unspecified launch failure")                        \
  X(CUDA_ERROR_NOT_PERMITTED, 800, "operation not permitted")                           \
  X(CUDA_ERROR_NOT_SUPPORTED, 801, "operation not supported")                           \
  X(CUDA_ERROR_UNKNOWN, 999, "unknown error")

enum CUresult : int {
#define STAND_IN_ENUMERATOR(name, value, description) name = (value),
  STAND_IN_CUDA_RESULTS(STAND_IN_ENUMERATOR)
#undef STAND_IN_ENUMERATOR
};

using CUdevice = int;
using CUdeviceptr = unsigned long long;

// Handles are pointers in cuda.h, and are passed in the same way.
enum class CUcontext : std::uintptr_t {};
enum class CUevent : std::uintptr_t {};
enum class CUfunction : std::uintptr_t {};  ///< Also a CUkernel.
enum class CUmemoryPool : std::uintptr_t {};
enum class CUmodule : std::uintptr_t {};  ///< Also a CUlibrary.
enum class CUstream : std::uintptr_t {};

inline constexpr CUstream CU_STREAM_LEGACY{1};
inline constexpr CUstream CU_STREAM_PER_THREAD{2};
inline constexpr unsigned CU_STREAM_NON_BLOCKING = 1;
inline constexpr unsigned CU_EVENT_DISABLE_TIMING = 2;

struct CUmemPoolProps {
  int allocType;
  int handleTypes;
  int locationType;
  int locationId;
  void* win32SecurityAttributes;
  unsigned char rest[64];
};

#pragma GCC visibility push(default)
extern "C" {

CUresult cuInit(unsigned flags);
CUresult cuDriverGetVersion(int* version);
CUresult cuGetErrorName(CUresult code, char const** name);
CUresult cuGetErrorString(CUresult code, char const** description);
CUresult cuGetExportTable(void const** table, void const* id);
CUresult cuGetProcAddress(char const* name, void** found, int version, std::uint64_t flags);
CUresult cuGetProcAddress_v2(char const* name, void** found, int version, std::uint64_t flags,
                             int* outcome);

CUresult cuDeviceGetCount(int* count);
CUresult cuDeviceGet(CUdevice* device, int ordinal);
CUresult cuDeviceGetName(char* name, int capacity, CUdevice device);
CUresult cuDeviceGetAttribute(int* value, int attribute, CUdevice device);
CUresult cuDeviceTotalMem_v2(std::size_t* bytes, CUdevice device);

CUresult cuDevicePrimaryCtxRetain(CUcontext* context, CUdevice device);
CUresult cuDevicePrimaryCtxRelease_v2(CUdevice device);
CUresult cuCtxPushCurrent_v2(CUcontext context);
CUresult cuCtxPopCurrent_v2(CUcontext* context);
CUresult cuCtxSetCurrent(CUcontext context);
CUresult cuCtxGetCurrent(CUcontext* context);
CUresult cuCtxGetDevice(CUdevice* device);
CUresult cuCtxSynchronize();

CUresult cuModuleLoadData(CUmodule* module, void const* image);
CUresult cuModuleLoadDataEx(CUmodule* module, void const* image, unsigned count, int* options,
                            void** values);
CUresult cuModuleUnload(CUmodule module);
CUresult cuModuleGetFunction(CUfunction* function, CUmodule module, char const* name);
CUresult cuModuleGetGlobal_v2(CUdeviceptr* address, std::size_t* size, CUmodule module,
                              char const* name);
CUresult cuLibraryLoadData(CUmodule* library, void const* image, int*, void**, unsigned, int*,
                           void**, unsigned);
CUresult cuLibraryUnload(CUmodule library);
CUresult cuLibraryGetKernel(CUfunction* kernel, CUmodule library, char const* name);
CUresult cuKernelGetFunction(CUfunction* function, CUfunction kernel);
CUresult cuFuncGetAttribute(int* value, int attribute, CUfunction function);
CUresult cuOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, CUfunction function,
                                                     int block_size, std::size_t dynamic_shared);
CUresult cuLaunchKernel(CUfunction function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                        unsigned block_x, unsigned block_y, unsigned block_z,
                        unsigned dynamic_shared, CUstream stream, void** arguments, void** extra);

CUresult cuMemAlloc_v2(CUdeviceptr* address, std::size_t size);
CUresult cuMemFree_v2(CUdeviceptr address);
CUresult cuMemAllocAsync(CUdeviceptr* address, std::size_t size, CUstream stream);
CUresult cuMemAllocFromPoolAsync(CUdeviceptr* address, std::size_t size, CUmemoryPool pool,
                                 CUstream stream);
CUresult cuMemFreeAsync(CUdeviceptr address, CUstream stream);
CUresult cuMemAllocHost_v2(void** pointer, std::size_t size);
CUresult cuMemHostAlloc(void** pointer, std::size_t size, unsigned flags);
CUresult cuMemHostGetDevicePointer_v2(CUdeviceptr* address, void* pointer, unsigned flags);
CUresult cuMemFreeHost(void* pointer);
CUresult cuMemGetInfo_v2(std::size_t* available, std::size_t* total);
CUresult cuPointerGetAttribute(void* value, int attribute, CUdeviceptr address);
CUresult cuDeviceGetDefaultMemPool(CUmemoryPool* pool, CUdevice device);
CUresult cuMemPoolCreate(CUmemoryPool* pool, CUmemPoolProps const* properties);
CUresult cuMemPoolDestroy(CUmemoryPool pool);
CUresult cuMemPoolSetAttribute(CUmemoryPool pool, int attribute, void* value);
CUresult cuMemPoolGetAttribute(CUmemoryPool pool, int attribute, void* value);
CUresult cuMemPoolTrimTo(CUmemoryPool pool, std::size_t keep);

CUresult cuMemcpy(CUdeviceptr to, CUdeviceptr from, std::size_t size);
CUresult cuMemcpyHtoD_v2(CUdeviceptr to, void const* from, std::size_t size);
CUresult cuMemcpyDtoH_v2(void* to, CUdeviceptr from, std::size_t size);
CUresult cuMemcpyDtoD_v2(CUdeviceptr to, CUdeviceptr from, std::size_t size);
CUresult cuMemcpyAsync(CUdeviceptr to, CUdeviceptr from, std::size_t size, CUstream stream);
CUresult cuMemcpyHtoDAsync_v2(CUdeviceptr to, void const* from, std::size_t size, CUstream stream);
CUresult cuMemcpyDtoHAsync_v2(void* to, CUdeviceptr from, std::size_t size, CUstream stream);
CUresult cuMemcpyDtoDAsync_v2(CUdeviceptr to, CUdeviceptr from, std::size_t size, CUstream stream);
CUresult cuMemsetD8_v2(CUdeviceptr to, unsigned char value, std::size_t count);
CUresult cuMemsetD32_v2(CUdeviceptr to, unsigned value, std::size_t count);
CUresult cuMemsetD8Async(CUdeviceptr to, unsigned char value, std::size_t count, CUstream stream);
CUresult cuMemsetD32Async(CUdeviceptr to, unsigned value, std::size_t count, CUstream stream);

CUresult cuStreamCreate(CUstream* stream, unsigned flags);
CUresult cuStreamDestroy_v2(CUstream stream);
CUresult cuStreamSynchronize(CUstream stream);
CUresult cuStreamQuery(CUstream stream);
CUresult cuStreamWaitEvent(CUstream stream, CUevent event, unsigned flags);
CUresult cuStreamGetCtx(CUstream stream, CUcontext* context);
CUresult cuLaunchHostFunc(CUstream stream, void (*function)(void*), void* data);
CUresult cuEventCreate(CUevent* event, unsigned flags);
CUresult cuEventDestroy_v2(CUevent event);
CUresult cuEventRecord(CUevent event, CUstream stream);
CUresult cuEventSynchronize(CUevent event);
CUresult cuEventQuery(CUevent event);
CUresult cuEventElapsedTime(float* milliseconds, CUevent start, CUevent end);
CUresult cuEventElapsedTime_v2(float* milliseconds, CUevent start, CUevent end);
}
#pragma GCC visibility pop

// NOLINTEND(readability-identifier-naming,performance-enum-size)
