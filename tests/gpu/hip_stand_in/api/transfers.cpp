// Copies and fills. A stated direction must be the true one, though the real runtime often
// forgives.
#include "device_model/transfers.hpp"
#include "api/entry.hpp"

namespace jitform::hip_stand_in {
namespace {

void copy(void* to, void const* from, std::size_t size, hipMemcpyKind kind, hipStream_t stream) {
  if (kind < hipMemcpyHostToHost || kind > hipMemcpyDefault)
    refuse(hipErrorInvalidMemcpyDirection, "there is no direction " + std::to_string(kind));
  auto const end = [&](void const* pointer, hipMemcpyKind one_way) -> model::endpoint {
    auto const address = reinterpret_cast<model::address>(pointer);
    if (kind == hipMemcpyDefault) return {address, model::side::either};
    bool const on_device = kind == one_way || kind == hipMemcpyDeviceToDevice;
    return {address, on_device ? model::side::device : model::side::host};
  };
  model::copy_async(resolve_for_work(stream), end(to, hipMemcpyHostToDevice),
                    end(from, hipMemcpyDeviceToHost), size);
}

void fill(void* to, int value, std::size_t width, std::size_t count, hipStream_t stream) {
  model::fill_async(resolve_for_work(stream), reinterpret_cast<model::address>(to), value, width,
                    count);
}

}  // namespace
}  // namespace jitform::hip_stand_in

using namespace jitform::hip_stand_in;

hipError_t hipMemcpy(void* to, void const* from, std::size_t size, hipMemcpyKind kind) {
  return entry(__func__, [&] {
    copy(to, from, size, kind, hipStream_t::null);
    auto const on_device = [](void const* pointer) {
      return model::is_device_address(reinterpret_cast<model::address>(pointer));
    };
    if (!on_device(to) || !on_device(from)) model::synchronise(resolve(hipStream_t::null));
  });
}

hipError_t hipMemcpyAsync(void* to, void const* from, std::size_t size, hipMemcpyKind kind,
                          hipStream_t stream) {
  return entry(__func__, [&] { copy(to, from, size, kind, stream); });
}

hipError_t hipMemcpyHtoDAsync(void* to, void const* from, std::size_t size, hipStream_t stream) {
  return entry(__func__, [&] { copy(to, from, size, hipMemcpyHostToDevice, stream); });
}

hipError_t hipMemcpyDtoHAsync(void* to, void const* from, std::size_t size, hipStream_t stream) {
  return entry(__func__, [&] { copy(to, from, size, hipMemcpyDeviceToHost, stream); });
}

hipError_t hipMemcpyDtoDAsync(void* to, void const* from, std::size_t size, hipStream_t stream) {
  return entry(__func__, [&] { copy(to, from, size, hipMemcpyDeviceToDevice, stream); });
}

hipError_t hipMemset(void* to, int value, std::size_t size) {
  return entry(__func__, [&] { fill(to, value, 1, size, hipStream_t::null); });
}

hipError_t hipMemsetAsync(void* to, int value, std::size_t size, hipStream_t stream) {
  return entry(__func__, [&] { fill(to, value, 1, size, stream); });
}

hipError_t hipMemsetD8Async(void* to, unsigned char value, std::size_t count, hipStream_t stream) {
  return entry(__func__, [&] { fill(to, value, 1, count, stream); });
}

hipError_t hipMemsetD32Async(void* to, int value, std::size_t count, hipStream_t stream) {
  return entry(__func__, [&] { fill(to, value, 4, count, stream); });
}
