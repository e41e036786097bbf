// Device memory, pinned memory and the stream-ordered allocator.
// A pool never hands out an address twice, so that each use after a free is caught.
#include "device_model/memory.hpp"
#include "api/entry.hpp"
#include "device_model/ledger.hpp"

#include <map>

namespace jitform::hip_stand_in {
namespace {

struct pool_state {
  int device = 0;
  bool is_default = false;
  std::uint64_t release_threshold = 0;
};

std::map<hipMemPool_t, pool_state>& pools() {
  static auto* const all = new std::map<hipMemPool_t, pool_state>;
  return *all;
}

void require_pools() {
  if (!model::setting("memory_pools", 1)) answer(hipErrorNotSupported);
}

hipMemPool_t add_pool(pool_state state) {
  static std::uintptr_t last_handle = 0;
  require_pools();
  return pools().emplace(hipMemPool_t{last_handle += 16}, state).first->first;
}

pool_state& find(hipMemPool_t pool) {
  auto const found = pools().find(pool);
  if (found == pools().end()) refuse(hipErrorInvalidValue, "the pool does not exist");
  return found->second;
}

std::uint64_t& attribute_of(hipMemPool_t pool, hipMemPoolAttr attribute) {
  if (attribute != hipMemPoolAttrReleaseThreshold)
    refuse(hipErrorInvalidValue, "the stand-in lacks attribute " + std::to_string(attribute));
  return find(pool).release_threshold;
}

model::address number(void const* pointer) { return reinterpret_cast<model::address>(pointer); }

void* pointer_to(model::address address) {
  return reinterpret_cast<void*>(address);  // NOLINT(performance-no-int-to-ptr)
}

void allocate(void*& memory, model::memory_kind kind, std::size_t size) {
  memory = nullptr;
  model::check_healthy(current_device());
  if (size > 0) memory = pointer_to(model::allocate(kind, current_device(), size));
}

void allocate_async(void*& memory, std::size_t size, model::stream_id stream) {
  memory = nullptr;
  require_pools();
  if (size > 0) memory = pointer_to(model::allocate_async(stream, size));
}

}  // namespace
}  // namespace jitform::hip_stand_in

using namespace jitform::hip_stand_in;

hipError_t hipMalloc(void** memory, std::size_t size) {
  return entry(__func__, [&] { allocate(out(memory), model::memory_kind::device, size); });
}

hipError_t hipFree(void* memory) {
  return entry(__func__, [&] {
    if (memory) model::release(model::memory_kind::device, number(memory));
  });
}

hipError_t hipHostMalloc(void** memory, std::size_t size, unsigned /*flags*/) {
  return entry(__func__, [&] { allocate(out(memory), model::memory_kind::pinned, size); });
}

hipError_t hipHostFree(void* memory) {
  return entry(__func__, [&] {
    if (memory) model::release(model::memory_kind::pinned, number(memory));
  });
}

hipError_t hipMemGetInfo(std::size_t* available, std::size_t* total) {
  return entry(__func__, [&] {
    out(total) = model::memory_capacity();
    out(available) = *total - std::min<std::size_t>(*total, model::counts().allocated_bytes);
  });
}

hipError_t hipPointerGetAttributes(hipPointerAttribute_t* attributes, void const* pointer) {
  return entry(__func__, [&] {
    if (!pointer) answer(hipErrorInvalidValue);
    out(attributes) = {.type = hipMemoryTypeUnregistered, .device = -2};
    auto const owner = model::find_region(number(pointer));
    if (!owner) return;
    bool const pinned = owner->kind == model::memory_kind::pinned;
    *attributes = {.type = pinned ? hipMemoryTypeHost : hipMemoryTypeDevice,
                   .device = owner->device,
                   .devicePointer = const_cast<void*>(pointer),
                   .hostPointer = pinned ? const_cast<void*>(pointer) : nullptr};
  });
}

hipError_t hipMemGetAddressRange(void** base, std::size_t* size, void* pointer) {
  return entry(__func__, [&] {
    auto const owner = model::find_region(number(pointer));
    if (!owner) answer(hipErrorNotFound);
    out(base) = pointer_to(owner->base);
    out(size) = owner->size;
  });
}

hipError_t hipMallocAsync(void** memory, std::size_t size, hipStream_t stream) {
  return entry(__func__, [&] { allocate_async(out(memory), size, resolve_for_work(stream)); });
}

hipError_t hipMallocFromPoolAsync(void** memory, std::size_t size, hipMemPool_t pool,
                                  hipStream_t stream) {
  return entry(__func__, [&] {
    model::stream_id const queue = resolve_for_work(stream);
    if (find(pool).device != model::device_of(queue))
      refuse(hipErrorInvalidValue, "the pool belongs to another device than the stream");
    allocate_async(out(memory), size, queue);
  });
}

hipError_t hipFreeAsync(void* memory, hipStream_t stream) {
  return entry(__func__, [&] {
    if (!memory) refuse(hipErrorInvalidValue, "the pointer is null");
    model::release_async(resolve(stream), number(memory));
  });
}

hipError_t hipDeviceGetDefaultMemPool(hipMemPool_t* pool, int device) {
  return entry(__func__, [&] {
    auto const found = std::ranges::find_if(pools(), [&](auto const& each) {
      return each.second.is_default && each.second.device == device;
    });
    out(pool) = found != pools().end()
                    ? found->first
                    : add_pool({.device = existing_device(device), .is_default = true});
  });
}

hipError_t hipMemPoolCreate(hipMemPool_t* pool, hipMemPoolProps const* properties) {
  return entry(__func__, [&] {
    if (!properties || properties->allocType != 1 || properties->locationType != 1)
      refuse(hipErrorInvalidValue, "a pool must be of pinned memory on a device");
    out(pool) = add_pool({.device = existing_device(properties->locationId)});
  });
}

hipError_t hipMemPoolDestroy(hipMemPool_t pool) {
  return entry(__func__, [&] {
    if (find(pool).is_default) refuse(hipErrorInvalidValue, "it is a device's default pool");
    pools().erase(pool);
  });
}

hipError_t hipMemPoolSetAttribute(hipMemPool_t pool, hipMemPoolAttr attribute, void* value) {
  return entry(__func__,
               [&] { attribute_of(pool, attribute) = out(static_cast<std::uint64_t*>(value)); });
}

hipError_t hipMemPoolGetAttribute(hipMemPool_t pool, hipMemPoolAttr attribute, void* value) {
  return entry(__func__,
               [&] { out(static_cast<std::uint64_t*>(value)) = attribute_of(pool, attribute); });
}

hipError_t hipMemPoolTrimTo(hipMemPool_t pool, std::size_t /*kept_bytes*/) {
  return entry(__func__, [&] { find(pool); });
}
