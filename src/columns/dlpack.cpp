#include <jitform/dlpack.hpp>

#include "types/fail.hpp"
#include "types/type_traits.hpp"

#include <dlpack/dlpack.h>

namespace jitform {
namespace {

// DLPack names this code from version 0.8, and older headers are still in use.
constexpr std::uint8_t bool_code = 6;

data_type element_type(DLDataType element) {
  for (data_type const& type :
       {int8, int16, int32, int64, uint8, uint16, uint32, uint64, float32, float64}) {
    DLDataTypeCode code = is_signed(type) ? kDLInt : kDLUInt;
    if (is_float(type)) code = kDLFloat;
    if (element.code == code && element.bits == bit_width(type) && element.lanes == 1) return type;
  }
  if (element.code == bool_code) {
    fail(error_code::spec,
         "a tensor of booleans has a byte for each, and a column a bit. Pass it as uint8");
  }
  fail(error_code::spec,
       "a column's tensor holds integers of 8 to 64 bits, float32 or float64; got DLPack type "
       "code {} with {} bits and {} lanes",
       element.code, element.bits, element.lanes);
}

column_parts parts_of(DLTensor const& tensor) {
  // CUDA's pinned memory is the CPU's own.
  if (tensor.device.device_type != kDLCPU && tensor.device.device_type != kDLCUDAHost) {
    fail(error_code::spec, "a column's tensor is in the CPU's memory, got DLPack device type {}",
         static_cast<int>(tensor.device.device_type));
  }
  if (tensor.ndim != 1) {
    fail(error_code::spec, "a column's tensor has one dimension, got {}", tensor.ndim);
  }
  if (tensor.shape == nullptr) fail(error_code::spec, "the tensor's shape is missing");
  // Producers give any stride to a dimension that has no second element.
  if (tensor.strides != nullptr && tensor.shape[0] > 1 && tensor.strides[0] != 1) {
    fail(error_code::spec, "a column's tensor is compact, got a stride of {}. Make it contiguous",
         tensor.strides[0]);
  }
  auto const* const data = static_cast<std::byte const*>(tensor.data);
  return {.type = element_type(tensor.dtype),
          .size = tensor.shape[0],
          .values = data != nullptr ? data + tensor.byte_offset : nullptr};
}

}  // namespace

column_view view_tensor(DLManagedTensor const& tensor) {
  return column_view{parts_of(tensor.dl_tensor)};
}

column_view import_tensor(DLManagedTensor* tensor) {
  if (tensor == nullptr) fail(error_code::spec, "there is no tensor to import");
  auto const release = [](DLManagedTensor* owned) {
    if (owned->deleter != nullptr) owned->deleter(owned);
  };
  std::shared_ptr<void const> owner{tensor, release};
  return column_view{parts_of(tensor->dl_tensor), std::move(owner)};
}

}  // namespace jitform
