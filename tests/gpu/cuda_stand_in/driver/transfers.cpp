// Copies and fills. The plain forms use the legacy stream, and wait only where CUDA says they do.
#include "device_model/transfers.hpp"

#include "cuda_stand_in/driver/entry.hpp"

using namespace cuda_stand_in;

namespace {

model::endpoint host(void const* pointer) {
  return {reinterpret_cast<CUdeviceptr>(pointer), model::side::host};
}
model::endpoint device(CUdeviceptr address) { return {address, model::side::device}; }

bool is_pinned(model::endpoint end) {
  auto const owner = model::find_region(end.where);
  return owner && owner->kind == model::memory_kind::pinned;
}

CUresult copy(char const* name, model::endpoint to, model::endpoint from, std::size_t size) {
  return entry(name, needs::context, [&] {
    model::stream_id const stream = stream_of(CU_STREAM_LEGACY);
    model::copy_async(stream, to, from, size);
    if (is_pinned(to) || is_pinned(from)) model::synchronise(stream);
  });
}

CUresult copy(char const* name, model::endpoint to, model::endpoint from, std::size_t size,
              CUstream stream) {
  return entry(name, needs::context, [&] { model::copy_async(stream_of(stream), to, from, size); });
}

template <class Element>
CUresult fill(char const* name, CUdeviceptr to, Element value, std::size_t count, CUstream stream) {
  return entry(name, needs::context,
               [&] { model::fill_async(stream_of(stream), to, value, sizeof value, count); });
}

}  // namespace

CUresult cuMemcpy(CUdeviceptr to, CUdeviceptr from, std::size_t size) {
  return copy(__func__, {to}, {from}, size);
}

CUresult cuMemcpyHtoD_v2(CUdeviceptr to, void const* from, std::size_t size) {
  return copy(__func__, device(to), host(from), size);
}

CUresult cuMemcpyDtoH_v2(void* to, CUdeviceptr from, std::size_t size) {
  return copy(__func__, host(to), device(from), size);
}

CUresult cuMemcpyDtoD_v2(CUdeviceptr to, CUdeviceptr from, std::size_t size) {
  return copy(__func__, device(to), device(from), size);
}

CUresult cuMemcpyAsync(CUdeviceptr to, CUdeviceptr from, std::size_t size, CUstream stream) {
  return copy(__func__, {to}, {from}, size, stream);
}

CUresult cuMemcpyHtoDAsync_v2(CUdeviceptr to, void const* from, std::size_t size, CUstream stream) {
  return copy(__func__, device(to), host(from), size, stream);
}

CUresult cuMemcpyDtoHAsync_v2(void* to, CUdeviceptr from, std::size_t size, CUstream stream) {
  return copy(__func__, host(to), device(from), size, stream);
}

CUresult cuMemcpyDtoDAsync_v2(CUdeviceptr to, CUdeviceptr from, std::size_t size, CUstream stream) {
  return copy(__func__, device(to), device(from), size, stream);
}

CUresult cuMemsetD8_v2(CUdeviceptr to, unsigned char value, std::size_t count) {
  return fill(__func__, to, value, count, CU_STREAM_LEGACY);
}

CUresult cuMemsetD32_v2(CUdeviceptr to, unsigned value, std::size_t count) {
  return fill(__func__, to, value, count, CU_STREAM_LEGACY);
}

CUresult cuMemsetD8Async(CUdeviceptr to, unsigned char value, std::size_t count, CUstream stream) {
  return fill(__func__, to, value, count, stream);
}

CUresult cuMemsetD32Async(CUdeviceptr to, unsigned value, std::size_t count, CUstream stream) {
  return fill(__func__, to, value, count, stream);
}
