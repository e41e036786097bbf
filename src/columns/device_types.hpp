// The numbers by which Arrow and DLPack, alike, name kinds of memory.
#pragma once

#include <jitform/arrow_device.hpp>

#include "types/fail.hpp"

#include <cstdint>
#include <utility>

namespace jitform {

/// Pinned memory is the host's, and managed memory its GPU's.
inline device_id device_of(std::int32_t type, std::int64_t index) {
  if (type == ARROW_DEVICE_CPU || type == ARROW_DEVICE_CUDA_HOST || type == ARROW_DEVICE_ROCM_HOST)
    return {};
  if (type != ARROW_DEVICE_CUDA && type != ARROW_DEVICE_CUDA_MANAGED && type != ARROW_DEVICE_ROCM)
    fail(error_code::spec, "a column's memory is the CPU's, CUDA's or ROCm's, got device type {}",
         type);
  if (index < 0 || !std::in_range<int>(index))
    fail(error_code::spec, "there is no device with the number {}", index);
  return {type == ARROW_DEVICE_ROCM ? device_kind::hip : device_kind::cuda,
          static_cast<int>(index)};
}

inline std::int32_t device_type_of(device_kind kind) noexcept {
  if (kind == device_kind::cpu) return ARROW_DEVICE_CPU;
  return kind == device_kind::cuda ? ARROW_DEVICE_CUDA : ARROW_DEVICE_ROCM;
}

}  // namespace jitform
