// Initialisation, and what the devices say of themselves.
#include <algorithm>
#include <cstdio>

#include "cuda_stand_in/driver/entry.hpp"
#include "device_model/memory.hpp"

using namespace cuda_stand_in;

namespace {

bool initialised = false;

int setting(std::string_view name, int otherwise) {
  return static_cast<int>(model::setting(name, otherwise));
}

int device_count() { return std::min(setting("devices", 1), 64); }

int attribute_value(int attribute) {
  std::pair<int, int> const all[] = {
      {1, 1024},                             // MAX_THREADS_PER_BLOCK
      {2, 1024},                             // MAX_BLOCK_DIM_X
      {3, 1024},                             // MAX_BLOCK_DIM_Y
      {4, 64},                               // MAX_BLOCK_DIM_Z
      {5, INT32_MAX},                        // MAX_GRID_DIM_X
      {6, 65535},                            // MAX_GRID_DIM_Y
      {7, 65535},                            // MAX_GRID_DIM_Z
      {8, max_shared_bytes},                 // MAX_SHARED_MEMORY_PER_BLOCK
      {10, 32},                              // WARP_SIZE
      {16, setting("multiprocessors", 2)},   // MULTIPROCESSOR_COUNT
      {18, 0},                               // INTEGRATED
      {19, 1},                               // CAN_MAP_HOST_MEMORY
      {20, 0},                               // COMPUTE_MODE
      {38, 1 << 20},                         // L2_CACHE_SIZE
      {39, max_threads_per_multiprocessor},  // MAX_THREADS_PER_MULTIPROCESSOR
      {41, 1},                               // UNIFIED_ADDRESSING
      {75, architecture() / 10},             // COMPUTE_CAPABILITY_MAJOR
      {76, architecture() % 10},             // COMPUTE_CAPABILITY_MINOR
      {83, 0},                               // MANAGED_MEMORY
      {88, 0},                               // PAGEABLE_MEMORY_ACCESS
      {106, 32},                             // MAX_BLOCKS_PER_MULTIPROCESSOR
      {115, 1},                              // MEMORY_POOLS_SUPPORTED
  };
  for (auto const& [known, value] : all)
    if (known == attribute) return value;
  misuse(CUDA_ERROR_INVALID_VALUE, "the stand-in has no attribute " + std::to_string(attribute));
}

}  // namespace

namespace cuda_stand_in {

bool is_initialised() { return initialised; }
int architecture() { return setting("architecture", 90); }
int driver_version() { return setting("driver_version", 13000); }

int checked_device(CUdevice device) {
  if (device < 0 || device >= device_count()) give(CUDA_ERROR_INVALID_DEVICE);
  return device;
}

}  // namespace cuda_stand_in

CUresult cuInit(unsigned flags) {
  return entry(__func__, needs::nothing, [&] {
    if (flags != 0) misuse(CUDA_ERROR_INVALID_VALUE, "the flags must be 0");
    if (device_count() <= 0) give(CUDA_ERROR_NO_DEVICE);
    initialised = true;
  });
}

CUresult cuDriverGetVersion(int* version) {
  return entry(__func__, needs::nothing, [&] { required(version) = driver_version(); });
}

CUresult cuDeviceGetCount(int* count) {
  return entry(__func__, needs::init, [&] { required(count) = device_count(); });
}

CUresult cuDeviceGet(CUdevice* device, int ordinal) {
  return entry(__func__, needs::init, [&] { required(device) = checked_device(ordinal); });
}

CUresult cuDeviceGetName(char* name, int capacity, CUdevice device) {
  return entry(__func__, needs::init, [&] {
    checked_device(device);
    std::snprintf(&required(name), std::max(capacity, 0), "PTX interpreter (emulated)");
  });
}

CUresult cuDeviceGetAttribute(int* value, int attribute, CUdevice device) {
  return entry(__func__, needs::init, [&] {
    checked_device(device);
    required(value) = attribute_value(attribute);
  });
}

CUresult cuDeviceTotalMem_v2(std::size_t* bytes, CUdevice device) {
  return entry(__func__, needs::init, [&] {
    checked_device(device);
    required(bytes) = model::memory_capacity();
  });
}
