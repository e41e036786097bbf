// Allocation: plain, pinned and stream-ordered. A pool only names a device and keeps its settings.
#include "device_model/memory.hpp"

#include <algorithm>
#include <cstring>
#include <map>

#include "cuda_stand_in/driver/entry.hpp"

using namespace cuda_stand_in;
using model::memory_kind;

namespace {

struct pool_state {
  int device;
  /// By attribute: three `int` policies of reuse, then the 64-bit release threshold.
  std::uint64_t attributes[5] = {0, 1, 1, 1, 0};
};

/// A device's default pool is its number plus one; created pools come after those.
constexpr std::uintptr_t first_created_pool = 0x100;

std::map<CUmemoryPool, pool_state>& pools() {
  static auto* const the = new std::map<CUmemoryPool, pool_state>;
  return *the;
}

pool_state& pool_of(CUmemoryPool pool) {
  auto const found = pools().find(pool);
  if (found == pools().end()) misuse(CUDA_ERROR_INVALID_VALUE, "the pool does not exist");
  return found->second;
}

std::size_t attribute_size(int attribute) {
  if (attribute < 1 || attribute > 4)
    misuse(CUDA_ERROR_INVALID_VALUE, "the stand-in has no attribute " + std::to_string(attribute));
  return attribute == 4 ? 8 : 4;
}

void allocate_ordered(CUdeviceptr& address, std::size_t size, CUstream stream) {
  address = size == 0 ? 0 : model::allocate_async(stream_of(stream), size);
}

void allocate_pinned(void*& pointer, std::size_t size) {
  pointer = size == 0
                ? nullptr
                : model::backing_of(model::allocate(memory_kind::pinned, current_device(), size));
}

template <class Value>
void put(void* place, Value value) {
  std::memcpy(&required(static_cast<char*>(place)), &value, sizeof value);
}

}  // namespace

CUresult cuMemAlloc_v2(CUdeviceptr* address, std::size_t size) {
  return entry(__func__, needs::context, [&] {
    if (size == 0) misuse(CUDA_ERROR_INVALID_VALUE, "the size is 0");
    CUdeviceptr& created = required(address);
    created = model::allocate(memory_kind::device, current_device(), size);
  });
}

CUresult cuMemFree_v2(CUdeviceptr address) {
  return entry(__func__, needs::context_to_release, [&] {
    if (address != 0) model::release(memory_kind::device, address);
  });
}

CUresult cuMemAllocAsync(CUdeviceptr* address, std::size_t size, CUstream stream) {
  return entry(__func__, needs::context,
               [&] { allocate_ordered(required(address), size, stream); });
}

CUresult cuMemAllocFromPoolAsync(CUdeviceptr* address, std::size_t size, CUmemoryPool pool,
                                 CUstream stream) {
  return entry(__func__, needs::context, [&] {
    if (pool_of(pool).device != model::device_of(stream_of(stream)))
      misuse(CUDA_ERROR_NOT_SUPPORTED, "the pool and the stream are of different devices");
    allocate_ordered(required(address), size, stream);
  });
}

CUresult cuMemFreeAsync(CUdeviceptr address, CUstream stream) {
  return entry(__func__, needs::context_to_release, [&] {
    if (address != 0) model::release_async(stream_of(stream), address);
  });
}

CUresult cuMemAllocHost_v2(void** pointer, std::size_t size) {
  return entry(__func__, needs::context, [&] { allocate_pinned(required(pointer), size); });
}

CUresult cuMemHostAlloc(void** pointer, std::size_t size, unsigned flags) {
  return entry(__func__, needs::context, [&] {
    if (flags > 7) misuse(CUDA_ERROR_INVALID_VALUE, "unknown flags");
    allocate_pinned(required(pointer), size);
  });
}

CUresult cuMemHostGetDevicePointer_v2(CUdeviceptr* address, void* pointer, unsigned flags) {
  return entry(__func__, needs::context, [&] {
    auto const owner = model::find_region(reinterpret_cast<CUdeviceptr>(pointer));
    if (flags != 0 || !owner || owner->kind != memory_kind::pinned) give(CUDA_ERROR_INVALID_VALUE);
    required(address) = reinterpret_cast<CUdeviceptr>(pointer);
  });
}

CUresult cuMemFreeHost(void* pointer) {
  return entry(__func__, needs::context_to_release, [&] {
    if (pointer) model::release(memory_kind::pinned, reinterpret_cast<CUdeviceptr>(pointer));
  });
}

CUresult cuMemGetInfo_v2(std::size_t* available, std::size_t* total) {
  return entry(__func__, needs::context, [&] {
    required(total) = model::memory_capacity();
    required(available) = *total - std::min<std::size_t>(*total, model::counts().allocated_bytes);
  });
}

CUresult cuPointerGetAttribute(void* value, int attribute, CUdeviceptr address) {
  return entry(__func__, needs::init, [&] {
    auto const owner = model::find_region(address);
    if (!owner) give(CUDA_ERROR_INVALID_VALUE);
    switch (attribute) {
      case 1: put(value, context_of(owner->device)); break;                   // CONTEXT
      case 2: put(value, owner->kind == memory_kind::pinned ? 1 : 2); break;  // MEMORY_TYPE
      case 3: put(value, address); break;                                     // DEVICE_POINTER
      case 8: put(value, 0); break;                                           // IS_MANAGED
      case 9: put(value, owner->device); break;                               // DEVICE_ORDINAL
      case 11: put(value, owner->base); break;                                // RANGE_START_ADDR
      case 12: put(value, owner->size); break;                                // RANGE_SIZE
      default:
        misuse(CUDA_ERROR_INVALID_VALUE,
               "the stand-in has no attribute " + std::to_string(attribute));
    }
  });
}

CUresult cuDeviceGetDefaultMemPool(CUmemoryPool* pool, CUdevice device) {
  return entry(__func__, needs::init, [&] {
    required(pool) = CUmemoryPool{checked_device(device) + std::uintptr_t{1}};
    pools().try_emplace(*pool, pool_state{device});
  });
}

CUresult cuMemPoolCreate(CUmemoryPool* pool, CUmemPoolProps const* properties) {
  return entry(__func__, needs::init, [&] {
    static std::uintptr_t next = first_created_pool;
    CUmemPoolProps const& wanted = required(properties);
    // `rest` begins with the largest size and the usage; what follows is reserved.
    if (wanted.allocType != 1 || wanted.locationType != 1 || wanted.win32SecurityAttributes ||
        std::any_of(wanted.rest + 10, std::end(wanted.rest), std::identity{}))
      misuse(CUDA_ERROR_INVALID_VALUE, "a pool must be of pinned memory on a device");
    pool_state const created{checked_device(wanted.locationId)};
    pools().emplace(required(pool) = CUmemoryPool{next++}, created);
  });
}

CUresult cuMemPoolDestroy(CUmemoryPool pool) {
  return entry(__func__, needs::init, [&] {
    if (pool < CUmemoryPool{first_created_pool} || pools().erase(pool) == 0)
      misuse(CUDA_ERROR_INVALID_VALUE, "this is no pool that was created");
  });
}

CUresult cuMemPoolSetAttribute(CUmemoryPool pool, int attribute, void* value) {
  return entry(__func__, needs::init, [&] {
    std::size_t const size = attribute_size(attribute);
    std::memcpy(&pool_of(pool).attributes[attribute], &required(static_cast<char*>(value)), size);
  });
}

CUresult cuMemPoolGetAttribute(CUmemoryPool pool, int attribute, void* value) {
  return entry(__func__, needs::init, [&] {
    std::size_t const size = attribute_size(attribute);
    std::memcpy(&required(static_cast<char*>(value)), &pool_of(pool).attributes[attribute], size);
  });
}

CUresult cuMemPoolTrimTo(CUmemoryPool pool, std::size_t) {
  return entry(__func__, needs::init, [&] { pool_of(pool); });
}
