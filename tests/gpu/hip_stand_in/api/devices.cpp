// The devices, what they report of themselves, and which one each thread is using.
#include "api/entry.hpp"
#include "device_model/ledger.hpp"
#include "device_model/memory.hpp"

#include <algorithm>
#include <climits>
#include <cstdio>
#include <cstdlib>

namespace jitform::hip_stand_in {
namespace {

constexpr int version_number = 6'03'42134;

thread_local int thread_device = 0;

std::string& chosen_targets() {
  static auto* const text = new std::string;
  return *text;
}

hipDeviceProp_tR0600 properties_of(int device) {
  target_id const target = target_of(existing_device(device));
  bool const radeon = target.processor == "gfx1100";
  hipDeviceProp_tR0600 all{
      .totalGlobalMem = model::memory_capacity(),
      .sharedMemPerBlock = max_shared_bytes,
      .warpSize = radeon ? 32 : 64,
      .maxThreadsPerBlock = max_block_threads,
      .maxThreadsDim = {max_block_threads, max_block_threads, max_block_threads},
      .maxGridSize = {INT_MAX, 65536, 65536},
      .major = radeon ? 11 : 9,
      .minor = target.processor == "gfx942" ? 4 : 0,
      // Few, so that a small input already takes several turns of a grid-stride loop.
      .multiProcessorCount = static_cast<int>(model::setting("processors", 2)),
      .unifiedAddressing = 1,
      .l2CacheSize = 4 << 20,
      .maxThreadsPerMultiProcessor = max_processor_threads,
      .memoryPoolsSupported = static_cast<int>(model::setting("memory_pools", 1))};
  std::snprintf(all.name, sizeof all.name, "HIP stand-in %s", target.processor.c_str());
  target.text().copy(all.gcnArchName, sizeof all.gcnArchName - 1);
  return all;
}

int attribute_of(hipDeviceProp_tR0600 const& all, hipDeviceAttribute_t attribute) {
  switch (attribute) {
    case hipDeviceAttributeIntegrated: return 0;
    case hipDeviceAttributeL2CacheSize: return all.l2CacheSize;
    case hipDeviceAttributeComputeCapabilityMajor: return all.major;
    case hipDeviceAttributeComputeCapabilityMinor: return all.minor;
    case hipDeviceAttributeMaxBlockDimX: return all.maxThreadsDim[0];
    case hipDeviceAttributeMaxGridDimX: return all.maxGridSize[0];
    case hipDeviceAttributeMaxThreadsPerBlock: return all.maxThreadsPerBlock;
    case hipDeviceAttributeMaxThreadsPerMultiProcessor: return all.maxThreadsPerMultiProcessor;
    case hipDeviceAttributeMultiprocessorCount: return all.multiProcessorCount;
    case hipDeviceAttributeMaxSharedMemoryPerBlock: return max_shared_bytes;
    case hipDeviceAttributeUnifiedAddressing: return all.unifiedAddressing;
    case hipDeviceAttributeWarpSize: return all.warpSize;
    case hipDeviceAttributeMemoryPoolsSupported: return all.memoryPoolsSupported;
  }
  refuse(hipErrorInvalidValue, "the stand-in lacks attribute " + std::to_string(attribute));
}

}  // namespace

int current_device() { return thread_device; }

int existing_device(int device) {
  if (device < 0 || device >= model::setting("devices", 1)) answer(hipErrorInvalidDevice);
  return device;
}

target_id target_of(int device) {
  char const* const from_environment = std::getenv("STAND_IN_ARCHITECTURE");
  std::string_view list = chosen_targets();
  if (list.empty()) list = from_environment ? from_environment : "gfx942";
  // The last of the list serves for all further devices.
  for (int i = 0; i < device; ++i) list.remove_prefix(list.find(',') + 1);
  auto target = target_id::parse(list.substr(0, list.find(',')));
  if (target.processor == "gfx1100") return {target.processor};
  if (target.processor != "gfx90a" && target.processor != "gfx942")
    refuse(hipErrorInvalidDevice, "the stand-in cannot be a " + target.processor);
  return {target.processor, target.sramecc ? target.sramecc : '+',
          target.xnack ? target.xnack : '-'};
}

}  // namespace jitform::hip_stand_in

using namespace jitform::hip_stand_in;

void stand_in_set_architecture(char const* targets) {
  auto const held = model::lock();
  chosen_targets() = targets ? targets : "";
}

hipError_t hipInit(unsigned flags) {
  return entry(__func__, [&] {
    if (flags != 0) refuse(hipErrorInvalidValue, "the flags must be 0");
  });
}

hipError_t hipRuntimeGetVersion(int* version) {
  return entry(__func__, [&] { out(version) = version_number; });
}

hipError_t hipDriverGetVersion(int* version) {
  return entry(__func__, [&] { out(version) = version_number; });
}

hipError_t hipGetDeviceCount(int* count) {
  if (count) *count = 0;
  return entry(__func__, [&] { out(count) = static_cast<int>(model::setting("devices", 1)); });
}

hipError_t hipGetDevice(int* device) {
  return entry(__func__, [&] { out(device) = thread_device; });
}

hipError_t hipSetDevice(int device) {
  return entry(__func__, [&] { thread_device = existing_device(device); });
}

hipError_t hipDeviceGet(int* device, int ordinal) {
  return entry(__func__, [&] { out(device) = existing_device(ordinal); });
}

hipError_t hipDeviceGetName(char* name, int size, int device) {
  return entry(__func__, [&] {
    if (std::snprintf(&out(name), std::max(size, 0), "%s", properties_of(device).name) >= size)
      answer(hipErrorInvalidValue);
  });
}

hipError_t hipDeviceTotalMem(std::size_t* bytes, int device) {
  return entry(__func__, [&] { out(bytes) = properties_of(device).totalGlobalMem; });
}

hipError_t hipDeviceGetAttribute(int* value, hipDeviceAttribute_t attribute, int device) {
  return entry(__func__, [&] { out(value) = attribute_of(properties_of(device), attribute); });
}

hipError_t hipGetDevicePropertiesR0600(hipDeviceProp_tR0600* properties, int device) {
  return entry("hipGetDeviceProperties", [&] { out(properties) = properties_of(device); });
}

hipError_t hipDeviceSynchronize() {
  return entry(__func__, [&] { model::synchronise_device(thread_device); });
}
